% The caller labels the task, and then writes the facts of the strategy that is chosen.
% Try: tenet solve example.lp --pack meta-router

reason_task(capital, meta_router, "What is the capital of Peru?").
router_label(capital, simple).
thought(capital, chain, host, "Answer: Lima").

#show router_choice/3.  #show reason_answer/2.
