% A batch of items: which to try next, after how long and with which model, and when a person must look.
%
% The caller writes
%   run_item(Item, Row)                   Item is a number, and Row the fact that a row of the batch became
%   run_retries(N), run_backoff(Seconds)  further tries after a failed call, and the wait before the first of them
%   run_tier(Tier, Role)                  the stronger roles, from tier 1. Tier 0 is the default model
%   run_accepts_gaps                      the fold may leave out the items that are with a person
%   item_attempt(Item, N, Tier, Outcome, Reason)      the Nth attempt, whose Outcome is
%       done                              with item_result(Item, Atom) for each result, which the fold reads
%       failed                            a call failed, and may work another time
%       refused                           the rules turned down what a model answered
%       invalid                           the rules or the limits turned down the item itself
%       denied, waiting, interrupted      the permissions pack withheld a tool call
%   item_answered(Item, Who), item_skipped(Item, Who)     a person has given its results, or has left it out
% and, for its own use, run_program, run_model, run_fold and item_reopened.
%
% The caller reads
%   item_due(Item, N, Tier, Seconds)      make attempt N, so long after the last one
%   item_needs_person(Item, Outcome, Reason)
%   item_done(Item)
%   run_may_fold

#relation run_item(item: int, row: id) key(item).
#relation run_retries(count: int) key().
#relation run_backoff(seconds: number) key().
#relation run_tier(tier: int, role: id) key(tier).
#relation run_program(digest: text) key().
#relation run_model(role: id, name: text) key(role).
#relation run_fold(file: text).
#relation item_attempt(item: int, attempt: int, tier: int,
    outcome: enum(done, failed, refused, invalid, denied, waiting, interrupted), reason: text) key(item, attempt).
#relation item_answered(item: int, who: text) key(item).
#relation item_skipped(item: int, who: text) key(item).
#relation item_reopened(item: int, times: int) key(item).
#defined item_result/2.  #defined run_accepts_gaps/0.

#const longest_wait = 300.

item_done(Item) :- item_attempt(Item, _, _, done, _), not item_skipped(Item, _).
item_done(Item) :- item_answered(Item, _).
unsettled(Item) :- run_item(Item, _), not item_done(Item), not item_skipped(Item, _).

latest(Item, N, Tier, Outcome) :-
    unsettled(Item), item_attempt(Item, N, Tier, Outcome, _), not item_attempt(Item, N + 1, _, _, _).

item_due(Item, 1, 0, 0) :- unsettled(Item), not item_attempt(Item, 1, _, _, _).

% A failed call is tried again, and each wait is twice the one before.
on_offer(0).
on_offer(Tier) :- run_tier(Tier, _).
failures(Item, Count) :-
    latest(Item, _, Tier, failed), on_offer(Tier), Count = #count { N : item_attempt(Item, N, Tier, failed, _) }.
retry(Item, First * 2 ** (Count - 1)) :- failures(Item, Count), run_retries(Most), Count <= Most, run_backoff(First).
item_due(Item, N + 1, Tier, Wait) :- latest(Item, N, Tier, _), retry(Item, Wait), Wait <= longest_wait.
item_due(Item, N + 1, Tier, longest_wait) :- latest(Item, N, Tier, _), retry(Item, Wait), Wait > longest_wait.

% When the retries are spent, a stronger model takes over. After a refused answer it does so at once, as the same
% model would only give the same answer from the record.
item_due(Item, N + 1, Tier + 1, 0) :-
    latest(Item, N, Tier, (failed; refused)), not retry(Item, _), run_tier(Tier + 1, _).

% What no model can take further goes to a person.
item_needs_person(Item, Outcome, Reason) :-
    latest(Item, N, _, Outcome), item_attempt(Item, N, _, _, Reason), not item_due(Item, _, _, _).

% A total over some of the items must not pass for the total of all.
run_may_fold :- not unsettled(_).
run_may_fold :- run_accepts_gaps, not item_due(_, _, _, _).
