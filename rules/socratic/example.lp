% A conclusion is written, but one probe is still unanswered.
% Try: tenet solve example.lp --pack socratic

reason_task(cache, socratic, "Should we cache the price list?").
thought(cache, thesis, host, "Yes: it is read far more often than it changes.").
thought(cache, probe(1), reviewer, "How often does it change?").
thought(cache, reply(1), host, "Once a night.").
thought(cache, probe(2), reviewer, "What does a stale price cost?").
thought(cache, conclusion, host, "Answer: yes, until midnight").

#show socratic_unanswered/2.  #show reason_open/2.  #show reason_answer/2.
