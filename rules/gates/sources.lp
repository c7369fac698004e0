% Where each operand of a worked solution comes from. The header of gates.lp lists the facts.
%
% Prose names its operands by value alone, so one operand may have several sources.

#relation given(question: id, name: id, value: number).
#relation percentage(question: id, given: id).
#relation scale(question: id, given: id, factor: number).
#relation in_row(question: id, given: id, label: text).

#relation solution(name: id, question: id).
#relation step(solution: id, index: int, operation: id).
#relation writes(solution: id, step: int, side: int, value: number).
#relation refers(solution: id, step: int, side: int, other: int).
#relation over_row(solution: id, step: int, label: text).
#relation claims(solution: id, step: int, value: number, precision: number).
#relation states(solution: id, answer: number).
#relation says(solution: id, answer: enum(yes, no)).
#relation constant(solution: id, step: int, side: int).
#relation program(solution: id).

% Among more quantities than this, nearly any number is one operation away from two of them.
#const few_givens = 12.

% What anyone may use without being told: small counts, the calendar, the clock, coins and measures.
common(-1; 0; 1; 2; 3; 4; 5; 7; 10; 12; 16; 24; 25; 28; 30; 31; 52; 60; 100; 365).
common(1000; 3600; 5280; 1000000; 1000000000).
common(0.01; 0.05; 0.1; 0.25; 0.5).

reading(Q, G, V) :- given(Q, G, V).
reading(Q, G, -V) :- given(Q, G, V), V < 0.
reading(Q, G, V / 100) :- given(Q, G, V), percentage(Q, G).
reading(Q, G, V * Factor) :- given(Q, G, V), scale(Q, G, Factor).

from_given(S, N, Side, G) :- writes(S, N, Side, V), solution(S, Q), reading(Q, G, V), not constant(S, N, Side).
from_given(S, N, 1, G) :- over_row(S, N, Label), solution(S, Q), in_row(Q, G, Label).

% A step is quoted by the result that the text claims for it, right or wrong. The latest such step is meant.
quotes(S, N, Side, M) :- writes(S, N, Side, V), claims(S, M, V, _), M < N.
quotes(S, N, Side, M) :-
    writes(S, N, Side, V), as_written(S, M, V), M < N,
    not claims(S, M, _, _), not from_given(S, N, Side, _), not constant(S, N, Side).
quotes_later(S, N, Side, M) :- quotes(S, N, Side, M), quotes(S, N, Side, Later), M < Later.

from_step(S, N, Side, M) :- quotes(S, N, Side, M), not quotes_later(S, N, Side, M).
from_step(S, N, Side, M) :- refers(S, N, Side, M), step(S, M, _).

untold(S, N, Side, V) :- writes(S, N, Side, V), not from_given(S, N, Side, _), not from_step(S, N, Side, _).

from_knowledge(S, N, Side) :- untold(S, N, Side, V), common(V).
from_knowledge(S, N, Side) :- untold(S, N, Side, V), constant(S, N, Side), 0 < V, V <= 10.

% Prose skips easy steps. A number is implied if one operation makes it from what was at hand.
loose(S, N, Side, V) :- untold(S, N, Side, V), not from_knowledge(S, N, Side).
short_question(Q) :- solution(_, Q), #count { G : given(Q, G, _) } <= few_givens.
skips(S, N, V) :- loose(S, N, _, V), solution(S, Q), short_question(Q), not program(S).

at_hand(S, N, A) :- skips(S, N, _), solution(S, Q), reading(Q, _, A).
at_hand(S, N, A) :- skips(S, N, _), claims(S, M, A, _), M < N.
at_hand(S, N, A) :- skips(S, N, _), writes(S, M, _, A), M < N, common(A).
at_hand(S, N, (1; 7; 12; 60; 100)) :- skips(S, N, _).

implied(S, N, V) :- skips(S, N, V), at_hand(S, N, A), B = V - A, at_hand(S, N, B).
implied(S, N, V) :- skips(S, N, V), at_hand(S, N, A), B = V + A, at_hand(S, N, B).
implied(S, N, V) :- skips(S, N, V), at_hand(S, N, A), B = V * A, at_hand(S, N, B), A != 0.
implied(S, N, V) :- skips(S, N, V), at_hand(S, N, A), A != 0, B = 1.0 * V / A, at_hand(S, N, B).

from_skipped_step(S, N, Side) :- loose(S, N, Side, V), implied(S, N, V).

sourceless(S, N, Side) :- loose(S, N, Side, V), not implied(S, N, V).
sourceless(S, N, Side) :- refers(S, N, Side, M), not step(S, M, _).
sourceless(S, N, 1) :- over_row(S, N, _), not from_given(S, N, 1, _).
