% Chain of thought: one call, in which the model works step by step. Nothing checks it.
%
% The caller writes   reason_task(Run, chain_of_thought, Task), and the thought `chain`
% The caller reads    reason_open(Run, chain), reason_answer(Run, Answer)

task(Run, Task) :- reason_uses(Run, chain_of_thought), reason_task(Run, _, Task).

thought_prompt(Run, chain, Prompt, 0) :-
    task(Run, Task),
    &text.concat[Task, "\n\nThink step by step. End with a line that starts with \"Answer:\"."](Prompt).
reason_wants(Run, chain) :- task(Run, _).

reason_answer(Run, Answer) :- task(Run, _), thought_stands(Run, chain), thought_answer(Run, chain, Answer).
reason_undecided(Run, Why) :- task(Run, _), thought_lost(Run, chain, Why).
