% What an earlier deliberation is worth to a later one. The caller finds similar ones; these rules say how to take them.

#const council_shelf_life = 365.

own_score(D, Score) :- council_leads(D, P), council_staked(D, Seat, P), council_score(D, Seat, Score).

expires(D, Held + council_shelf_life) :- council_verdict(D, _), held(D, Held), not own_score(D, _).
stale(D) :- expires(D, Day), today(Today), Day < Today.

assessed(D, validated) :- council_verdict(D, _), own_score(D, 1), not own_score(D, 0.5).
assessed(D, partly_valid) :- council_verdict(D, _), own_score(D, 0.5).
assessed(D, outdated) :- stale(D).
assessed(D, outdated) :- council_status(D, withdrawn).
assessed(D, disproven) :- council_status(D, disproven).

council_validity(D, Validity) :- assessed(D, Validity).
council_validity(D, unknown) :- council_question(D, _, _), not assessed(D, _).

% Only a verdict that is still believed may be put on the table as evidence. A disproven one comes as a warning.

council_authority(D, P) :- council_verdict(D, P), not stale(D).
council_warning(D, P) :- council_leads(D, P), council_validity(D, disproven).
council_cites_disproven(D, Seat, Part) :-
    council_cites(D, Seat, Part, precedent(Earlier, _)), council_recalled(D, Earlier, _, disproven).

% For the briefing. A blind spot is what was said in a deliberation that went wrong, and not heeded.

council_lesson(D, P) :- council_verdict(D, P), council_validity(D, validated).

sure_and_wrong(D, Seat) :- council_score(D, Seat, 0), council_probability(D, Seat, Probability), Probability >= 0.7.
council_repeated_error(Seat, Times) :- graded(Seat), Times = #count { D : sure_and_wrong(D, Seat) }, Times >= 2.

council_blind_spot(D, Seat, Words) :- council_warning(D, _), council_unknown(D, Seat, Words).
council_blind_spot(D, Seat, Words) :- council_warning(D, P), council_objection(D, Seat, P, Words).
council_blind_spot(D, Seat, Words) :- council_dissent(D, Seat, vindicated), council_opinion(D, Seat, Words).
council_blind_spot(D, Seat, Words) :-
    council_dissent(D, Seat, vindicated), council_stance(D, Seat, P), council_claim(D, Seat, P, Words).
