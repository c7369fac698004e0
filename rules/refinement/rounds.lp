% Refinement: a judge reviews and scores each draft, and the next draft answers that review.
%
% The caller writes   reason_task(Run, refinement, Task)
%                   the thoughts draft(N) and, if it likes, review(N); thought_score(Run, draft(N), Source, Score)
% The caller reads    reason_open(Run, Question), reason_answer(Run, Draft)

reason_offers(refinement, rounds, 3, 1, 20).
reason_takes(refinement, draft, draft, 1).

task(Run, Task) :- reason_uses(Run, refinement), reason_task(Run, _, Task).
round(Run, N) :- task(Run, _), reason_option(Run, rounds, Rounds), N = 1..Rounds.

% A round opens when the draft before it has fallen short, and the first draft in the high band is accepted.

reached(Run, 1) :- task(Run, _).
reached(Run, N + 1) :- fell_short(Run, N), round(Run, N + 1).
drafted(Run, N) :- reached(Run, N), thought_stands(Run, draft(N)).
fell_short(Run, N) :- drafted(Run, N), thought_band(Run, draft(N), (mid; low)).
fell_short(Run, N) :- reached(Run, N), thought_lost(Run, draft(N), _), reason_settled(Run, draft(N)).

reason_wants(Run, draft(N)) :- reached(Run, N).
unscored(Run, N) :- drafted(Run, N), not reason_settled(Run, score(draft(N))).
reason_wants(Run, review(N)) :- unscored(Run, N), reason_option(Run, ask_judge, 1).
reason_wants(Run, score(draft(N))) :- unscored(Run, N), reason_settled(Run, review(N)).
reason_wants(Run, score(draft(N))) :- unscored(Run, N), reason_option(Run, ask_judge, 0).

accepted(Run, N) :- drafted(Run, N), thought_band(Run, draft(N), high).
reason_answer(Run, Text) :- accepted(Run, N), thought_text(Run, draft(N), Text).
reason_because(Run, @text.concat("draft ", N, " is in the high band")) :- accepted(Run, N).
reason_undecided(Run, @text.concat("no draft reached the high band by round ", N, ", the last")) :-
    fell_short(Run, N), not round(Run, N + 1).
reason_undecided(Run, @text.concat("the judge gave draft ", N, " no score: ", Why)) :-
    drafted(Run, N), reason_failed(Run, score(draft(N)), Why), not thought_value(Run, draft(N), _).

% Prompts. A round whose draft is missing passes its prompt on.

shown(Run, N, @text.concat("Task: ", Task, "\n\nDraft:\n", Text)) :- task(Run, Task), thought_text(Run, draft(N), Text).
reviewed(Run, N, @text.concat(Shown, "\n\nReview:\n", Text)) :-
    shown(Run, N, Shown), thought_text(Run, review(N), Text).
reviewed(Run, N, Shown) :- shown(Run, N, Shown), not thought_text(Run, review(N), _).

brief(Run, 1, Task) :- task(Run, Task).
brief(Run, N + 1, @text.concat(Text, "\n\nWrite a better answer to the task. Reply with that answer alone.")) :-
    reviewed(Run, N, Text), round(Run, N + 1).
brief(Run, N + 1, Text) :- brief(Run, N, Text), round(Run, N + 1), not thought_text(Run, draft(N), _).

thought_prompt(Run, draft(N), Prompt, N - 1) :- brief(Run, N, Prompt).
reason_prompt(Run, review(N), Prompt, text, judge, 0) :-
    shown(Run, N, Shown),
    &text.concat[Shown,
                 "\n\nReview the draft in a few sentences. Say what is wrong or missing, if anything is."](Prompt).
thought_to_score(Run, draft(N), @text.concat(Text, "\n\nHow well does the draft do the task?")) :-
    reviewed(Run, N, Text).

thought_link(Run, draft(N), refines, draft(N - 1)) :- shown(Run, N, _), shown(Run, N - 1, _).
thought_link(Run, review(N), rests_on, draft(N)) :- task(Run, _), thought_text(Run, review(N), _).

reason_detail(Run, drafts, draft(N), text, Text) :- drafted(Run, N), thought_text(Run, draft(N), Text).
reason_detail(Run, drafts, draft(N), score, Score) :- drafted(Run, N), thought_value(Run, draft(N), Score).
reason_detail(Run, drafts, draft(N), lost, Why) :- reached(Run, N), thought_lost(Run, draft(N), Why).
