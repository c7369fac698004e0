% Analogy: the method of a solved case is carried over to the task. The transfer rests on its case.
%
% The caller writes   reason_task(Run, analogical, Task)
%                   the thoughts case(N) and transfer(N); thought_score(Run, transfer(N), Source, Score)
% The caller reads    reason_open(Run, Question), reason_answer(Run, Answer)
%                   thought_fallen(Run, transfer(N), case(N), Why), when a case is withdrawn or retracted

reason_offers(analogical, recall, 1, 1, 20).
reason_takes(analogical, cases, case, 20).

task(Run, Task) :- reason_uses(Run, analogical), reason_task(Run, _, Task).

% A model recalls cases, unless the caller has some.
host_cases(Run) :- task(Run, _), reason_given(Run, cases, _).
host_cases(Run) :- task(Run, _), thought(Run, case(N), _, _), not model_settled((Run, case(N))).
recalled(Run, N) :- task(Run, _), reason_option(Run, recall, Count), N = 1..Count.
reason_wants(Run, case(N)) :- recalled(Run, N), not host_cases(Run).

thought_link(Run, transfer(N), rests_on, case(N)) :- task(Run, _), thought_text(Run, transfer(N), _).

carried(Run, N) :- task(Run, _), thought_stands(Run, transfer(N)).
reason_wants(Run, transfer(N)) :- task(Run, _), thought_stands(Run, case(N)).
reason_wants(Run, score(transfer(N))) :- carried(Run, N).

% The best transfer answers, if it reaches the mid band. Of equals, the first does.
sound(Run, N, Score) :-
    carried(Run, N), thought_value(Run, transfer(N), Score), not thought_band(Run, transfer(N), low).
beaten(Run, N) :- sound(Run, N, Score), sound(Run, _, More), More > Score.
beaten(Run, N) :- sound(Run, N, Score), sound(Run, M, Score), M < N.
best(Run, N) :- sound(Run, N, _), not beaten(Run, N).

reason_answer(Run, Answer) :- best(Run, N), thought_answer(Run, transfer(N), Answer).
reason_because(Run, @text.concat("by analogy with ", case(N))) :- best(Run, N).
reason_undecided(Run, Why) :- task(Run, _), thought_lost(Run, transfer(_), Why), not best(Run, _).
reason_undecided(Run, Why) :-
    task(Run, _), thought_lost(Run, case(N), Why), not thought_text(Run, transfer(N), _), not best(Run, _).
reason_undecided(Run, "no transfer has a score in the mid band or above") :- carried(Run, _), not best(Run, _).

% Prompts.

thought_prompt(Run, case(N), Prompt, N - 1) :-
    task(Run, Task), recalled(Run, N),
    &text.concat["Task: ", Task, "\n\nDo not solve it yet. Recall a different problem with the same structure. ",
                 "State that problem and its solution in a few sentences."](Prompt).

shown(Run, N, @text.concat("Task: ", Task, "\n\nA solved case:\n", Case)) :-
    task(Run, Task), thought_text(Run, case(N), Case).
thought_prompt(Run, transfer(N), Prompt, 0) :-
    shown(Run, N, Shown),
    &text.concat[Shown,
                 "\n\nSay briefly what in the case corresponds to what in the task, and solve the task in the same way. ",
                 "End with a line that starts with \"Answer:\"."](Prompt).
thought_to_score(Run, transfer(N), Prompt) :-
    shown(Run, N, Shown), thought_text(Run, transfer(N), Text),
    &text.concat[Shown, "\n\nA solution by analogy:\n", Text,
                 "\n\nHow good is it? The case must fit the task, and the answer must be right."](Prompt).

reason_detail(Run, cases, case(N), text, Text) :-
    task(Run, _), thought_stands(Run, case(N)), thought_text(Run, case(N), Text).
reason_detail(Run, transfers, transfer(N), text, Answer) :- carried(Run, N), thought_answer(Run, transfer(N), Answer).
reason_detail(Run, transfers, transfer(N), score, Score) :- carried(Run, N), thought_value(Run, transfer(N), Score).
reason_detail(Run, transfers, transfer(N), each(lost), Why) :- task(Run, _), thought_lost(Run, transfer(N), Why).
