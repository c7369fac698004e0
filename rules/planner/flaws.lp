% What refuses a plan. These rules read its shape alone, so they are settled before any of its pieces is ready.

#const planner_depth = 4.

plan_flaw(Plan, unmet_need(Name, Need)) :-
    plan_need(Plan, Name, _, Need), not piece_in(_, Plan, Need), not plan_offers(Plan, Need).
plan_flaw(Plan, name_taken(Name)) :- piece_in(_, Plan, Name), plan_offers(Plan, Name).

plan_offers(main, Name) :- plan_input(Name, _).
plan_offers(Piece, Need) :- piece(Piece, (parts; plan; formulas), _, _), piece_needs(Piece, _, Need, _).
plan_offers(Piece, Parameter) :- plan_takes(Piece, _, Parameter).

% Only the pieces that cannot be put in order are searched for a cycle, so a sound plan costs its length.
plan_orders(Piece, 0) :- piece_in(Piece, _, _).
plan_orders(Piece, Position) :- plan_orders(Piece, Position - 1), plan_precedes(Piece, Position).
plan_precedes(Piece, Position) :- piece_needs(Piece, Position, Need, Plan), not piece_in(_, Plan, Need).
plan_precedes(Piece, Position) :- piece_needs(Piece, Position, Need, Plan), plan_ordered(Plan, Need).
plan_ordered(Plan, Name) :- piece_ordered(Piece), piece_in(Piece, Plan, Name).
piece_ordered(Piece) :- plan_orders(Piece, Count), piece(Piece, _, _, Count).

plan_stalls(Plan, Name, Need) :- plan_need(Plan, Name, _, Need), not plan_ordered(Plan, Name).
plan_awaits(Plan, Name, Need) :- plan_stalls(Plan, Name, Need).
plan_awaits(Plan, Name, Further) :- plan_awaits(Plan, Name, Need), plan_stalls(Plan, Need, Further).
plan_flaw(Plan, cycle(Name)) :- plan_awaits(Plan, Name, Name).

plan_flaw(Plan, unknown_method(Name, Method)) :-
    plan_piece(Plan, Name, stock(Method), _, _), not stock_method(Method, _).
plan_flaw(Plan, wrong_count(Name, Method, Takes)) :-
    plan_piece(Plan, Name, stock(Method), _, Count), stock_method(Method, _),
    Takes = #count { Position : stock_method_takes(Method, Position, _) }, Takes != Count.
plan_flaw(Piece, unreadable(Reason)) :- plan_states(Piece, unreadable(Reason)).

% Sub-plans end: a model or a stock method could otherwise open one for ever.
plan_level(main, 0).
plan_level(Piece, Level + 1) :- piece_in(Piece, Plan, _), plan_level(Plan, Level), Level < planner_depth.
plan_flaw(Plan, too_deep(Name)) :-
    plan_piece(Plan, Name, (plan; formulas; stock(_)), _, _), piece_in(Piece, Plan, Name), not plan_level(Piece, _).
