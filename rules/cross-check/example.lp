% The caller has written the prose and the formulas, and they disagree. A second set of formulas is due.
% Try: tenet solve example.lp --pack cross-check

reason_task(pens, cross_check, "Three boxes hold 14 pens each, and 2 pens are lost. How many pens are left?").
thought(pens, prose(1), host, "3 * 14 = 42, and 42 - 2 = 40.\nAnswer: 40").
thought(pens, formulas(1), host, "pens = 3 * 14\nleft = pens + 2").

#show reason_open/2.  #show cross_check_best/3.  #show reason_answer/2.
