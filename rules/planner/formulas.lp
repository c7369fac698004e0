% Formulas, worked out exactly. One is number(X), name(Need) or apply(Operation, Left, Right).

% The `number` columns make the division exact.
#relation formula_operands(piece: id, term: id, operation: id, left: number, right: number).

piece_reads(Piece, Item) :- piece_wrote(Piece, calculation, Text), &planner.formula[Text](Item).

piece_formula(Piece, Formula) :- piece(Piece, formula(Formula), _, _).
piece_formula(Piece, Formula) :- piece_reads(Piece, formula(Formula)).

formula_term(Piece, Formula) :- piece_formula(Piece, Formula).
formula_term(Piece, (Left; Right)) :- formula_term(Piece, apply(_, Left, Right)).
formula_half(Piece, apply(Operation, Left, Right), Operation, A, Right) :-
    formula_term(Piece, apply(Operation, Left, Right)), formula_value(Piece, Left, number(A)).

formula_value(Piece, number(X), number(X)) :- formula_term(Piece, number(X)), not part_writes(Piece, _, X).
formula_value(Piece, name(Need), number(X)) :- piece_uses(Piece, _, Need, Source), product_number(Source, X).

formula_operands(Piece, Term, Operation, A, B) :-
    formula_half(Piece, Term, Operation, A, Right), formula_value(Piece, Right, number(B)).

formula_value(Piece, Term, number(A + B)) :- formula_operands(Piece, Term, add, A, B).
formula_value(Piece, Term, number(A - B)) :- formula_operands(Piece, Term, subtract, A, B).
formula_value(Piece, Term, number(A * B)) :- formula_operands(Piece, Term, multiply, A, B).
formula_value(Piece, Term, number(A / B)) :- formula_operands(Piece, Term, divide, A, B), B != 0.
formula_value(Piece, Term, number(X))     :- formula_operands(Piece, Term, min, A, B), &math.min[A, B](X).
formula_value(Piece, Term, number(X))     :- formula_operands(Piece, Term, max, A, B), &math.max[A, B](X).
formula_value(Piece, Term, number(|A|))   :- formula_operands(Piece, Term, abs, A, _).
formula_value(Piece, Term, number(X))     :- formula_operands(Piece, Term, ceil, A, _), &math.ceil[A](X).
formula_value(Piece, Term, number(X))     :- formula_operands(Piece, Term, floor, A, _), &math.floor[A](X).
formula_value(Piece, Term, number(X))     :- formula_operands(Piece, Term, round, A, B), B = 0..15, &math.round[A, B](X).
formula_value(Piece, Term, truth(true))   :- formula_operands(Piece, Term, greater, A, B), A > B.
formula_value(Piece, Term, truth(false))  :- formula_operands(Piece, Term, greater, A, B), A <= B.
formula_value(Piece, Term, number(X))     :- formula_power(Piece, Term, A, B), &math.pow[A, B](X).

formula_power(Piece, Term, A, B) :- formula_operands(Piece, Term, power, A, B), |B| <= 400, A > 0.
formula_power(Piece, Term, A, B) :- formula_operands(Piece, Term, power, A, B), 0 < B, B <= 400, B \ 1 = 0.

piece_failed(Piece, undefined(Operation, A, B)) :-
    piece_started(Piece), formula_operands(Piece, Term, Operation, A, B), not formula_value(Piece, Term, _).
piece_failed(Piece, unknown_name(Need)) :-
    piece_started(Piece), formula_term(Piece, name(Need)), not piece_needs(Piece, _, Need, _).
piece_failed(Piece, not_a_number(Need)) :-
    piece_started(Piece), formula_term(Piece, name(Need)), piece_uses(Piece, _, Need, Source), not product_number(Source, _).
piece_failed(Piece, unreadable(Reason)) :- piece_started(Piece), piece_reads(Piece, unreadable(Reason)).
