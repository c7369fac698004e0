% Carry out the best bindings exactly, pool those that agree, and decide.
%
% The caller writes, once
%   shape_step(Shape, N, Operation, Left, Right)   a side is slot(I), constant(Name) or step(M)
%   shape_constant(Name, Value)
%   folds_row(Shape, Function)                     the template is the sum, average, max or min of a row
%   looks_up(Shape)                                the template is its one operand
%   threshold(Confidence)                          without it, nothing is decided
% and for each question
%   asked(Question)
%   stated(Question, Given, Value, Unit)           the numbers of the document that come into question
%   finalist(Question, F, Shape, Reading, Chance)  a binding that the ranker likes, the likeliest first, in millionths
%   takes(Question, F, Slot, Given)                its operands; a row's cells all take slot 1
%   names_year(Question, Year), mentions_year(Question, Year), dated(Question, Given, Year)
%                                                  the years of the question, of the document, and of an operand
%   read_off(Question)                             the finalists are the cells whose labels the question names
%   cross_checked(Question, F, Agreed)             the best guess of a cross-check, and whether that decided it
% and reads
%   uses(Question, F, Slot, Given, Value), worth(Question, F, Side, Value)
%                                                  the derivations
%   option(Question, Place, F, Result, Confidence) the distinct results, the best first
%   unsure(Question)                               a cross-check may help
%   best(Question, Place), decided(Question), undecided(Question, Reason)

#include "relevance.lp".

#relation shape_step(shape: id, n: int, operation: enum(add, subtract, multiply, divide, greater), left: id, right: id).
#relation shape_constant(name: id, value: number) key(name).
#relation folds_row(shape: id, function: enum(sum, average, max, min)) key(shape).
#relation looks_up(shape: id).
#relation read_off(question: id).
#relation threshold(confidence: number) key().
#relation asked(question: id) key().
#relation stated(question: id, given: id, value: number, unit: text).
#relation finalist(question: id, n: int, shape: id, reading: enum(written, percent, unsigned), chance: int).
#relation takes(question: id, finalist: int, slot: int, given: id).
#relation names_year(question: id, year: int).
#relation mentions_year(question: id, year: int).
#relation dated(question: id, given: id, year: int).
#relation cross_checked(question: id, finalist: int, agreed: bool) key().
#relation reads(question: id, finalist: int, slot: int, given: id, reading: id, value: number, unit: text).
#relation uses(question: id, finalist: int, slot: int, given: id, value: number).
#relation worth(question: id, finalist: int, side: id, value: number).
#relation ready(question: id, finalist: int, step: int, operation: id, left: number, right: number).
#relation row_total(question: id, finalist: int, total: number, cells: int).

follows(Q, F, Shape) :- finalist(Q, F, Shape, _, _).

% Operands are read as written; or with 5% as 0.05; or without their signs, since reports write outflows as negatives.
reads(Q, F, Slot, Given, Reading, Value, Unit) :-
    finalist(Q, F, _, Reading, _), takes(Q, F, Slot, Given), stated(Q, Given, Value, Unit).
uses(Q, F, Slot, Given, Value) :- reads(Q, F, Slot, Given, written, Value, _).
uses(Q, F, Slot, Given, |Value|) :- reads(Q, F, Slot, Given, unsigned, Value, _).
uses(Q, F, Slot, Given, Value / 100) :- reads(Q, F, Slot, Given, percent, Value, "%").
uses(Q, F, Slot, Given, Value) :- reads(Q, F, Slot, Given, percent, Value, Unit), Unit != "%".

% A division by zero gives no value, and so its finalist has no result.
due(Q, F, N, Operation, Left, Right) :- follows(Q, F, Shape), shape_step(Shape, N, Operation, Left, Right).
worth(Q, F, slot(I), Value) :- uses(Q, F, I, _, Value), due(Q, F, 1, _, _, _).
worth(Q, F, constant(K), Value) :- due(Q, F, _, _, constant(K), _), shape_constant(K, Value).
worth(Q, F, constant(K), Value) :- due(Q, F, _, _, _, constant(K)), shape_constant(K, Value).
ready(Q, F, N, Operation, X, Y) :- due(Q, F, N, Operation, L, R), worth(Q, F, L, X), worth(Q, F, R, Y).
worth(Q, F, step(N), X + Y) :- ready(Q, F, N, add, X, Y).
worth(Q, F, step(N), X - Y) :- ready(Q, F, N, subtract, X, Y).
worth(Q, F, step(N), X * Y) :- ready(Q, F, N, multiply, X, Y).
worth(Q, F, step(N), X / Y) :- ready(Q, F, N, divide, X, Y), Y != 0.

last_step(Shape, N) :- shape_step(Shape, N, _, _, _), not shape_step(Shape, N+1, _, _, _).
yields(Q, F, Value) :- follows(Q, F, Shape), last_step(Shape, N), worth(Q, F, step(N), Value).
yields(Q, F, yes) :- ready(Q, F, _, greater, X, Y), X > Y.
yields(Q, F, no) :- ready(Q, F, _, greater, X, Y), X <= Y.

yields(Q, F, Value) :- follows(Q, F, Shape), looks_up(Shape), uses(Q, F, 1, _, Value).

on_row(Q, F, Function) :- follows(Q, F, Shape), folds_row(Shape, Function).
row_total(Q, F, Total, Cells) :-
    on_row(Q, F, _), Total = #sum { V, G : uses(Q, F, 1, G, V) }, Cells = #count { G : uses(Q, F, 1, G, _) }.
yields(Q, F, Total) :- on_row(Q, F, sum), row_total(Q, F, Total, _).
yields(Q, F, Total / Cells) :- on_row(Q, F, average), row_total(Q, F, Total, Cells), Cells > 0.
yields(Q, F, Most) :- on_row(Q, F, max), Most = #max { V : uses(Q, F, 1, _, V) }.
yields(Q, F, Least) :- on_row(Q, F, min), Least = #min { V : uses(Q, F, 1, _, V) }.

% Derivations that reach one result back each other, and the likeliest of them speaks for it.
repeats(Q, F) :- yields(Q, F, Result), yields(Q, Earlier, Result), Earlier < F.
backing(Q, F, Result, Total) :-
    yields(Q, F, Result), not repeats(Q, F),
    Total = #sum { Chance, G : yields(Q, G, Result), finalist(Q, G, _, _, Chance) }.
option(Q, Ahead + 1, F, Result, Total / 1000000.0) :-
    backing(Q, F, Result, Total),
    Ahead = #count { G : backing(Q, G, _, More), More > Total; G : backing(Q, G, _, Total), G < F }.

confident(Q) :- option(Q, 1, _, _, Confidence), threshold(Needed), Confidence >= Needed, not read_off(Q).

% Readings of the labels must give one result. Equal numbers in two cells that fit alike may be two payments.
fits_twice(Q) :- read_off(Q), follows(Q, F, Shape), follows(Q, G, Shape), F < G.
confident(Q) :- read_off(Q), option(Q, 1, _, _, Confidence), Confidence > 0.99, not fits_twice(Q).

% A model is asked only when the ranker is unsure, or its leader is refused. The gates hold for its answer too.
unsure(Q) :- stated(Q, _, _, _), not read_off(Q), not decided(Q).
chosen(Q, Place) :- cross_checked(Q, F, _), yields(Q, F, Result), option(Q, Place, _, Result, _).
seconded(Q) :- cross_checked(Q, _, true), chosen(Q, _).

best(Q, Place) :- chosen(Q, Place).
best(Q, 1) :- option(Q, 1, _, _, _), not chosen(Q, _).

decided(Q) :- confident(Q), best(Q, 1), not refused(Q).
decided(Q) :- seconded(Q), not refused(Q).

undecided(Q, no_numbers) :- asked(Q), not stated(Q, _, _, _).
undecided(Q, no_derivation) :- asked(Q), stated(Q, _, _, _), not best(Q, _).
disputed(Q) :- cross_checked(Q, _, false), best(Q, _).
undecided(Q, model_disagrees) :- disputed(Q), not refused(Q).
undecided(Q, low_confidence) :- best(Q, _), not decided(Q), not disputed(Q), not refused(Q).
