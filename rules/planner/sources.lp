% Where the numbers of a model's formulas come from. With the method `formulas` it reads a problem, and writes the
% problem's numbers as they stand there. Each is traced to an input, so that it follows a correction of that input.
%
% The caller writes   input_written(Name, Amount, Written)    the problem has 20 for an input of 0.2, as in "20%"
% The caller reads    piece_traced(Part, X, Input, Factor)    X is the input's value times Factor
%                   piece_copies(Part, X, Earlier)          X is the result of an earlier part
%                   piece_untraced(Part, X)                 X is neither, nor common knowledge

#relation input_written(name: id, amount: number, written: number) key(name).
#relation input_reading(name: id, number: number, factor: number).

input_reading(Name, Amount, 1) :- input_written(Name, Amount, _).
input_reading(Name, Written, Written / Amount) :- input_written(Name, Amount, Written), Amount != 0.
input_reading(Name, -X, -Factor) :- input_reading(Name, X, Factor), X < 0.

usual(0; 1; 2; 3; 4; 5; 7; 10; 12; 24; 30; 52; 60; 100; 365; 1000; 3600; 1000000; 0.01; 0.25; 0.5).

part_writes(Part, Problem, X) :- piece(Problem, formulas, _, _), piece_in(Part, Problem, _), formula_term(Part, number(X)).
problem_states(Problem, X, Input, Factor) :-
    piece(Problem, formulas, _, _), piece_uses(Problem, _, _, Input), input_reading(Input, X, Factor).

piece_traced(Part, X, Input, Factor) :- part_writes(Part, Problem, X), problem_states(Problem, X, Input, Factor).
piece_copies(part(Problem, Name), X, part(Problem, Earlier)) :-
    plan_states(Problem, copies(Name, X, Earlier)), part_writes(part(Problem, Name), _, X).
piece_untraced(Part, X) :-
    part_writes(Part, _, X), not piece_traced(Part, X, _, _), not piece_copies(Part, X, _), not usual(X).

% What a number may stand for now. Inside a formula, a usual one may be a constant that only looks like an input.

stands_for(Part, X, Value * Factor) :- piece_traced(Part, X, Input, Factor), input_value(Input, number(Value)).
stands_for(Part, X, X) :- piece_untraced(Part, X).
stands_for(Part, X, X) :- part_writes(Part, _, X), usual(X), not piece_traced(Part, X, _, _).
stands_for(Part, X, X) :- embeds(Part, _, X), X = (1; 2; 7; 12; 24; 52; 60; 100; 365; 1000).
% A half may be the share that is named, or the rest.
stands_for(Part, X, (1 - Value) * Factor) :-
    piece_traced(Part, X, Input, Factor), input_written(Input, 0.5, _), input_value(Input, number(Value)).
stands_for(Part, X, X) :- embeds(Part, Problem, X), part_writes(Other, Problem, X), Other != Part.
stands_for(Part, X, X) :- embeds(Part, _, X), repeats(Part, number(X)).
embeds(Part, Problem, X) :- part_writes(Part, Problem, X), usual(X), not piece_formula(Part, number(X)).
side_of(Part, Term, left, Left; Part, Term, right, Right) :-
    part_writes(Part, _, _), formula_term(Part, Term), Term = apply(_, Left, Right).
repeats(Part, number(X)) :- side_of(Part, A, S, number(X)), side_of(Part, B, T, number(X)), (A, S) < (B, T).

% After a correction, a number that may mean two things has no value. Nor has one that the model worked out in its head.

corrects(Problem, Input) :-
    problem_states(Problem, _, Input, _), input_written(Input, Amount, _), not input_value(Input, number(Amount)).
corrected(Problem) :- corrects(Problem, _).
part_doubts(Part, X, ambiguous(X)) :- stands_for(Part, X, A), stands_for(Part, X, B), A < B.
part_doubts(Part, X, ambiguous(X)) :- piece_traced(Part, X, Input, _), not input_value(Input, number(_)).
part_doubts(Part, X, untraced(X)) :- piece_untraced(Part, X), piece_in(Part, Problem, _), corrected(Problem).

% An input that no formula writes may still have shaped them, as 1 does in "1 pad at $7".
problem_uses(Problem, Input) :- piece_traced(part(Problem, _), _, Input, _).
part_doubts(Part, X, unused(Input)) :- corrects(Problem, Input), not problem_uses(Problem, Input), part_writes(Part, Problem, X).

means(Part, X, Now) :- stands_for(Part, X, Now), not part_doubts(Part, X, _).
copied(Part, X, Now) :- piece_copies(Part, X, Earlier), product_number(Earlier, Now).
formula_value(Part, number(X), number(Now)) :- means(Part, X, Now), not piece_copies(Part, X, _).
formula_value(Part, number(X), number(Now)) :- copied(Part, X, Now), not stands_for(Part, X, _).
formula_value(Part, number(X), number(Now)) :- copied(Part, X, Now), means(Part, X, Now).

piece_held(Part, Origin, Reason) :- piece_copies(Part, _, Earlier), piece_halts(Earlier, Origin, Reason).
piece_failed(Part, ambiguous(X)) :- copied(Part, X, Now), means(Part, X, Other), Other != Now.
piece_failed(Part, Reason) :- piece_started(Part), part_doubts(Part, _, Reason).
