% Gates on the leading derivation. However well it ranks, one that answers another question is not decided.
%
% The caller writes, beside the facts of decision.lp
%   names_word(Question, Word)          a word that says what the question is about, and not what to compute
%   label_word(Question, Given, Word)   the row, the column, the section or the sentence of that number has the word
%   title_word(Question, Given, Word)   the title of its table has it, or that of the document
%   part_of_year(Question, Given)       the number is that of a quarter or a month
%   names_part_of_year(Question)
%   of_one_day(Question, Given, Named)  the number is that of a day, and whether the question names that day
%   in_section(Question, Given, Section), total_of(Question, Given, Section)
%   in_total_column(Question, Given), beside_dash(Question, Given)
%   scaled(Question, Given, Scale)      1000 for a cell in thousands that is read off
%   names_span(Question, From, To)      the years of "from 2023 to 2024"
%   asks_fall(Question)                 it asks for a decrease, which may be given as a positive number
%   asks_for(Question, What)            max, min, ratio, or a part of a whole
% and reads
%   lacks_word(Question, Word), lacks_year(Question, Year)

#relation names_word(question: id, word: text).
#relation label_word(question: id, given: id, word: text).
#relation title_word(question: id, given: id, word: text).
#relation part_of_year(question: id, given: id).
#relation of_one_day(question: id, given: id, named: bool).
#relation names_part_of_year(question: id).
#relation in_total_column(question: id, given: id).
#relation in_section(question: id, given: id, section: text).
#relation total_of(question: id, given: id, section: text).
#relation beside_dash(question: id, given: id).
#relation scaled(question: id, given: id, scale: int).
#relation names_span(question: id, start: int, end: int).
#relation asks_fall(question: id).
#relation asks_for(question: id, what: enum(max, min, ratio, part)).

leading(Q, F) :- best(Q, Place), option(Q, Place, F, _, _).
leading_step(Q, N, Operation, Left, Right) :- leading(Q, F), due(Q, F, N, Operation, Left, Right).
leading_operand(Q, slot(I), Given) :- leading(Q, F), uses(Q, F, I, Given, _).
leading_year(Q, Slot, Year) :- leading_operand(Q, Slot, Given), dated(Q, Given, Year).

% When the document lacks a year that is asked for, another year's number is no substitute.
lacks_year(Q, Year) :- names_year(Q, Year), not mentions_year(Q, Year).
refusal(Q, 1, wrong_year) :- lacks_year(Q, _), leading_year(Q, _, Year), not names_year(Q, Year).

% Nor is "total revenue" one for "total costs", or "kettle sales" for "kettle sales in Germany".
accounted_for(Q, Word) :- leading_operand(Q, _, Given), label_word(Q, Given, Word), not one_sided(Q, Word).
accounted_for(Q, Word) :- leading_operand(Q, _, Given), title_word(Q, Given, Word).
lacks_word(Q, Word) :- names_word(Q, Word), leading(Q, _), not accounted_for(Q, Word).
refusal(Q, 2, wrong_subject) :- lacks_word(Q, _).

% A change in "budget revenue" needs the budget at both ends.
one_sided(Q, Word) :-
    spans(Q, N, _, _), leading_step(Q, N, subtract, A, B), (One, Other) = ((A, B); (B, A)), not names_part_of_year(Q),
    leading_operand(Q, One, Has), label_word(Q, Has, Word), leading_operand(Q, Other, Lacks), not label_word(Q, Lacks, Word).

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
    leading_step(Q, N, subtract, A, B), Base = (A; B), leading_step(Q, _, divide, step(N), Base),
    leading(Q, F), worth(Q, F, Base, Value), Value < 0.

% The ranker goes by likeness, and may answer "the greatest" with the least, or a ratio with a sum.
folds(Q, Function) :- leading(Q, F), on_row(Q, F, Function).
refusal(Q, 6, wrong_operation) :- folds(Q, Function), Function = (max; min), not asks_for(Q, Function).
refusal(Q, 6, wrong_operation) :- asks_for(Q, ratio), leading_step(Q, _, add, _, _), not leading_step(Q, _, divide, _, _).

% Some of the years or months do not stand for all of them, nor a quarter for its year. Cells that are read off are complete.
sums_up(Q) :- leading_step(Q, _, add, _, _), not leading_step(Q, _, subtract, _, _), not read_off(Q).
sums_up(Q) :- folds(Q, _), not read_off(Q).
refusal(Q, 7, outside_span) :-
    names_span(Q, From, To), leading_year(Q, _, Year), not names_year(Q, Year), (Year - From) * (Year - To) > 0.
refusal(Q, 7, outside_span) :-
    sums_up(Q), names_span(Q, From, To), leading_year(Q, _, _), Year = From..To, not leading_year(Q, _, Year).
refusal(Q, 8, wrong_period) :- sums_up(Q), leading_operand(Q, _, Given), part_of_year(Q, Given).
refusal(Q, 8, wrong_period) :-
    leading_operand(Q, _, Given), part_of_year(Q, Given), names_year(Q, _), not names_part_of_year(Q).
refusal(Q, 8, wrong_period) :- sums_up(Q), leading_operand(Q, _, Given), of_one_day(Q, Given, _).
refusal(Q, 8, wrong_period) :- leading_operand(Q, _, Given), of_one_day(Q, Given, false).
refusal(Q, 9, wrong_cells) :- folds(Q, _), sums_up(Q), leading_operand(Q, _, Total), in_total_column(Q, Total).
refusal(Q, 9, wrong_cells) :- folds(Q, (average; min)), sums_up(Q), leading_operand(Q, _, Given), beside_dash(Q, Given).

% Cells that are read off are taken as they are written, so they must be written alike.
measured(Q, Given, Unit, Scale) :- leading_operand(Q, _, Given), stated(Q, Given, _, Unit), scaled(Q, Given, Scale).
refusal(Q, 10, mixed_units) :- measured(Q, _, _, Scale), measured(Q, _, _, Other), Scale != Other.
refusal(Q, 10, mixed_units) :- measured(Q, _, "%", _), measured(Q, _, Other, _), Other != "%".
refusal(Q, 10, mixed_units) :- measured(Q, _, Unit, _), measured(Q, _, Other, _), Unit != Other, Unit != "", Other != "".

% Costs and losses are written in brackets, and then the highest may be the lowest, and a rise a fall.
orders(Q) :- leading_step(Q, _, subtract, _, _).
orders(Q) :- folds(Q, (max; min)).
above_zero(Q) :- leading(Q, F), uses(Q, F, _, _, Value), Value >= 0.
refusal(Q, 11, negative_amounts) :- orders(Q), not above_zero(Q).

% A part is no larger than its whole, and lies in the section that the whole sums up.
share(Q, A, B) :- asks_for(Q, part), leading_step(Q, 1, divide, A, B), not leading_step(Q, 2, _, _, _).
refusal(Q, 12, not_a_part) :- share(Q, A, B), leading(Q, F), worth(Q, F, A, Part), worth(Q, F, B, Whole), Part > Whole, Whole > 0.
refusal(Q, 12, not_a_part) :-
    share(Q, A, B), leading_operand(Q, A, Part), leading_operand(Q, B, Whole),
    in_section(Q, Part, Section), total_of(Q, Whole, Other), Section != Other.

refused(Q) :- refusal(Q, _, _).
undecided(Q, Why) :- refusal(Q, Rank, Why), #count { Earlier : refusal(Q, Earlier, _), Earlier < Rank } = 0.
