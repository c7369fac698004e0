% The router: classify the task, then hand the run to the strategy for that kind.
%
% The caller writes   reason_task(Run, meta_router, Task)
%                   router_label(Run, Label), which overrules the model's; then the facts of the chosen strategy
% The caller reads    reason_open(Run, label), router_choice(Run, Label, Strategy), and the gates of that strategy
%
% A label without a route starts nothing: there is no fallback.

#relation router_label(run: id, label: id) key(run).

router_route(simple, chain_of_thought).
router_route(calculation, self_consistency).
router_route(stepwise, least_to_most).
router_route(writing, refinement).
router_route(puzzle, tree_of_thoughts).
router_route(dispute, debate).
reason_delegates(meta_router, Strategy) :- router_route(_, Strategy).

task(Run, Task) :- reason_task(Run, meta_router, Task).

reason_prompt(Run, label, Prompt, one_of((simple, calculation, stepwise, writing, puzzle, dispute)), router, 0) :-
    task(Run, Task),
    &text.concat["Task: ", Task, "\n\nWhat kind of task is this?\n",
                 "simple: a fact or a short explanation\ncalculation: it has one numeric answer\n",
                 "stepwise: a chain of questions, each of which needs the one before\n",
                 "writing: a text to compose or improve\n",
                 "puzzle: several approaches must be tried\ndispute: a decision or a claim with opposing sides"](Prompt).
reason_wants(Run, label) :- task(Run, _), not router_label(Run, _).

% Every prompt of the run depends on the label, so this reads model_reply, which depends on no prompt.
label(Run, Label) :- task(Run, _), router_label(Run, Label).
label(Run, Label) :- task(Run, _), model_reply((Run, label), Label), not router_label(Run, _).

router_choice(Run, Label, Strategy) :- label(Run, Label), router_route(Label, Strategy).
reason_hands_over(Run, Strategy) :- router_choice(Run, _, Strategy).

reason_undecided(Run, @text.concat("the label ", Label, " has no route")) :-
    label(Run, Label), not router_route(Label, _).
reason_undecided(Run, @text.concat("the task got no label: ", Why)) :-
    task(Run, _), reason_failed(Run, label, Why), not label(Run, _).

reason_detail(Run, route, Label, strategy, @text.replace(@text.of(Strategy), "_", "-")) :-
    router_choice(Run, Label, Strategy).
