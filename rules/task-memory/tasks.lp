% Task memory: a step is done only while what it was finished on is still so.
%
% The host writes
%   task_step(Step, Title, Position)
%   task_rests_on(Step, Pattern, Wanted)    something must match the pattern (present), or nothing may (absent)
%   task_after(Step, Earlier)
%   task_finished(Step, Stamp, Note)        each finishing has a stamp of its own, and comes with
%   task_saw(Step, Pattern, Fact)             the beliefs that matched then, and
%   task_used(Step, Earlier, Stamp)           the finishings that it built on
%   task_doubted(Step, Reason)              someone wants it done again
% and for each predicate that steps rest on, a rule such as
%   task_matches(port(A), port(A)) :- task_watched(port(A)), port(A).
%
% The host reads
%   task_done(Step), task_ready(Step)
%   task_waits(Step, For)                   missing(Pattern), present(Fact) or step(Earlier)
%   task_reopened(Step, Cause)              lost(Fact), gained(Fact), missing(Pattern), doubted(Reason),
%                                           unfinished(Earlier) or redone(Earlier)

#relation task_step(step: id, title: text, position: int) key(step).
#relation task_rests_on(step: id, pattern: id, wanted: enum(present, absent)).
#relation task_after(step: id, earlier: id).
#relation task_finished(step: id, stamp: int, note: text) key(step).
#relation task_saw(step: id, pattern: id, fact: id).
#relation task_used(step: id, earlier: id, stamp: int) key(step, earlier).
#relation task_doubted(step: id, reason: text) key(step).
#defined task_matches/2.

task_watched(Pattern) :- task_rests_on(_, Pattern, _).
task_watched(Pattern) :- task_saw(_, Pattern, _).

% A finished step reopens when its premises are not as they were.
task_reopened(Step, lost(Fact)) :- task_saw(Step, Pattern, Fact), not task_matches(Pattern, Fact).
task_reopened(Step, gained(Fact)) :-
    task_finished(Step, _, _), task_rests_on(Step, Pattern, _), task_matches(Pattern, Fact),
    not task_saw(Step, Pattern, Fact).
task_reopened(Step, missing(Pattern)) :-
    task_finished(Step, _, _), task_rests_on(Step, Pattern, present),
    not task_matches(Pattern, _), not task_saw(Step, Pattern, _).
task_reopened(Step, doubted(Reason)) :- task_finished(Step, _, _), task_doubted(Step, Reason).

% So does every step that built on it, and doing the earlier step again does not close those.
task_reopened(Step, unfinished(Earlier)) :-
    task_finished(Step, _, _), task_after(Step, Earlier), task_reopened(Earlier, _).
task_reopened(Step, unfinished(Earlier)) :-
    task_finished(Step, _, _), task_after(Step, Earlier), not task_finished(Earlier, _, _).
task_reopened(Step, redone(Earlier)) :-
    task_finished(Step, _, _), task_after(Step, Earlier), task_finished(Earlier, Stamp, _),
    not task_used(Step, Earlier, Stamp).

task_done(Step) :- task_step(Step, _, _), task_finished(Step, _, _), not task_reopened(Step, _).

% A step can be finished only when it waits for nothing.
task_waits(Step, missing(Pattern)) :- task_rests_on(Step, Pattern, present), not task_matches(Pattern, _).
task_waits(Step, present(Fact)) :- task_rests_on(Step, Pattern, absent), task_matches(Pattern, Fact).
task_waits(Step, step(Earlier)) :- task_after(Step, Earlier), not task_done(Earlier).

task_ready(Step) :- task_step(Step, _, _), not task_done(Step), not task_waits(Step, _).
