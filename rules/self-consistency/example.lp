% The caller writes three paths and a bare vote. The fifth path is never needed.
% Try: tenet solve example.lp --pack self-consistency

reason_task(pens, self_consistency, "Three boxes hold 14 pens each. How many pens are there?").
thought(pens, path(1), host, "3 * 14 = 42.\nAnswer: 42").
thought(pens, path(2), host, "14 + 14 + 14, so the answer is 42.0").
thought(pens, path(3), host, "There are many pens, I am sure.").
vote_cast(pens, path(4), 42).

#show vote_tally/3.  #show reason_answer/2.  #show reason_open/2.
