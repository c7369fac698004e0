% Two answers that differ in one word: "The bridge is safe" and "The bridge is not safe".
% Try: tenet solve example.lp --pack consensus

consensus_answered(bridge, ada, 4).
consensus_answered(bridge, bob, 5).
consensus_claim(bridge, ada, "bridge", "is safe", yes).
consensus_claim(bridge, bob, "bridge", "is safe", no).
consensus_record(bridge, bob, 0.8).

#show consensus_disputed/3.  #show consensus_chosen/2.  #show consensus_chosen_by/2.  #show consensus_integrity/3.
