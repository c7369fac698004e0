% Two answers that share no word. The judge's trial is due first.
% Try: tenet solve example.lp --pack consensus-claims

consensus_question(q, "May I swim here?", yes_no).
consensus_judge(q, judge).
consensus_text(q, ada, "Go ahead.").        consensus_answered(q, ada, 2).
consensus_text(q, bob, "Better stay out."). consensus_answered(q, bob, 3).

#show consensus_integrity/3.  #show model_due/5.
