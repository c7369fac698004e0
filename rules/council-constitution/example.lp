% A verdict that meets every article. Take a line away, and one of them rejects it.
% Try: tenet solve example.lp --pack council-constitution

council_question(d1, "Do we renew the lease?", "2026-03-02").
council_position(d1, yes, "yes").  council_position(d1, no, "no").
council_seat(d1, (analyst; commander; skeptic), 0.5).
council_stance(d1, (analyst; commander), yes).  council_stance(d1, skeptic, no).
council_claim(d1, analyst, yes, "It is cheap.").
council_forecast(d1, analyst, yes).
council_closed(d1).

council_given(d1, 1, "The rent is a fifth below the market.").
council_cites(d1, analyst, claim, given(d1, 1)).
council_probability(d1, analyst, 0.8).
council_horizon(d1, analyst, 180).
council_falsifier(d1, analyst, "Rents fall.").
council_confidence(d1, analyst, 0.8).
council_consulted(d1).
council_opinion(d1, skeptic, "We will outgrow it.").

#show council_verdict/2.
#show council_breach/3.
