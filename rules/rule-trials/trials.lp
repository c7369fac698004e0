% The trial of rules that a model proposes. They are kept only if they pass every stage, in order.
%
% The caller writes
%   trial_attempts(Count)                        how many proposals the model may make
%   trial_sent(Attempt, Prompt)                  ask the model for a proposal
%   trial_passed(Attempt, Stage)
%   trial_failed(Attempt, Stage, Reason)
%
% The caller reads
%   trial_due(Attempt, Stage)                    do this next
%   trial_reply(Attempt, Text)
%   trial_kept(Attempt)                          merge its fork
%   trial_refused                                every attempt has failed

#relation trial_attempts(count: int) key().
#relation trial_sent(attempt: int, prompt: text) key(attempt).
#relation trial_passed(attempt: int, stage: id).
#relation trial_failed(attempt: int, stage: id, reason: text) key(attempt, stage).

% The first proposal is the greedy one, and each later one is a draw of its own.
% In a record, the model has no room for the remarks that it would put around its rules.
replied(Attempt, Reply) :-
    trial_sent(Attempt, Prompt), &llm.record[Prompt, or_text(proposal(rules(text))), default, Attempt - 1](Reply).
trial_reply(Attempt, Text) :- replied(Attempt, (proposal(Text); text(Text))).

% Nothing runs before it is screened and checked.
follows(reply, screen).  follows(screen, check).  follows(check, fork).  follows(fork, tests).  follows(tests, coverage).

reached(1, reply) :- trial_attempts(Count), Count >= 1.
reached(Attempt + 1, reply) :- lost(Attempt), trial_attempts(Count), Attempt < Count.
reached(Attempt, Next) :- cleared(Attempt, Stage), follows(Stage, Next).

cleared(Attempt, Stage) :- reached(Attempt, Stage), trial_passed(Attempt, Stage), not trial_failed(Attempt, Stage, _).
lost(Attempt) :- reached(Attempt, Stage), trial_failed(Attempt, Stage, _).

trial_due(Attempt, Stage) :- reached(Attempt, Stage), not trial_passed(Attempt, Stage), not trial_failed(Attempt, Stage, _).
trial_kept(Attempt) :- cleared(Attempt, Stage), not follows(Stage, _).
trial_refused :- trial_attempts(Count), lost(Count).
