% The gate has refused a model's first proposal, so a second request is due, with the feedback in it.
% Try: tenet solve example.lp --pack think

think_run(1, "Who takes the night shift?", 2).
think_refused(1, 1, "bo is not trained.").
