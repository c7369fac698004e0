% A bench of two, at the start of its sitting. `engine.packs.requests.serve` would take it from here.
% Try: tenet solve example.lp --pack council-sitting

sitting_brief("Exhibits:\n- e1: All 412 tests pass.\n\nQuestion: Do we ship on Friday?").
sitting_exhibit(e1, given(d1, 1)).
sitting_exhibits((e1, none)).
sitting_seat(1, analyst, "You read the evidence.").
sitting_seat(2, skeptic, "You look for where it breaks.").
sitting_owes(analyst, (claim; forecast; action)).
sitting_owes(skeptic, (objection; unknown)).

#show model_due/5.
