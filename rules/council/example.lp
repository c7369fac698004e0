% A deliberation written as facts: two seats for shipping, and a skeptic whose objection is answered.
% Try: tenet solve example.lp --pack council

council_today("2026-03-02").
council_question(d1, "Do we ship on Friday?", "2026-03-02").
council_position(d1, yes, "yes").  council_position(d1, no, "no").
council_seat(d1, (analyst; commander; skeptic), 0.5).
council_consulted(d1).
council_given(d1, 1, "All 412 tests pass.").
council_given(d1, 2, "The last two Friday releases were rolled back.").
council_given(d1, 3, "Both rollbacks came from a migration, and this release has none.").

council_stance(d1, (analyst; commander), yes).  council_stance(d1, skeptic, no).
council_claim(d1, analyst, yes, "The release is tested.").
council_cites(d1, analyst, claim, given(d1, 1)).
council_confidence(d1, analyst, 0.8).
council_objection(d1, skeptic, yes, "Friday releases go wrong.").
council_cites(d1, skeptic, objection, given(d1, 2)).
council_answer(d1, analyst, skeptic, "Not for a reason that applies now.").
council_cites(d1, analyst, answer(skeptic), given(d1, 3)).
council_opinion(d1, skeptic, "Nobody is on call at the weekend.").

council_forecast(d1, analyst, yes).  council_probability(d1, analyst, 0.8).
council_forecast(d1, skeptic, no).   council_probability(d1, skeptic, 0.6).
council_horizon(d1, (analyst; skeptic), 30).
council_falsifier(d1, analyst, "The release is rolled back.").
council_falsifier(d1, skeptic, "The release stays up.").
council_closed(d1).

#show council_verdict/2.
#show council_dissent/3.
