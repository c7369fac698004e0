% The caller gives the plan and reports one piece. The engine does the arithmetic.
% Try: tenet solve example.lp --pack decomposition

reason_task(pens, decomposition, "Three boxes hold a dozen pens each. How many pens are there?").
thought(pens, plan(1), host, "boxes() number: How many boxes are there?").
thought(pens, plan(2), host, "total = boxes * 12").
piece_reported(part(part(run(pens), answer), boxes), "How many boxes are there?", number(3)).

#show piece_ready/2.  #show reason_answer/2.
