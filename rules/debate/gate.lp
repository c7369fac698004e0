% Debate: viewpoints make points, and a point stands only on witnesses from a pool of statements.
%
% The caller writes
%   reason_task(Run, debate, Question)
%   the thoughts pool(N), viewpoint(V), and point(V, K), which is a point for viewpoint(V)
%   debate_side(Run, pool(N), Side)             viewpoint(V) or `neither`; it overrules the judge
%   debate_cites(Run, Point, pool(N))           a point that cites nothing calls every statement on its side
%   thought_check(Run, backing(Point, pool(N)), Source, Supports)
%
% The caller reads
%   reason_open(Run, Question)
%   debate_witness(Run, Point, pool(N))
%   debate_admitted(Run, Point), debate_refused(Run, Point, Why)
%   debate_count(Run, viewpoint(V), Points, Witnesses), debate_lead(Run, viewpoint(V), Lead)
%   reason_answer(Run, Viewpoint), reason_undecided(Run, Why)
%
% The lead is in distinct witnesses, so neither repeating a statement nor rewording a point adds to it.

#relation debate_side(run: id, statement: id, side: id) key(run, statement).

reason_offers(debate, margin, 3, 1, 100).
reason_offers(debate, witnesses, 1, 1, 100).

task(Run, Task) :- reason_uses(Run, debate), reason_task(Run, _, Task).
viewpoint(Run, V) :- task(Run, _), thought_stands(Run, viewpoint(V)).
point(Run, point(V, K), viewpoint(V)) :- task(Run, _), thought_text(Run, point(V, K), _).

% Copies of a statement are one statement: the first.

wording(Run, pool(N), Words) :- task(Run, _), thought_text(Run, pool(N), Text), &text.normal[Text](Words).
copy(Run, S) :- wording(Run, S, Words), wording(Run, Earlier, Words), Earlier < S.
original(Run, S, First) :- wording(Run, S, Words), wording(Run, First, Words), not copy(Run, First).
struck(Run, First, Why) :- original(Run, S, First), thought_lost(Run, S, Why).
pooled(Run, S) :- original(Run, S, S), not struck(Run, S, _).

side(Run, S, Side) :- pooled(Run, S), debate_side(Run, S, Side).
side(Run, S, Side) :-
    pooled(Run, S), reason_reply(Run, side(S), Letter), letter(Letter, Side), not debate_side(Run, S, _).

% The gate. It is the same for the caller's points and for those that a model invents.

calls(Run, P, First) :- debate_cites(Run, P, S), original(Run, S, First).
calls(Run, P, S) :- point(Run, P, Side), side(Run, S, Side), not debate_cites(Run, P, _).
eligible(Run, P, S) :- calls(Run, P, S), point(Run, P, Side), side(Run, S, Side), thought_stands(Run, P).
debate_witness(Run, P, S) :- eligible(Run, P, S), thought_verdict(Run, backing(P, S), yes).

witnessed(Run, P, Count, Needed) :-
    point(Run, P, _), reason_option(Run, witnesses, Needed), Count = #count { S : debate_witness(Run, P, S) }.
debate_admitted(Run, P) :- witnessed(Run, P, Count, Needed), Count >= Needed.

% Whoever makes a point cannot be the one to find it supported.
thought_author(Run, backing(P, S), Author) :- point(Run, P, _), wording(Run, S, _), thought_author(Run, P, Author).
thought_link(Run, S, supports, P) :- debate_cites(Run, P, S).
thought_link(Run, P, rests_on, Side) :- point(Run, P, Side).

% Why a point is refused.

refused(Run, P) :- point(Run, P, _), not debate_admitted(Run, P).
named(Run, P, S) :- refused(Run, P), debate_cites(Run, P, S).
named(Run, P, S) :- refused(Run, P), model_settled((Run, check(backing(P, S)))).
named(Run, P, S) :- refused(Run, P), thought_check(Run, backing(P, S), _, _).

debate_refused(Run, P, Why) :- refused(Run, P), thought_lost(Run, P, Why).
debate_refused(Run, P, Why) :- named(Run, P, S), original(Run, S, First), struck(Run, First, Why).
debate_refused(Run, P, @text.concat(S, " is not in the pool")) :- named(Run, P, S), not original(Run, S, _).
debate_refused(Run, P, @text.concat(S, " is not on its side")) :-
    refused(Run, P), calls(Run, P, S), pooled(Run, S), point(Run, P, Side), not side(Run, S, Side).
debate_refused(Run, P, "no statement in the pool is on its side") :-
    refused(Run, P), point(Run, P, Side), not side(Run, _, Side).
debate_refused(Run, P, @text.concat(S, " was found not to support it")) :-
    refused(Run, P), eligible(Run, P, S), thought_verdict(Run, backing(P, S), no).
debate_refused(Run, P, @text.concat(S, " has not been judged")) :-
    refused(Run, P), eligible(Run, P, S), not thought_verdict(Run, backing(P, S), _).
debate_refused(Run, P, @text.concat("distinct witnesses: ", Count, " of the ", Needed, " needed")) :-
    witnessed(Run, P, Count, Needed), 0 < Count, Count < Needed.

% The verdict waits until all have been heard. A failed call is not silence.

admitted_for(Run, P, Side) :- debate_admitted(Run, P), point(Run, P, Side).
testifies(Run, S, Side) :- admitted_for(Run, P, Side), debate_witness(Run, P, S).
debate_count(Run, viewpoint(V), Points, Witnesses) :-
    viewpoint(Run, V),
    Points = #count { P : admitted_for(Run, P, viewpoint(V)) },
    Witnesses = #count { S : testifies(Run, S, viewpoint(V)) }.
debate_lead(Run, Side, Witnesses - Rival) :-
    debate_count(Run, Side, _, Witnesses), Rival = #max { N : debate_count(Run, Other, _, N), Other != Side; 0 },
    Witnesses >= Rival.

contested(Run) :- viewpoint(Run, V), viewpoint(Run, W), V < W.
unheard(Run, Q, Why) :- asks(Run, Q), reason_failed(Run, Q, Why), not thought_text(Run, Q, _).
heard(Run) :- contested(Run), not reason_open(Run, _), not unheard(Run, _, _).

wins(Run, Side, Lead) :- heard(Run), debate_lead(Run, Side, Lead), reason_option(Run, margin, Margin), Lead >= Margin.
reason_answer(Run, Text) :- wins(Run, Side, _), thought_text(Run, Side, Text).
reason_because(Run, @text.concat(Side, " leads by ", Lead, " in distinct witnesses")) :- wins(Run, Side, Lead).

short(Run, Side, Lead, Margin) :-
    contested(Run), debate_lead(Run, Side, Lead), reason_option(Run, margin, Margin), Lead < Margin.
reason_undecided(Run, @text.concat("the lead is ", Lead, " in distinct witnesses, and ", Margin, " decides")) :-
    short(Run, _, Lead, Margin).
reason_undecided(Run, @text.concat(Q, " failed: ", Why)) :- unheard(Run, Q, Why).
reason_undecided(Run, "a debate needs two viewpoints") :- task(Run, _), not contested(Run), not unheard(Run, _, _).
