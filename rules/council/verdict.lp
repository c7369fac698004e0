% From contributions to a verdict: the position with the most weight, if it is supported, undefeated and lawful.

#defined council_breach/3.
#defined council_holds/1.

% A seat that failed or said nothing is absent. Nothing that it said counts.

council_present(D, Seat) :- council_seat(D, Seat, _), council_stance(D, Seat, _), not council_absent(D, Seat, _).

council_needs(D, N) :- council_quorum(D, N).
council_needs(D, Seats / 2 + 1) :-
    council_closed(D), not council_quorum(D, _), Seats = #count { Seat : council_seat(D, Seat, _) }.
quorate(D) :- council_closed(D), council_needs(D, N), #count { Seat : council_present(D, Seat) } >= N.

% Evidence. For each predicate whose beliefs are cited, the caller adds a rule such as
%   council_holds(sales(A, B)) :- council_cited(sales(A, B)), sales(A, B).

council_cited(Atom) :- council_cites(_, _, _, belief(Atom)).
council_cited(Atom) :- council_exhibit(_, _, belief(Atom), _).

council_exists(given(D, N)) :- council_given(D, N, _).
council_exists(belief(Atom)) :- council_holds(Atom).

% A precedent is gone for all who cite it once it is refuted, or once all that its own claims cited is gone.

unrefuted(D, P) :- council_leads(D, P), not council_refuted(D, P).
leans_on(D, Evidence) :- council_leads(D, P), council_asserts(D, Seat, P), council_cites(D, Seat, claim, Evidence).
council_rests_on(D, Evidence) :- leans_on(D, Evidence), council_exists(Evidence).

council_exists(precedent(D, P)) :- unrefuted(D, P), council_rests_on(D, _).
council_exists(precedent(D, P)) :- unrefuted(D, P), council_waiver(D, evidence, _, _).
council_exists(precedent(D, P)) :- unrefuted(D, P), not leans_on(D, _).

council_evidenced(D, Seat, Part) :- council_cites(D, Seat, Part, Evidence), council_exists(Evidence).

% The vote. Abstentions are weighed like a position, and a tie has no leader.

vote(D, Seat, P, Weight) :- council_present(D, Seat), council_stance(D, Seat, P), council_seat(D, Seat, Weight).
council_tally(D, P, Sum) :- vote(D, _, P, _), Sum = #sum { Weight, Seat : vote(D, Seat, P, Weight) }.
matched(D, P) :- council_tally(D, P, Sum), council_tally(D, Other, More), Other != P, More >= Sum.
council_leads(D, P) :- quorate(D), council_position(D, P, _), council_tally(D, P, _), not matched(D, P).

council_dissents(D, Seat, Other) :-
    council_leads(D, P), vote(D, Seat, Other, _), council_position(D, Other, _), Other != P.

% An objection with evidence defeats a position, unless it is answered with evidence or its author comes round.

council_asserts(D, Seat, P) :- council_claim(D, Seat, P, _), council_present(D, Seat).

answered(D, Objector) :-
    council_answer(D, Seat, Objector, _), council_present(D, Seat), council_evidenced(D, Seat, answer(Objector)).
council_defeats(D, Seat, P) :-
    council_objection(D, Seat, P, _), council_present(D, Seat), council_evidenced(D, Seat, objection),
    not council_stance(D, Seat, P), not answered(D, Seat).

council_prevails(D, P) :- council_leads(D, P), council_asserts(D, _, P), not council_defeats(D, _, P).

% The constitution has the last word, unless a waiver is on record.

council_rejected(D, Article) :- council_breach(D, Article, _), not council_waiver(D, Article, _, _).

carried(D, P) :- council_prevails(D, P), not council_rejected(D, _), not council_refuted(D, P).

% A verdict that rests on precedent alone lasts only as long as one of those verdicts does.

first_hand(D) :- council_rests_on(D, (given(_, _); belief(_))).
second_hand(D) :-
    leans_on(D, precedent(Earlier, P)), unrefuted(Earlier, P), not first_hand(D), not council_waiver(D, evidence, _, _).

council_verdict(D, P) :- carried(D, P), not second_hand(D).
council_verdict(D, P) :- carried(D, P), council_rests_on(D, precedent(Earlier, Q)), council_verdict(Earlier, Q).

% Where each deliberation stands, and if it is undecided, why.

lost_an_exhibit(D) :- leans_on(D, Evidence), council_exhibit(D, _, Evidence, _), not council_exists(Evidence).
lost_an_exhibit(D) :- second_hand(D), not council_rests_on(D, _).
undermined(D) :- council_prevails(D, _), lost_an_exhibit(D), not council_rests_on(D, _), not council_verdict(D, _).
undermined(D) :- carried(D, _), not council_verdict(D, _).
disproven(D) :- council_leads(D, P), council_refuted(D, P).

council_status(D, sitting) :- council_question(D, _, _), not council_closed(D).
council_status(D, believed) :- council_verdict(D, _).
council_status(D, disproven) :- disproven(D).
council_status(D, withdrawn) :- undermined(D), not disproven(D).
council_status(D, rejected) :- council_prevails(D, _), council_rejected(D, _), not undermined(D), not disproven(D).
council_status(D, undecided) :- council_closed(D), not council_prevails(D, _), not disproven(D).

council_undecided(D, no_quorum) :- council_closed(D), not quorate(D).
council_undecided(D, no_leader) :- quorate(D), not council_leads(D, _).
council_undecided(D, unsupported) :- council_leads(D, P), not council_asserts(D, _, P).
council_undecided(D, defeated) :- council_leads(D, P), council_defeats(D, _, P).

% One seat's claim shares the fate of its position, if it has evidence of its own.

refuted_claim(D, Seat) :- council_asserts(D, Seat, P), council_refuted(D, P).
live_claim(D, Seat, P) :- council_asserts(D, Seat, P), council_evidenced(D, Seat, claim), not refuted_claim(D, Seat).

council_standing(D, Seat, disproven) :- refuted_claim(D, Seat).
council_standing(D, Seat, unsupported) :-
    council_claim(D, Seat, _, _), not live_claim(D, Seat, _), not refuted_claim(D, Seat).
council_standing(D, Seat, Status) :- live_claim(D, Seat, P), council_leads(D, P), council_status(D, Status).
council_standing(D, Seat, Status) :- live_claim(D, Seat, _), not council_leads(D, _), council_status(D, Status).
council_standing(D, Seat, minority) :- live_claim(D, Seat, P), council_leads(D, Other), Other != P.
