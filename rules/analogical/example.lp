% Two cases, and a transfer from each. A judge finds only the first sound.
% Try: tenet solve example.lp --pack analogical

reason_task(ray, analogical, "How can rays destroy a tumour, and spare the tissue around it?").
thought(ray, case(1), archive, "A fort fell to small groups that came by many roads at once.").
thought(ray, transfer(1), host, "The roads are directions.\nAnswer: weak rays from many sides").
thought_score(ray, transfer(1), judge, 0.9).
thought(ray, case(2), archive, "A wall fell to one heavy ram.").
thought(ray, transfer(2), host, "Answer: one strong ray").
thought_score(ray, transfer(2), judge, 0.2).

#show thought_band/3.  #show reason_answer/2.
