% The two methods of a model. Neither sees the other's work.
%
% For a question on a document, the caller writes
%   cross_check_lines(Run, Text)                       the rows and sentences that the model is to see
%   cross_check_number(Run, N, Amount, Written)        their numbers, from 1, as ../planner/sources.lp takes them

#relation cross_check_lines(run: id, text: text) key(run).
#relation cross_check_number(run: id, n: int, amount: number, written: number) key(run, n).

% Prose: a chain of thought, whose arithmetic is the model's own.

problem(Run, @text.concat("Question: ", Task)) :- task(Run, Task), not cross_check_lines(Run, _).
problem(Run, @text.concat(Lines, "\n\nQuestion: ", Task)) :- task(Run, Task), cross_check_lines(Run, Lines).
thought_prompt(Run, prose(N), @text.concat(Problem, Ask), N - 1) :- round(Run, N), problem(Run, Problem), planner_solving(Ask).

% Prose that marks no answer abstains. A report's numbers stay in its own units.
in_full(Run, true) :- task(Run, _), not cross_check_lines(Run, _).
in_full(Run, false) :- cross_check_lines(Run, _).
gives(Run, prose(N), Answer) :-
    in_full(Run, Full), thought_stands(Run, prose(N)), thought_text(Run, prose(N), Text),
    thought_states(Run, prose(N), Marked), &cross_check.answer[Text, Marked, Full](Answer).

% Formulas: the planner traces their numbers, and does the arithmetic.

brief(Run, @text.concat(Start, Task)) :- task(Run, Task), on_problems(Start), not cross_check_lines(Run, _).
brief(Run, @text.concat(Start, Lines, "\nQuestion: ", Task)) :- task(Run, Task), cross_check_lines(Run, Lines), on_reports(Start).
reason_prompt(Run, formulas(N), Prompt, record(or_text(solution(working(text), Steps, Answer))), default, N - 1) :-
    round(Run, N), brief(Run, Prompt), planner_fields(Steps, Answer).

wrote(Run, N, Plan) :- round(Run, N), model_reply((Run, formulas(N)), Plan), not thought(Run, formulas(N), _, _).
wrote(Run, N, text(Lines)) :- round(Run, N), thought(Run, formulas(N), _, Lines).
thought_offered(Run, formulas(N), default, Words) :- wrote(Run, N, (solution(Words, _, _); text(Words))).

number(Run, N, Amount, Written) :- cross_check_number(Run, N, Amount, Written).
number(Run, N, Amount, Written) :-
    task(Run, Task), not cross_check_lines(Run, _), &cross_check.numbers[Task](N, Amount, Written).
plan_input(number(Run, N), "") :- number(Run, N, _, _).
input_value(number(Run, N), number(Amount)) :- number(Run, N, Amount, _).
input_written(number(Run, N), Amount, Written) :- number(Run, N, Amount, Written).

plan_piece(main, formulas(Run, N), formulas, Task, Count) :-
    wrote(Run, N, _), task(Run, Task), Count = #count { K : number(Run, K, _, _) }.
plan_need(main, formulas(Run, N), K, number(Run, K)) :- wrote(Run, N, _), number(Run, K, _, _).
piece_planned(formulas(Run, N), Plan) :- wrote(Run, N, Plan).

% In a word problem a number without a source is a step done in the head. Of a document it is made up.
invents(Run, N) :- piece_untraced(part(formulas(Run, N), _), _), cross_check_lines(Run, _).
counts(Run, N) :- wrote(Run, N, _), thought_stands(Run, formulas(N)), not invents(Run, N).
gives(Run, formulas(N), number(X)) :- counts(Run, N), product_number(formulas(Run, N), X).
gives(Run, formulas(N), truth(true)) :- counts(Run, N), product(formulas(Run, N), true).
gives(Run, formulas(N), truth(false)) :- counts(Run, N), product(formulas(Run, N), false).

reason_detail(Run, answers, formulas(N), each(flaw), @planner.words(Why)) :- piece_failed(formulas(Run, N), Why), task(Run, _).
reason_detail(Run, answers, formulas(N), each(flaw), @planner.words(Why)) :- piece_failed(part(formulas(Run, N), _), Why), task(Run, _).
step(Run, N, Name, @planner.words(Formula)) :- piece_formula(part(formulas(Run, N), Name), Formula), task(Run, _).
reason_detail(Run, formulas, formulas(N), Name, @text.concat("= ", Formula, " = ", X)) :-
    step(Run, N, Name, Formula), product_number(part(formulas(Run, N), Name), X).
reason_detail(Run, formulas, formulas(N), Name, @text.concat("= ", Formula)) :-
    step(Run, N, Name, Formula), not product_number(part(formulas(Run, N), Name), _).
reason_detail(Run, answers, prose(N), each(flaw), "it states no number as its answer") :-
    task(Run, _), thought_stands(Run, prose(N)), not gives(Run, prose(N), _).

% Worked examples. The formulas have a short working of their own, which owes nothing to the prose.

on_problems("First solve the problem step by step. Then write the same solution as named formulas, and give the answer as a formula. A formula has the problem's numbers, the names of earlier steps, and + - * / ( ).\n\nProblem: A baker makes 48 rolls. She sells a quarter of them in the morning, and twice as many in the afternoon as in the morning. She sells the rest in bags of 4 for $3 a bag. How much does she earn from the bags?\n{\"working\": \"We need the earnings from the bags, so first find how many rolls are left.\\nMorning: a quarter of 48 is 48 / 4 = 12 rolls.\\nAfternoon: twice the morning is 2 * 12 = 24 rolls.\\nLeft: 48 - 12 - 24 = 12 rolls, which fill 12 / 4 = 3 bags.\\nThe bags earn 3 * $3 = $9.\", \"steps\": [{\"name\": \"sold_morning\", \"formula\": \"48 / 4\"}, {\"name\": \"sold_afternoon\", \"formula\": \"2 * sold_morning\"}, {\"name\": \"rolls_left\", \"formula\": \"48 - sold_morning - sold_afternoon\"}, {\"name\": \"bags\", \"formula\": \"rolls_left / 4\"}], \"answer_formula\": \"bags * 3\"}\n\nProblem: Tom is paid $18 an hour, and works 6 hours a day for 2 weeks. He saves 20% of his pay, which is $50 more than twice what his sister saves. How much do they save together?\n{\"working\": \"We need the savings of both, so first find Tom's pay.\\n2 weeks have 2 * 7 = 14 days, so he works 14 * 6 = 84 hours, for 84 * $18 = $1512.\\nHe saves 20% of it: 1512 * 20 / 100 = $302.40.\\nLet x be his sister's savings. Then 2x + 50 = 302.40, so x = (302.40 - 50) / 2 = $126.20.\\nTogether they save 302.40 + 126.20 = $428.60.\", \"steps\": [{\"name\": \"hours_worked\", \"formula\": \"2 * 7 * 6\"}, {\"name\": \"tom_pay\", \"formula\": \"hours_worked * 18\"}, {\"name\": \"tom_savings\", \"formula\": \"tom_pay * 20 / 100\"}, {\"name\": \"sister_savings\", \"formula\": \"(tom_savings - 50) / 2\"}], \"answer_formula\": \"tom_savings + sister_savings\"}\n\nProblem: ").

on_reports("Answer the question from the lines of a report. First find the line and the column of each number that it needs. Then name the numbers, and give the answer as a formula with + - * / ( ), or with > for yes or no. Leave a percentage as a fraction. A change is the later number less the earlier.\n\nLines:\n- net sales | 2021: $ 920 | 2020: $ 800 | 2019: $ 760\n- cost of sales | 2021: 610 | 2020: 575 | 2019: 540\nQuestion: what was the percentage change in net sales from 2019 to 2020?\n{\"working\": \"The line net sales has 2020: 800 and 2019: 760. A percentage change is the change divided by the earlier year.\", \"steps\": [{\"name\": \"sales_2020\", \"formula\": \"800\"}, {\"name\": \"sales_2019\", \"formula\": \"760\"}], \"answer_formula\": \"(sales_2020 - sales_2019) / sales_2019\"}\n\nLines:\n- leases | total: 1450 | under 1 year: 310 | 1-3 years: 520\n- loans | total: 2200 | under 1 year: 150 | 1-3 years: 900\n- total | total: 3650 | under 1 year: 460 | 1-3 years: 1420\nQuestion: what percent of the obligations due in under 1 year is for leases?\n{\"working\": \"The part is in the line leases, under 1 year: 310. The whole is in the line total, under 1 year: 460.\", \"steps\": [{\"name\": \"leases_due\", \"formula\": \"310\"}, {\"name\": \"total_due\", \"formula\": \"460\"}], \"answer_formula\": \"leases_due / total_due\"}\n\nLines:\n- balance at january 1 | 2021: 64 | 2020: 71\n- balance at december 31 | 2021: 58 | 2020: 64\nQuestion: what was the net change in the balance during 2021?\n{\"working\": \"In the column 2021 the balance went from 64 at january 1 to 58 at december 31. No percentage is asked for, so it is a difference.\", \"steps\": [{\"name\": \"closing\", \"formula\": \"58\"}, {\"name\": \"opening\", \"formula\": \"64\"}], \"answer_formula\": \"closing - opening\"}\n\nLines:\n- the group bought back 2.4 million shares in 2021 at an average price of $ 35.50 .\n- rent was $ 12 million , $ 14 million and $ 19 million in 2021 , 2020 and 2019 .\nQuestion: what was the average rent from 2019 to 2021 , in millions?\n{\"working\": \"Rent was 12 in 2021, 14 in 2020 and 19 in 2019. The average is their sum divided by 3.\", \"steps\": [{\"name\": \"rent_2021\", \"formula\": \"12\"}, {\"name\": \"rent_2020\", \"formula\": \"14\"}, {\"name\": \"rent_2019\", \"formula\": \"19\"}], \"answer_formula\": \"(rent_2021 + rent_2020 + rent_2019) / 3\"}\n\nLines:\n").
