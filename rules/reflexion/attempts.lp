% Reflexion: an external check says yes or no to each attempt. A no leads to a lesson, which all later attempts see.
%
% The caller writes   reason_task(Run, reflexion, Task)
%                   the thoughts attempt(N) and lesson(N); thought_check(Run, attempt(N), Source, Passed)
% The caller reads    reason_open(Run, Question), reason_answer(Run, Answer)

reason_offers(reflexion, attempts, 3, 1, 20).

task(Run, Task) :- reason_uses(Run, reflexion), reason_task(Run, _, Task).
allowed(Run, N) :- task(Run, _), reason_option(Run, attempts, Most), N = 1..Most.

% An attempt that nobody has judged opens nothing: no lesson, no further attempt and no answer.

reached(Run, 1) :- task(Run, _).
reached(Run, N + 1) :- rejected(Run, N), reason_settled(Run, lesson(N)), allowed(Run, N + 1).
reached(Run, N + 1) :- void(Run, N), allowed(Run, N + 1).
made(Run, N) :- reached(Run, N), thought_stands(Run, attempt(N)).
void(Run, N) :- reached(Run, N), thought_lost(Run, attempt(N), _), reason_settled(Run, attempt(N)).
rejected(Run, N) :- made(Run, N), thought_verdict(Run, attempt(N), no).
accepted(Run, N) :- made(Run, N), thought_verdict(Run, attempt(N), yes).

reason_wants(Run, attempt(N)) :- reached(Run, N).
reason_wants(Run, check(attempt(N))) :- made(Run, N).
reason_wants(Run, lesson(N)) :- rejected(Run, N), allowed(Run, N + 1).

reason_answer(Run, Answer) :- accepted(Run, N), thought_answer(Run, attempt(N), Answer).
reason_because(Run, @text.concat("attempt ", N, " passed its check")) :- accepted(Run, N).
reason_undecided(Run, @text.concat("attempt ", N, " was the last, and none has passed its check")) :-
    reached(Run, N), not allowed(Run, N + 1), #count { 1 : rejected(Run, N); 1 : void(Run, N) } = 1.
reason_undecided(Run, @text.concat("the judge gave attempt ", N, " no verdict: ", Why)) :-
    made(Run, N), reason_failed(Run, check(attempt(N)), Why), not thought_verdict(Run, attempt(N), _).

% Prompts.

memory(Run, 1, Task) :- task(Run, Task).
memory(Run, N + 1, @text.concat(Before, "\n\nA lesson from a failed attempt: ", Lesson)) :-
    memory(Run, N, Before), allowed(Run, N + 1), thought_text(Run, lesson(N), Lesson).
memory(Run, N + 1, Before) :- memory(Run, N, Before), allowed(Run, N + 1), not thought_text(Run, lesson(N), _).
thought_prompt(Run, attempt(N), Prompt, N - 1) :-
    memory(Run, N, Memory),
    &text.concat[Memory, "\n\nThink step by step. End with a line that starts with \"Answer:\"."](Prompt).

shown(Run, N, @text.concat("Task: ", Task, "\n\nAttempt:\n", Text)) :-
    task(Run, Task), thought_text(Run, attempt(N), Text).
thought_to_check(Run, attempt(N), @text.concat(Shown, "\n\nDoes the attempt solve the task correctly?")) :-
    shown(Run, N, Shown).
thought_prompt(Run, lesson(N), Prompt, 0) :-
    shown(Run, N, Shown),
    &text.concat[Shown,
                 "\n\nThis attempt failed its check. In two sentences, say what went wrong ",
                 "and what to do instead."](Prompt).

thought_link(Run, lesson(N), attacks, attempt(N)) :- task(Run, _), thought_text(Run, lesson(N), _).

reason_detail(Run, attempts, attempt(N), text, Answer) :- made(Run, N), thought_answer(Run, attempt(N), Answer).
reason_detail(Run, attempts, attempt(N), passed, Verdict) :- made(Run, N), thought_verdict(Run, attempt(N), Verdict).
reason_detail(Run, attempts, attempt(N), lost, Why) :- reached(Run, N), thought_lost(Run, attempt(N), Why).
reason_detail(Run, lessons, lesson(N), text, Text) :- rejected(Run, N), thought_text(Run, lesson(N), Text).
