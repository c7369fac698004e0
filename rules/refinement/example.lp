% The first draft falls short, and the second waits for its score.
% Try: tenet solve example.lp --pack refinement

reason_task(note, refinement, "Tell the tenants that the lift is out of order.").
thought(note, draft(1), writer, "Lift broken.").
thought(note, review(1), judge, "It does not say for how long.").
thought_score(note, draft(1), judge, 0.5).
thought(note, draft(2), writer, "The lift is out of order until Friday.").
thought(note, review(2), judge, "Clear and complete.").

#show reason_open/2.  #show thought_band/3.  #show reason_answer/2.
