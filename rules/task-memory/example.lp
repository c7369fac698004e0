% Two finished steps, of which the first rests on a port. Tell another port, and both reopen.
% Try: tenet solve example.lp --pack task-memory

#relation port(number: int) key().
port(5432).

agenda_matches(port(A), port(A)) :- agenda_watched(port(A)), port(A).

agenda_step(configure, "Write the configuration", 1).
agenda_rests_on(configure, port(5432), present).
agenda_finished(configure, 1, "").
agenda_saw(configure, port(5432), port(5432)).

agenda_step(deploy, "Deploy", 2).
agenda_after(deploy, configure).
agenda_finished(deploy, 2, "").
agenda_used(deploy, configure, 1).
