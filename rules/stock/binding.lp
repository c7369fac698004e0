% The admissible ways to fill the slots of the proposed shapes with the numbers of a document.
%
% The host writes, once
%   slots(Shape, Count)                  the certified shapes
%   interchangeable(Shape, I, J)         the operands of two slots can change places, as in a + b
%   folds_row(Shape, Function)           the shape is the sum, average, max or min of a row
% and for each question
%   asked(Question)
%   stated(Question, Given, Value, Unit) each number of the document
%   cell_of(Question, Given, Row)        those that are cells of a table
% and reads
%   binding(Shape, Ranks, Reading)       Ranks has, for each slot, its given's rank by relevance
%
% Bindings name ranks and not givens, so the next question reuses nearly all of this grounding.

#relation slots(shape: id, count: int) key(shape).
#relation interchangeable(shape: id, first: int, second: int).
#relation folds_row(shape: id, function: enum(sum, average, max, min)) key(shape).
#relation asked(question: id) key().
#relation stated(question: id, given: id, value: number, unit: text).
#relation cell_of(question: id, given: id, row: id).

% A likelier shape gets a longer reach: the ranks of its operands may add up to more.
proposed(Shape, Reach) :- asked(Q), &stock.shapes[Q](Shape, Reach).
ranked(Q, Rank, Given) :- asked(Q), &stock.operands[Q](Rank, Given).

amount(Rank, Value, Unit) :- ranked(Q, Rank, Given), stated(Q, Given, Value, Unit).
available(Rank) :- ranked(_, Rank, _).
percentage(Rank) :- amount(Rank, _, "%").
negative(Rank) :- amount(Rank, Value, _), Value < 0.

% The ways to fill up to five slots, each with the sum of its ranks. No given fills two slots.
widest(2, 22; 3, 17; 4, 15; 5, 16).
rank(1..16).
way(1, (A,), A) :- rank(A).
way(2, (A,B), S+B) :- way(1, (A,), S), rank(B), widest(2, W), S+B <= W, B != A.
way(3, (A,B,C), S+C) :- way(2, (A,B), S), rank(C), widest(3, W), S+C <= W, C != A, C != B.
way(4, (A,B,C,D), S+D) :- way(3, (A,B,C), S), rank(D), widest(4, W), S+D <= W, D != A, D != B, D != C.
way(5, (A,B,C,D,E), S+E) :- way(4, (A,B,C,D), S), rank(E), widest(5, W), S+E <= W, E != A, E != B, E != C, E != D.

fills((A,), 1, A) :- way(1, (A,), _).
fills((A,B), 1, A; (A,B), 2, B) :- way(2, (A,B), _).
fills((A,B,C), 1, A; (A,B,C), 2, B; (A,B,C), 3, C) :- way(3, (A,B,C), _).
fills(R, 1, A; R, 2, B; R, 3, C; R, 4, D) :- way(4, R, _), R = (A,B,C,D).
fills(R, 1, A; R, 2, B; R, 3, C; R, 4, D; R, 5, E) :- way(5, R, _), R = (A,B,C,D,E).

affords(Shape, 1..Reach) :- proposed(Shape, Reach), available(1).
within_reach(Shape, Ranks) :- affords(Shape, Sum), slots(Shape, Count), way(Count, Ranks, Sum).

% b + a adds nothing to a + b.
needless(Shape, Ranks) :-
    within_reach(Shape, Ranks), interchangeable(Shape, I, J), fills(Ranks, I, A), fills(Ranks, J, B), A > B.

% A row needs two cells, and its most relevant one stands for it.
row_of(Q, Rank, Row) :- ranked(Q, Rank, Given), cell_of(Q, Given, Row), cell_of(Q, Other, Row), Other != Given.
outranked(Q, Rank) :- row_of(Q, Rank, Row), row_of(Q, Better, Row), Better < Rank.
heads_row(Rank) :- row_of(Q, Rank, _), not outranked(Q, Rank).
needless(Shape, (Rank,)) :- within_reach(Shape, (Rank,)), folds_row(Shape, _), not heads_row(Rank).

% A short document has fewer givens than there are ranks.
absent(Rank) :- available(1), rank(Rank), not available(Rank).
unfilled(Ranks) :- absent(Rank), fills(Ranks, _, Rank).

% Operands are read as written; or with 5% as 0.05; or without their signs, since reports write outflows as negatives.
fitting(Shape, Ranks) :- within_reach(Shape, Ranks), not needless(Shape, Ranks), not unfilled(Ranks).
binding(Shape, Ranks, written) :- fitting(Shape, Ranks).
binding(Shape, Ranks, percent) :- fitting(Shape, Ranks), fills(Ranks, _, Rank), not unchanged(Rank, percent).
binding(Shape, Ranks, unsigned) :-
    fitting(Shape, Ranks), fills(Ranks, _, Rank), not unchanged(Rank, unsigned), not folds_row(Shape, _).

% What differs from question to question is tested with `not`: that needs no join, so the instances above are kept.
unchanged(Rank, percent) :- rank(Rank), not percentage(Rank).
unchanged(Rank, unsigned) :- rank(Rank), not negative(Rank).
