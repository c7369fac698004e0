% Two first steps are tried. UCB1 then returns to the better one, and a solution below it wins.
% Try: tenet solve example.lp --pack mcts

reason_task(game, mcts, "Make 24 from 4, 6 and 1.").
reason_setting(game, branching, 2).  reason_setting(game, depth, 2).  reason_setting(game, iterations, 3).

thought(game, node(1), host, "4 + 6 = 10").  thought(game, rollout(1), host, "Answer: 4+6+1").
thought_score(game, rollout(1), judge, 0.1).
thought(game, node(2), host, "4 * 6 = 24").  thought(game, rollout(2), host, "Answer: 4*6").
thought_score(game, rollout(2), judge, 0.6).
thought(game, node(21), host, "Answer: 4*6*1").
thought_score(game, node(21), judge, 1).

#show mcts_picks/3.  #show mcts_visits/4.  #show reason_answer/2.
