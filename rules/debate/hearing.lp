% What a debate asks, and when. A model brainstorms the pool, the viewpoints and the points that the caller has not given.

reason_offers(debate, statements, 8, 1, 100).
reason_offers(debate, sides, 2, 2, 6).
reason_offers(debate, points, 3, 1, 20).
reason_takes(debate, pool, pool, 100).
reason_takes(debate, viewpoints, viewpoint, 6).

given(Run, Input) :- task(Run, _), reason_given(Run, Input, _).
given(Run, pool) :- task(Run, _), thought(Run, pool(_), _, _).
given(Run, viewpoints) :- task(Run, _), thought(Run, viewpoint(_), _, _).

asks(Run, viewpoints) :- task(Run, _), not given(Run, viewpoints).
asks(Run, pool) :- contested(Run), not given(Run, pool).
asks(Run, speech(V)) :-
    contested(Run), viewpoint(Run, V), reason_lines(Run, pool, _), not thought(Run, point(V, _), _, _).
asks(Run, side(S)) :- contested(Run), pooled(Run, S), not debate_side(Run, S, _).
asks(Run, check(backing(P, S))) :- eligible(Run, P, S), not thought_verdict(Run, backing(P, S), _).
reason_wants(Run, Q) :- asks(Run, Q).

item(Run, List, N, Text) :- task(Run, _), list(List), thought_text(Run, List, Whole), &text.items[Whole](N, Text).
list(pool; viewpoints; speech(1..6)).
made(Run, pool(N), pool, Text) :- item(Run, pool, N, Text), reason_option(Run, statements, Most), N <= Most.
made(Run, viewpoint(V), viewpoints, Text) :- item(Run, viewpoints, V, Text), reason_option(Run, sides, Most), V <= Most.
made(Run, point(V, K), speech(V), Text) :- item(Run, speech(V), K, Text), reason_option(Run, points, Most), K <= Most.
thought_offered(Run, T, default, Text) :- made(Run, T, _, Text).
thought_link(Run, T, rests_on, List) :- made(Run, T, List, _), not thought(Run, T, _, _).

% What has been said stays said when the pool changes: only the gate then moves.
reason_keeps(Run, List) :- task(Run, _), list(List).

% Prompts.

letter(a, viewpoint(1); b, viewpoint(2); c, viewpoint(3); d, viewpoint(4); e, viewpoint(5); f, viewpoint(6)).
letter(neither, neither).
choices(2, (a, b, neither); 3, (a, b, c, neither); 4, (a, b, c, d, neither); 5, (a, b, c, d, e, neither)).
choices(6, (a, b, c, d, e, f, neither)).

reason_line(Run, viewpoints, V, @text.concat(Letter, ": ", Text)) :-
    task(Run, _), thought_text(Run, viewpoint(V), Text), letter(Letter, viewpoint(V)).
reason_line(Run, pool, N, @text.concat("- ", Text)) :-
    task(Run, _), thought_text(Run, pool(N), Text), not thought_withdrawn(Run, pool(N), _).
framed(Run, @text.concat("Question: ", Task, "\n\nViewpoints:\n", Lines)) :-
    task(Run, Task), reason_lines(Run, viewpoints, Lines).
options(Run, Options) :- framed(Run, _), Last = #max { V : reason_line(Run, viewpoints, V, _) }, choices(Last, Options).

thought_prompt(Run, viewpoints, Prompt, 0) :-
    task(Run, Task), reason_option(Run, sides, Count),
    &text.concat["Question: ", Task, "\n\nGive ", Count, " opposing answers to it, each in a few words. ",
                 "Write a numbered list, one answer a line, and nothing else."](Prompt).
thought_prompt(Run, pool, Prompt, 0) :-
    framed(Run, Frame), reason_option(Run, statements, Most),
    &text.concat[Frame, "\n\nList up to ", Most, " short factual statements that bear on the question, whichever way ",
                 "they point. Write a numbered list, one statement a line, and nothing else."](Prompt).
thought_prompt(Run, speech(V), Prompt, 0) :-
    task(Run, Task), thought_text(Run, viewpoint(V), View), reason_lines(Run, pool, Pool),
    reason_option(Run, points, Most),
    &text.concat["Question: ", Task, "\n\nEvidence:\n", Pool, "\n\nYou argue for this viewpoint: ", View](Brief),
    &text.concat[Brief, "\nMake up to ", Most, " points for it that between them use all the evidence in its favour. ",
                 "Write a numbered list, one sentence a line, and nothing else."](Prompt).

reason_prompt(Run, side(S), Prompt, one_of(Options), judge, 0) :-
    framed(Run, Frame), options(Run, Options), wording(Run, S, _), thought_text(Run, S, Text),
    &text.concat[Frame, "\n\nStatement: ", Text, "\n\nWhich viewpoint does the statement favour?"](Prompt).
thought_to_check(Run, backing(P, S), Prompt) :-
    task(Run, Task), point(Run, P, _), wording(Run, S, _), thought_text(Run, P, Point), thought_text(Run, S, Statement),
    &text.concat["Question: ", Task, "\n\nPoint: ", Point, "\n\nStatement: ", Statement,
                 "\n\nTaken as true, is the statement direct evidence for the point?"](Prompt).
