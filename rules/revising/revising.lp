% Revising: ask a model for a solution, and ask again while it is refused, for a bounded number of rounds.
%
% The caller writes:
%   revision_task(Task, Rounds, Role, Sample)   at most so many calls, to the model of that role
%   revision_prompt(Task, Round, Prompt)        after a refusal by the gates, it holds their reasons
%   revision_verdict(Task, Round, Outcome)      what the gates said of that round's reply
% The caller serves the model requests, and reads:
%   revision_open(Task, Round)                  a prompt for this round is sent; one for any other round is not
%   revision_reply(Task, Round, Text)
%   revision_failure(Task, Round, Reason)       the call failed, or its reply was cut off
%   revision_settled(Task, Round), revision_exhausted(Task)

#relation revision_task(task: id, rounds: int, role: id, sample: int) key(task).
#relation revision_prompt(task: id, round: int, prompt: text) key(task, round).
#relation revision_verdict(task: id, round: int, outcome: enum(stands, refused)) key(task, round).

revision_open(Task, 1) :- revision_task(Task, Rounds, _, _), Rounds >= 1.
revision_open(Task, Round + 1) :-
    revision_open(Task, Round), refused(Task, Round), revision_task(Task, Rounds, _, _), Round < Rounds.

% A failed round counts as refused. It leaves nothing to criticise, so the next one draws another sample.
refused(Task, Round) :- revision_verdict(Task, Round, refused).
refused(Task, Round) :- revision_failure(Task, Round, _).

model_request(revision(Task, Round), Prompt, text, Role, Sample + Failed) :-
    revision_open(Task, Round), revision_prompt(Task, Round, Prompt), revision_task(Task, _, Role, Sample),
    Failed = #count { Earlier : revision_failure(Task, Earlier, _), Earlier < Round }.

revision_reply(Task, Round, Text) :- revision_open(Task, Round), model_text(revision(Task, Round), Text).
revision_failure(Task, Round, Reason) :- model_failure(revision(Task, Round), Reason).

revision_settled(Task, Round) :- revision_open(Task, Round), revision_verdict(Task, Round, stands).
revision_exhausted(Task) :- revision_task(Task, Rounds, _, _), revision_open(Task, Rounds), refused(Task, Rounds).
