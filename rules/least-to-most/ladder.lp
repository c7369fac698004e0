% Least to most: a ladder of questions, from the easiest up to the task. Each rung is released by the one before it.
%
% The caller writes   reason_task(Run, least_to_most, Task)
%                   the thoughts rung(1), rung(2), ..., which are the easier questions
%                   the thoughts solved(N), their answers. The one after the last rung answers the task itself
% The caller reads    rung_released(Run, N), reason_open(Run, Question), reason_answer(Run, Answer)
%
% An answer to a rung whose predecessor has none is refused. To take one back, withdraw it: those above it fall too.

reason_offers(least_to_most, height, 4, 1, 20).
reason_takes(least_to_most, rungs, rung, 20).

task(Run, Task) :- reason_uses(Run, least_to_most), reason_task(Run, _, Task).

% A model writes the rungs as the list `ladder`, unless the caller has some.
listed(Run, N, Text) :- task(Run, _), thought_text(Run, ladder, List), &text.items[List](N, Text).
thought_offered(Run, rung(N), default, Text) :- listed(Run, N, Text), reason_option(Run, height, Most), N <= Most.
reason_wants(Run, ladder) :- task(Run, _), not thought(Run, rung(_), _, _).

question(Run, N, Text) :- task(Run, _), thought_text(Run, rung(N), Text).
top(Run, Last + 1) :- question(Run, _, _), Last = #max { N : question(Run, N, _) }.

posed(Run, N) :- task(Run, _), thought_stands(Run, rung(N)).
posed(Run, N) :- top(Run, N).
rung_released(Run, 1) :- posed(Run, 1).
rung_released(Run, N + 1) :- rung_released(Run, N), thought_stands(Run, solved(N)), posed(Run, N + 1).
reason_wants(Run, solved(N)) :- rung_released(Run, N).

:- task(Run, _), thought(Run, solved(N), _, _), N > 1, not thought_text(Run, solved(N - 1), _).

reason_answer(Run, Answer) :-
    top(Run, N), rung_released(Run, N), thought_stands(Run, solved(N)), thought_answer(Run, solved(N), Answer).
reason_undecided(Run, Why) :- rung_released(Run, N), thought_lost(Run, solved(N), Why).
reason_undecided(Run, Why) :- task(Run, _), thought_lost(Run, ladder, Why).
reason_undecided(Run, @text.concat("the ladder has no rung ", N)) :-
    top(Run, Top), N = 1..Top, not posed(Run, N).
reason_undecided(Run, "the ladder has no rung") :- task(Run, _), thought_stands(Run, ladder), not top(Run, _).

thought_link(Run, rung(N), rests_on, ladder) :- listed(Run, N, _), not thought(Run, rung(N), _, _).
thought_link(Run, solved(N), answers, rung(N)) :- question(Run, N, _), thought_text(Run, solved(N), _).
thought_link(Run, solved(N), rests_on, solved(N - 1)) :- task(Run, _), thought_text(Run, solved(N), _), N > 1.

% Prompts. Each rung sees the questions and answers below it.

thought_prompt(Run, ladder, Prompt, 0) :-
    task(Run, Task), reason_option(Run, height, Most),
    &text.concat["Task: ", Task, "\n\nDo not solve it yet. List up to ", Most, " simpler questions that lead to it, ",
                 "the easiest first. Write a numbered list, one question a line, and nothing else."](Prompt).

below(Run, 1, @text.concat("Task: ", Task)) :- task(Run, Task).
below(Run, N + 1, @text.concat(Before, "\n\nQ: ", Question, "\nA: ", Answer)) :-
    below(Run, N, Before), question(Run, N, Question), thought_text(Run, solved(N), Answer).
thought_prompt(Run, solved(N), @text.concat(Below, "\n\nAnswer only this question, briefly: ", Question), 0) :-
    below(Run, N, Below), question(Run, N, Question).
thought_prompt(Run, solved(N), Prompt, 0) :-
    top(Run, N), below(Run, N, Below), task(Run, Task),
    &text.concat[Below, "\n\nWith those answers, solve the task itself: ", Task,
                 "\nThink step by step, and ask no further question. End with a line that starts with \"Answer:\"."](Prompt).

reason_detail(Run, rungs, rung(N), question, Text) :- question(Run, N, Text).
reason_detail(Run, rungs, rung(N), text, Text) :-
    question(Run, N, _), thought_stands(Run, solved(N)), thought_text(Run, solved(N), Text).
