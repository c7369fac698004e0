% Gates: judge worked solutions and refuse them by name.
%
% The caller writes, of each question Q:
%   given(Q, G, Value)             a number of the question, as written
%   percentage(Q, G)               it is written with %
%   scale(Q, G, Factor)            it is in thousands, say
%   in_row(Q, G, Label)            it stands in that row of a table
%   counting(Q)                    the question asks how many
%   shape(Q, Shape)                a template that is allowed; with none, any passes
%   shape_part(Part, Op, L, R)     a shape or a part of one; L and R are parts, or `open`
% and of each solution S, whose steps N count from 0, and whose operands have the sides 1 and 2:
%   solution(S, Q), step(S, N, Op)
%   writes(S, N, Side, Value)      the operand is a number; with constant(S, N, Side), a declared constant
%   refers(S, N, Side, M)          the operand is the result of step M
%   over_row(S, N, Label)          the operand is a row of a table
%   claims(S, N, Value, Precision) the result that the text gives, and the unit of its last digit
%   states(S, Value)               the final answer; says(S, yes) or says(S, no) if it is a word
%   program(S)                     it states no answer, and means its last step
%
% The caller reads:
%   refused(S, Gate, N, Side)      a gate refuses step N; N is -1 for the whole, and Side is 0 for the whole step
%   passed(S)                      no gate refuses it
%   stands(S)                      it passed, or its only faults are slips, which are repaired
%   answer(S, Value)               its answer, after repair
%   result(S, N, Value), slip(S, N), and the from_... predicates of sources.lp

#relation shape(question: id, name: id).
#relation shape_part(name: id, operation: id, left: id, right: id).
#relation counting(question: id).

% The step that gives the answer: the last that claims it, or else one that it rounds or gives as a percentage.

gives(S, N) :- program(S), step(S, N, _), not step(S, N + 1, _).
gives(S, N) :- states(S, V), claims(S, N, V, _).
gives(S, N) :- states(S, V), as_written(S, N, V).

gives_percent(S, N) :- states(S, V), not gives(S, _), claims(S, N, X, _), X * 100 = V.
gives_percent(S, N) :- states(S, V), not gives(S, _), as_written(S, N, X), X * 100 = V.

nearly_gives(S, N) :- states(S, V), not gives(S, _), as_written(S, N, X), |X - V| < 1, not whole(S, N).
nearly_gives(S, N) :- gives_percent(S, N).
nearly_gives(S, N) :- states(S, V), not gives(S, _), as_written(S, N, X), X + V = 0.
whole(S, N) :- as_written(S, N, X), states(S, _), not gives(S, _), X \ 1 = 0.

ending(S, N) :- gives(S, N).
ending(S, N) :- nearly_gives(S, N).
ends_later(S, N) :- ending(S, N), ending(S, M), N < M.
final(S, N) :- ending(S, N), not ends_later(S, N).

% The gates look at the steps that the answer rests on. With no final step, they look at all that claim a result.
live(S, N) :- final(S, N).
live(S, N) :- claims(S, N, _, _), not final(S, _).
live(S, N) :- program(S), step(S, N, _).
live(S, M) :- live(S, N), from_step(S, N, _, M).

repaired(S, V) :- final(S, N), gives(S, N), exact(S, N, V).
repaired(S, V * 100) :- final(S, N), gives_percent(S, N), exact(S, N, V).
answer(S, V) :- repaired(S, V).
answer(S, V) :- states(S, V), not repaired(S, _).
answer(S, V) :- says(S, V).
answer(S, V) :- program(S), final(S, N), result(S, N, V).

% Only a reference to a later step can close a cycle.
reaches(S, N, M) :- refers(S, N, _, M), M >= N.
reaches(S, N, K) :- reaches(S, N, M), from_step(S, M, _, K).

% A step fits a part of a shape if the operation is the same and each operand fits, in either order for + and *.
restricted(S) :- solution(S, Q), shape(Q, _).
slot(Part, Op, L, R) :- shape_part(Part, Op, L, R).
slot(Part, Op, R, L) :- shape_part(Part, Op, L, R), Op = (add; multiply).
side_fits(S, N, Side, open) :- restricted(S), writes(S, N, Side, _), not only_a_result(S, N, Side).
side_fits(S, N, (1; 2), open) :- restricted(S), over_row(S, N, _).
side_fits(S, N, Side, Part) :- from_step(S, N, Side, M), fits(S, M, Part).
only_a_result(S, N, Side) :- restricted(S), from_step(S, N, Side, _), not from_given(S, N, Side, _).
fits(S, N, Part) :- step(S, N, Op), side_fits(S, N, 1, L), side_fits(S, N, 2, R), slot(Part, Op, L, R).
in_stock(S) :- final(S, N), fits(S, N, Shape), solution(S, Q), shape(Q, Shape).

has_answer(S) :- states(S, _).
has_answer(S) :- says(S, _).
has_answer(S) :- program(S).
blocked(S, N) :- from_step(S, N, _, M), not result(S, M, _).
blocked(S, N) :- sourceless(S, N, _).

% An answer that is made of common constants alone would pass for any question.
uses_question(S) :- live(S, N), from_given(S, N, _, _).
uses_question(S) :- live(S, N), loose(S, N, _, _).
ignores_question(S) :- final(S, _), solution(S, Q), given(Q, _, _), not uses_question(S).

refused(S, no_answer, -1, 0) :- solution(S, _), not has_answer(S).
refused(S, no_source, N, Side) :- live(S, N), sourceless(S, N, Side).
refused(S, no_source, -1, 0) :- ignores_question(S).
refused(S, wrong_arithmetic, N, 0) :- live(S, N), slip(S, N).
refused(S, cycle, N, 0) :- reaches(S, N, N).
refused(S, undefined, N, 0) :- live(S, N), not result(S, N, _), not blocked(S, N).
refused(S, underived_answer, -1, 0) :- has_answer(S), not final(S, _).
refused(S, unknown_shape, -1, 0) :- restricted(S), final(S, _), not in_stock(S).
refused(S, not_a_count, -1, 0) :- solution(S, Q), counting(Q), answer(S, V), V < 0.
refused(S, not_a_count, -1, 0) :- solution(S, Q), counting(Q), answer(S, V), V != yes, V != no, V \ 1 != 0.

passed(S) :- solution(S, _), not refused(S, _, _, _).

beyond_repair(S) :- refused(S, Gate, _, _), Gate != wrong_arithmetic.
beyond_repair(S) :- refused(S, wrong_arithmetic, _, _), not repaired(S, _).
stands(S) :- solution(S, _), not beyond_repair(S).
