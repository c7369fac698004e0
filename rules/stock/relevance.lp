% Gates on the leading derivation. However well it ranks, one that answers another question is not decided.
%
% The caller writes, beside the facts of decision.lp
%   names_word(Question, Word)          a word that says what the question is about, and not what to compute
%   label_word(Question, Given, Word)   the row, the column or the section of that number has the word
%   topic_word(Question, Word)          the prose or a caption has it, and so it may hold of any number
%   names_span(Question, From, To)      the years of "from 2023 to 2024"
%   asks_fall(Question)                 it asks for a decrease, which may be given as a positive number
%   asks_for(Question, What)            max, min or ratio
% and reads
%   lacks_word(Question, Word), lacks_year(Question, Year)

#relation names_word(question: id, word: text).
#relation label_word(question: id, given: id, word: text).
#relation topic_word(question: id, word: text).
#relation names_span(question: id, start: int, end: int).
#relation asks_fall(question: id).
#relation asks_for(question: id, what: enum(max, min, ratio)).

leading(Q, F) :- best(Q, Place), option(Q, Place, F, _, _).
leading_step(Q, N, Operation, Left, Right) :- leading(Q, F), due(Q, F, N, Operation, Left, Right).
leading_operand(Q, slot(I), Given) :- leading(Q, F), uses(Q, F, I, Given, _).
leading_year(Q, Slot, Year) :- leading_operand(Q, Slot, Given), dated(Q, Given, Year).

% When the document lacks a year that is asked for, another year's number is no substitute.
lacks_year(Q, Year) :- names_year(Q, Year), not mentions_year(Q, Year).
refusal(Q, 1, wrong_year) :- lacks_year(Q, _), leading_year(Q, _, Year), not names_year(Q, Year).

% Nor is "total revenue" one for "total costs", or "kettle sales" for "kettle sales in Germany".
accounted_for(Q, Word) :- leading_operand(Q, _, Given), label_word(Q, Given, Word).
accounted_for(Q, Word) :- topic_word(Q, Word).
lacks_word(Q, Word) :- names_word(Q, Word), leading(Q, _), not accounted_for(Q, Word).
refusal(Q, 2, wrong_subject) :- lacks_word(Q, _).

% A change from one year to another is the second less the first, and is relative to the first.
spans(Q, N, Left, Right) :-
    names_span(Q, From, To), From != To, leading_step(Q, N, subtract, A, B), leading_year(Q, A, Left), leading_year(Q, B, Right),
    (Left, Right) = ((From, To); (To, From)).
refusal(Q, 3, wrong_direction) :- names_span(Q, From, To), spans(Q, _, From, To), not asks_fall(Q).
refusal(Q, 3, wrong_direction) :-
    names_span(Q, _, To), spans(Q, N, _, _), leading_step(Q, _, divide, step(N), Base), leading_year(Q, Base, To).

% A data set's recurring mistakes are templates too: a mean that adds its count to the sum, or one divisor used twice.
refusal(Q, 4, mistaken_formula) :- leading_step(Q, N, add, _, constant(_)), leading_step(Q, _, divide, step(N), constant(_)).
refusal(Q, 4, mistaken_formula) :- leading_step(Q, N, divide, _, slot(I)), leading_step(Q, _, divide, step(N), slot(I)).

% Growth from a base below zero has the wrong sign, or none that is agreed.
refusal(Q, 5, negative_base) :-
    leading_step(Q, N, subtract, _, Base), leading_step(Q, _, divide, step(N), Base),
    leading(Q, F), worth(Q, F, Base, Value), Value < 0.

% The ranker goes by likeness, and may answer "the greatest" with the least, or a ratio with a sum.
folds(Q, Function) :- leading(Q, F), on_row(Q, F, Function).
refusal(Q, 6, wrong_operation) :- folds(Q, Function), Function = (max; min), not asks_for(Q, Function).
refusal(Q, 6, wrong_operation) :- asks_for(Q, ratio), leading_step(Q, _, add, _, _), not leading_step(Q, _, divide, _, _).

refused(Q) :- refusal(Q, _, _).
undecided(Q, Why) :- refusal(Q, Rank, Why), #count { Earlier : refusal(Q, Earlier, _), Earlier < Rank } = 0.
