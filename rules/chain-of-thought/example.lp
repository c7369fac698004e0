% The caller does the thinking. Try: tenet solve example.lp --pack chain-of-thought

reason_task(pens, chain_of_thought, "Three boxes hold 14 pens each. How many pens are there?").
thought(pens, chain, host, "3 * 14 = 42.\nAnswer: 42").

#show reason_answer/2.  #show reason_open/2.
