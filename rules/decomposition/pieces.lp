% Decomposition: the planner, for any task. A run is the piece run(Run), with two parts: `task`, which is the task's
% text, and `answer`, which is a plan. ../planner/planner.lp describes plans, and its gates can all be read.
%
% The caller writes   reason_task(Run, decomposition, Task)
%                   the thoughts plan(1), plan(2), ..., which are the lines of a plan; else a model writes one
%                   piece_reported(Piece, Prompt, Outcome), for a piece that is ready
% The caller reads    piece_ready(Piece, Prompt), product(Piece, Value), reason_answer(Run, Answer)

reason_offers(decomposition, attempts, 2, 1, 10).
reason_takes(decomposition, plan, plan, 100).

task(Run, Task) :- reason_uses(Run, decomposition), reason_task(Run, _, Task).

plan_piece(main, run(Run), parts, "Do the task.", 0) :- task(Run, _).
plan_piece(run(Run), task, host, "State the task.", 0) :- task(Run, _).
piece_reported(part(run(Run), task), "State the task.", text(Task)) :- task(Run, Task).
plan_need(run(Run), answer, 1, task) :- task(Run, _).
plan_result(run(Run), answer) :- task(Run, _).

reason_line(Run, plan, N, Line) :- task(Run, _), thought(Run, plan(N), _, Line).
stock_method(run(Run), @text.trim(Plan)) :- task(Run, _), reason_lines(Run, plan, Plan).
stock_method_takes(run(Run), 1, task) :- task(Run, _), stock_method(run(Run), _).
plan_piece(run(Run), answer, stock(run(Run)), "Follow the plan.", 1) :- task(Run, _), stock_method(run(Run), _).
plan_piece(run(Run), answer, plan, Task, 1) :- task(Run, Task), not stock_method(run(Run), _).

within(Run, part(run(Run), answer), "answer") :- task(Run, _).
within(Run, Piece, @text.concat(Path, ".", Name)) :- within(Run, Parent, Path), piece_in(Piece, Parent, Name).

% Pieces reach a model as the kernel's questions, so that they share its budget and a failure stops nothing else. The
% planner then makes the same call, and finds it in the record.

reply_type(ask(text), text; ask(number), number; ask(bool), bool; calculation, text).
reply_type(Method, record(Fields)) :- planner_reply(Method, Fields).
reason_prompt(Run, piece(Piece, Sample), Prompt, Type, default, Sample) :-
    within(Run, Piece, _), piece_prompt(Piece, Prompt), piece(Piece, Method, _, _), reply_type(Method, Type),
    reason_option(Run, attempts, Most), Sample = 0..Most - 1.

tried(Run, Piece, Sample, Prompt) :- task(Run, _), model_sent((Run, piece(Piece, Sample)), Prompt, _, _, _).
superseded(Run, Piece, Sample) :-
    tried(Run, Piece, Sample, _), tried(Run, Piece, Sample + 1, Prompt), tried(Run, Piece, Sample, Prompt).
superseded(Run, Piece, Sample) :- tried(Run, Piece, Sample, Old), tried(Run, Piece, 0, Prompt), Old != Prompt.
latest(Run, Piece, Sample, Prompt) :- tried(Run, Piece, Sample, Prompt), not superseded(Run, Piece, Sample).

piece_sent(Piece, Prompt, Sample) :-
    latest(Run, Piece, Sample, Prompt), not model_failure((Run, piece(Piece, Sample)), _).
unanswered(Run, Piece, Why) :-
    latest(Run, Piece, Sample, Prompt), model_failure((Run, piece(Piece, Sample)), Why), piece_ready(Piece, Prompt).

flawed(Run, Piece, Why) :- unanswered(Run, Piece, Why).
flawed(Run, Piece, Why) :- within(Run, Piece, _), piece_failed(Piece, Why).
reason_wants(Run, piece(Piece, 0)) :- within(Run, Piece, _), piece_ready(Piece, _).
reason_wants(Run, piece(Piece, Sample + 1)) :-
    flawed(Run, Piece, _), latest(Run, Piece, Sample, _), reason_option(Run, attempts, Most), Sample + 1 < Most,
    not piece_reported(Piece, _, _).

reason_answer(Run, @text.of(Value)) :- task(Run, _), product(run(Run), Value).
reason_undecided(Run, @text.concat(Path, " failed: ", @planner.words(Why))) :- flawed(Run, Piece, Why), within(Run, Piece, Path).

reason_detail(Run, pieces, Path, text, Instruction) :-
    within(Run, Piece, Path), piece(Piece, _, Instruction, _), Piece != part(run(Run), answer), Instruction != "".
reason_detail(Run, pieces, Path, value, Value) :- within(Run, Piece, Path), product(Piece, Value).
