% What a debate reports: the counts, the points admitted and refused, and the evidence that would help.

reason_detail(Run, viewpoints, Side, points, Points) :- debate_count(Run, Side, Points, _).
reason_detail(Run, viewpoints, Side, witnesses, Witnesses) :- debate_count(Run, Side, _, Witnesses).
reason_detail(Run, viewpoints, Side, text, Text) :- debate_count(Run, Side, _, _), thought_text(Run, Side, Text).

reason_detail(Run, pool, S, side, Side) :- side(Run, S, Side).
reason_detail(Run, pool, S, text, Text) :- pooled(Run, S), thought_text(Run, S, Text).

reason_detail(Run, admitted, P, each(witnesses), S) :- debate_admitted(Run, P), debate_witness(Run, P, S).
reason_detail(Run, admitted, P, text, Text) :- debate_admitted(Run, P), thought_text(Run, P, Text).
reason_detail(Run, refused, P, each(reasons), Why) :- debate_refused(Run, P, Why).
reason_detail(Run, refused, P, text, Text) :- refused(Run, P), thought_text(Run, P, Text).

wanting(Run, Side, Margin - (Witnesses - Rival)) :-
    short(Run, _, _, Margin), debate_count(Run, Side, _, Witnesses),
    Rival = #max { N : debate_count(Run, Other, _, N), Other != Side; 0 }.
reason_detail(Run, would_help, Side, more_witnesses, Count) :- wanting(Run, Side, Count).
reason_detail(Run, would_help, Side, text, @text.concat("new statements that support a point for: ", Text)) :-
    wanting(Run, Side, _), thought_text(Run, Side, Text).
reason_detail(Run, would_help, Side, each(unproven), P) :-
    wanting(Run, Side, _), refused(Run, P), point(Run, P, Side), thought_stands(Run, P).
