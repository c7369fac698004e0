% A task as a graph of pieces. A piece needs some inputs and products, and makes one product, named as the piece is.
%
% The caller writes
%   plan_input(Name, Description)             something that pieces may need
%   input_value(Name, Value)                  number(X), text(T) or truth(B); a new value corrects the old one
%   input_withdrawn(Name, Reason)             its value is not to be used
%   plan_piece(Plan, Name, Method, Instruction, Count)
%                                             a piece with Count needs; Plan is `main`, or the piece that it is part of
%   plan_need(Plan, Name, Position, Need)     its needs, from position 1
%   plan_result(Piece, Name)                  the part whose product is the piece's
%   piece_sent(Piece, Prompt, Sample)         ask the model now
%   piece_reported(Piece, Prompt, Outcome)    the caller's own value, or failure(Reason); it overrules the model
%
% The caller reads
%   plan_flaw(Plan, Flaw)                     no piece of this plan will start
%   piece_ready(Piece, Prompt)                report on it, or send it if also piece_sendable(Piece, Prompt)
%   product(Piece, Value)                     also product_number(Piece, X), which rules may compute with
%   piece_failed(Piece, Reason)
%   piece_blocked(Piece, Origin, Reason)      Origin is the piece or the input at the root of it
%
% A piece of `main` goes by its name, and a part by part(Parent, Name). Its Method is one of
%   formula(F)     the engine works F out        calculation    a model writes the formula, without seeing values
%   ask(Type)      a model answers               host           the caller reports
%   parts          the caller gives a sub-plan   plan           a model writes a sub-plan
%   stock(Name)    a stock method is its sub-plan    formulas   a model writes formulas for the problem in Instruction
%
% An answer counts only while its prompt is the piece's present one, and only piece_sent leads to a call. So a
% correction never calls a model: formulas follow it at once, and pieces that were shown the old value are ready again.

#relation plan_input(name: id, description: text) key(name).
#relation input_value(name: id, value: id) key(name).
#relation input_withdrawn(name: id, reason: text) key(name).
#relation plan_piece(plan: id, name: id, method: id, instruction: text, needs: int) key(plan, name).
#relation plan_need(plan: id, name: id, position: int, need: id) key(plan, name, position).
#relation plan_result(piece: id, name: id) key(piece).
#relation piece_sent(piece: id, prompt: text, sample: int) key(piece).
#relation piece_reported(piece: id, prompt: text, outcome: id) key(piece).
#relation product_number(piece: id, value: number).

% Pieces, and what their needs refer to. Joins go two atoms at a time, so that none pairs every two pieces of a plan.

piece_in(Name, main, Name) :- plan_piece(main, Name, _, _, _).
piece_in(part(Plan, Name), Plan, Name) :- plan_piece(Plan, Name, _, _, _), Plan != main.

piece(Piece, Method, Instruction, Count) :-
    piece_in(Piece, Plan, Name), plan_piece(Plan, Name, Method, Instruction, Count).
piece_needs(Piece, Position, Need, Plan) :- piece_in(Piece, Plan, Name), plan_need(Plan, Name, Position, Need).

% A sub-plan sees its own parts and what its parent needs, and nothing else.
plan_receives(main, Name, Name) :- plan_input(Name, _).
plan_receives(Piece, Need, Source) :- piece(Piece, (parts; plan; formulas), _, _), piece_uses(Piece, _, Need, Source).
plan_receives(Piece, Parameter, Source) :-
    plan_takes(Piece, Position, Parameter), piece_uses(Piece, Position, _, Source).
plan_takes(Piece, Position, Parameter) :-
    piece(Piece, stock(Method), _, _), stock_method_takes(Method, Position, Parameter).

piece_uses(Piece, Position, Need, Source) :- piece_needs(Piece, Position, Need, Plan), piece_in(Source, Plan, Need).
piece_uses(Piece, Position, Need, Source) :-
    piece_needs(Piece, Position, Need, Plan), plan_receives(Plan, Need, Source).

% A piece starts when its plan has no flaw and all that it needs is there.

piece_gathered(Piece, 0) :- piece_in(Piece, main, _), not plan_flaw(main, _).
piece_gathered(Piece, 0) :- piece_in(Piece, Parent, _), piece_started(Parent), not plan_flaw(Parent, _).
piece_gathered(Piece, Position) :- piece_gathered(Piece, Position - 1), piece_has(Piece, Position).
piece_has(Piece, Position) :- piece_uses(Piece, Position, _, Source), product_made(Source).
piece_started(Piece) :- piece_gathered(Piece, Count), piece(Piece, _, _, Count).

piece_ready(Piece, Prompt) :-
    piece_started(Piece), piece_prompt(Piece, Prompt),
    not piece_sent(Piece, Prompt, _), not piece_reported(Piece, Prompt, _).
piece_sendable(Piece, Prompt) :- piece_ready(Piece, Prompt), not piece(Piece, host, _, _).

% Products.

piece_outcome(Name, Value) :- input_value(Name, Value), not input_withdrawn(Name, _).
piece_outcome(Piece, Outcome) :- piece_prompt(Piece, Prompt), piece_reported(Piece, Prompt, Outcome).
piece_outcome(Piece, Value) :-
    piece_started(Piece), piece_formula(Piece, Formula), formula_value(Piece, Formula, Value).
piece_outcome(Piece, number(X)) :- piece_asks(Piece, number, Prompt, Sample), &llm.number[Prompt, default, Sample](X).
piece_outcome(Piece, truth(B)) :- piece_asks(Piece, bool, Prompt, Sample), &llm.bool[Prompt, default, Sample](B).
piece_outcome(Piece, truth(B)) :- piece_takes(Piece, Part), piece_outcome(Part, truth(B)).
piece_outcome(Piece, number(X)) :- piece_takes(Piece, Part), piece_outcome(Part, number(X)).

piece_asks(Piece, Type, Prompt, Sample) :-
    piece(Piece, ask(Type), _, _), piece_prompt(Piece, Prompt), piece_put(Piece, Prompt, Sample).
piece_put(Piece, Prompt, Sample) :- piece_sent(Piece, Prompt, Sample), not piece_reported(Piece, Prompt, _).
piece_takes(Piece, part(Piece, Name)) :- plan_result(Piece, Name).

% A model's free text goes straight to `product`, so that the engine refuses any rule that would test it.
product(Piece, Text) :- piece_asks(Piece, text, Prompt, Sample), &llm.text[Prompt, default, Sample](Text).
product(Piece, Value) :- piece_takes(Piece, Part), product(Part, Value).
product(Piece, Value) :- piece_outcome(Piece, (number(Value); text(Value); truth(Value))).
product_number(Piece, X) :- piece_outcome(Piece, number(X)).
product_made(Piece) :- product(Piece, _).

% A failure, or an input that has no value, blocks all that rests on it.

piece_failed(Piece, reported(Reason)) :- piece_outcome(Piece, failure(Reason)).
piece_failed(Piece, refused(Flaw)) :- piece_started(Piece), plan_flaw(Piece, Flaw).

piece_halts(Name, Name, withdrawn(Reason)) :- input_withdrawn(Name, Reason).
piece_halts(Name, Name, no_value) :- plan_input(Name, _), not input_value(Name, _), not input_withdrawn(Name, _).
piece_halts(Piece, Piece, Reason) :- piece_failed(Piece, Reason).
piece_halts(Piece, Origin, Reason) :- piece_blocked(Piece, Origin, Reason).

piece_held(Piece, Origin, Reason) :- piece_uses(Piece, _, _, Source), piece_halts(Source, Origin, Reason).
piece_held(Piece, Plan, refused(Flaw)) :- piece_in(Piece, Plan, _), plan_flaw(Plan, Flaw).
piece_held(Piece, Origin, Reason) :- piece_in(Piece, Parent, _), piece_held(Parent, Origin, Reason).

piece_blocked(Piece, Origin, Reason) :- piece_held(Piece, Origin, Reason).
piece_blocked(Piece, Origin, Reason) :-
    piece_takes(Piece, Part), piece_halts(Part, Origin, Reason), not plan_flaw(Piece, _).
