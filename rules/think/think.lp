% Think mode's loop. The gate is not here: it is the rule set that this pack is loaded beside.
%
% The caller writes
%   think_run(Run, Prompt, Rounds)          a question for the model, and how many tries it has
%   think_refused(Run, Round, Feedback)     the gate refused that round's reply
%   think_admitted(Run, Round, Fact)        the gate admitted it
%
% The caller reads
%   think_to_judge(Run, Round, Reply)       put this reply to the gate
%   think_stopped(Run, Reason)              the run has ended with nothing admitted

#relation think_run(run: int, prompt: text, rounds: int) key(run).
#relation think_refused(run: int, round: int, feedback: text) key(run, round).
#relation think_admitted(run: int, round: int, fact: id) key(run).

% Only a refusal opens another round, whose prompt has all the feedback so far.
round(Run, 1, Prompt) :- think_run(Run, Prompt, _).
round(Run, Round + 1, Next) :-
    round(Run, Round, Prompt), think_refused(Run, Round, Feedback), think_run(Run, _, Rounds), Round < Rounds,
    &text.concat[Prompt, "\n\n", Feedback](Next).

% The first reply is the model's best guess, and each later one a draw of its own.
model_request(think(Run, Round), Prompt, text, default, Round - 1) :- round(Run, Round, Prompt).

think_to_judge(Run, Round, Reply) :-
    round(Run, Round, _), model_text(think(Run, Round), Reply),
    not think_refused(Run, Round, _), not think_admitted(Run, _, _).

think_stopped(Run, "every round was refused") :- think_run(Run, _, Rounds), think_refused(Run, Rounds, _).
think_stopped(Run, Reason) :- round(Run, Round, _), model_failure(think(Run, Round), Reason).
