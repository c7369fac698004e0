% Three first steps, of which the beam keeps two, and a solution below each of those.
% Try: tenet solve example.lp --pack tree-of-thoughts

reason_task(game, tree_of_thoughts, "Make 24 from 4, 6 and 1.").
reason_setting(game, depth, 2).

thought(game, node(1), host, "4 * 6 = 24").        thought_score(game, node(1), judge, 0.9).
thought(game, node(2), host, "6 * 1 = 6").         thought_score(game, node(2), judge, 0.7).
thought(game, node(3), host, "4 / 1 = 4").         thought_score(game, node(3), judge, 0.6).
thought(game, node(11), host, "Answer: 4*6*1").    thought_score(game, node(11), judge, 1).
thought(game, node(21), host, "Answer: 6*1*4").    thought_score(game, node(21), judge, 0.8).

#show beam_keeps/2.  #show reason_answer/2.
