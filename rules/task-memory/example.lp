% Two finished steps, of which the first rests on a port. Tell another port, and both reopen.
% Try: tenet solve example.lp --pack task-memory

#relation port(number: int) key().
port(5432).

task_matches(port(A), port(A)) :- task_watched(port(A)), port(A).

task_step(configure, "Write the configuration", 1).
task_rests_on(configure, port(5432), present).
task_finished(configure, 1, "").
task_saw(configure, port(5432), port(5432)).

task_step(deploy, "Deploy", 2).
task_after(deploy, configure).
task_finished(deploy, 2, "").
task_used(deploy, configure, 1).
