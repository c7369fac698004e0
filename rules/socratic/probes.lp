% Socratic questioning: a thesis is probed, each probe is answered, and only then is anything concluded.
%
% The caller writes   reason_task(Run, socratic, Task)
%                   the thoughts `thesis`, probe(N), reply(N) and `conclusion`
% The caller reads    reason_open(Run, Question), socratic_unanswered(Run, probe(N)), reason_answer(Run, Answer)

reason_offers(socratic, questions, 3, 1, 20).
reason_takes(socratic, probes, probe, 20).

task(Run, Task) :- reason_uses(Run, socratic), reason_task(Run, _, Task).

% The judge writes the probes as the list `probing`, unless the caller has some.
host_probes(Run) :- task(Run, _), reason_given(Run, probes, _).
host_probes(Run) :- task(Run, _), thought(Run, probe(_), _, _).
listed(Run, N, Text) :- task(Run, _), thought_text(Run, probing, List), &text.items[List](N, Text).
thought_offered(Run, probe(N), judge, Text) :- listed(Run, N, Text), reason_option(Run, questions, Most), N <= Most.

probe(Run, N) :- task(Run, _), thought_stands(Run, probe(N)).
socratic_unanswered(Run, probe(N)) :- probe(Run, N), not thought_stands(Run, reply(N)).
examined(Run) :- thought_stands(Run, thesis), probe(Run, _), not socratic_unanswered(Run, _).

reason_wants(Run, thesis) :- task(Run, _).
reason_wants(Run, probing) :- task(Run, _), thought_stands(Run, thesis), not host_probes(Run).
reason_wants(Run, reply(N)) :- probe(Run, N), thought_stands(Run, thesis).
reason_wants(Run, conclusion) :- examined(Run).

reason_answer(Run, Answer) :- examined(Run), thought_stands(Run, conclusion), thought_answer(Run, conclusion, Answer).
reason_undecided(Run, @text.concat(Probe, " is unanswered")) :- socratic_unanswered(Run, Probe).
reason_undecided(Run, "no probe has tested the thesis") :- task(Run, _), thought_stands(Run, thesis), not probe(Run, _).
reason_undecided(Run, Why) :- task(Run, _), thought_lost(Run, (thesis; probing; reply(_); conclusion), Why).

thought_link(Run, probe(N), rests_on, probing) :- listed(Run, N, _), not thought(Run, probe(N), _, _).
thought_link(Run, reply(N), (answers; rests_on), probe(N)) :- task(Run, _), thought_text(Run, reply(N), _).

% Prompts.

shown(Run, @text.concat("Task: ", Task, "\n\nA first answer:\n", Text)) :-
    task(Run, Task), thought_text(Run, thesis, Text).

thought_prompt(Run, thesis, @text.concat(Task, "\n\nAnswer briefly, with your main reason."), 0) :- task(Run, Task).
reason_prompt(Run, probing, Prompt, text, judge, 0) :-
    shown(Run, Shown), reason_option(Run, questions, Most),
    &text.concat[Shown, "\n\nAsk up to ", Most, " short questions that test the assumptions of this answer. ",
                 "Write a numbered list, one question a line, and nothing else."](Prompt).
thought_prompt(Run, reply(N), @text.concat(Shown, "\n\nAnswer this question briefly and frankly: ", Probe), 0) :-
    shown(Run, Shown), thought_text(Run, probe(N), Probe).

reason_line(Run, dialogue, N, @text.concat("Q: ", Probe, "\nA: ", Reply)) :-
    task(Run, _), thought_text(Run, probe(N), Probe), thought_text(Run, reply(N), Reply),
    not thought_withdrawn(Run, probe(N), _).
thought_prompt(Run, conclusion, Prompt, 0) :-
    shown(Run, Shown), reason_lines(Run, dialogue, Dialogue),
    &text.concat[Shown, "\n\nIt was questioned:\n", Dialogue,
                 "\n\nIn that light, settle the task. End with a line that starts with \"Answer:\"."](Prompt).

reason_detail(Run, probes, probe(N), question, Text) :- probe(Run, N), thought_text(Run, probe(N), Text).
reason_detail(Run, probes, probe(N), text, Text) :- probe(Run, N), thought_text(Run, reply(N), Text).
