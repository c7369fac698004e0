% Two rungs lead to the task. The first is answered, which releases the second.
% Try: tenet solve example.lp --pack least-to-most

reason_task(slide, least_to_most, "A climb takes 4 minutes and a slide 1. How many rides fit in a quarter of an hour?").
thought(slide, rung(1), host, "How long is one ride?").
thought(slide, rung(2), host, "How many minutes are there?").
thought(slide, solved(1), host, "5 minutes.").

#show rung_released/2.  #show reason_open/2.  #show reason_answer/2.
