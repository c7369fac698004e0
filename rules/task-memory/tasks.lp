% Task memory: a step is done only while what it was finished on is still so.
%
% The caller writes
%   agenda_step(Step, Title, Position)
%   agenda_rests_on(Step, Pattern, Wanted)    something must match the pattern (present), or nothing may (absent)
%   agenda_after(Step, Earlier)
%   agenda_finished(Step, Stamp, Note)        each finishing has a stamp of its own, and comes with
%   agenda_saw(Step, Pattern, Fact)             the beliefs that matched then, and
%   agenda_used(Step, Earlier, Stamp)           the finishings that it built on
%   agenda_doubted(Step, Reason)              someone wants it done again
% and for each predicate that steps rest on, a rule such as
%   agenda_matches(port(A), port(A)) :- agenda_watched(port(A)), port(A).
%
% The caller reads
%   agenda_done(Step), agenda_ready(Step)
%   agenda_waits(Step, For)                   missing(Pattern), present(Fact) or step(Earlier)
%   agenda_reopened(Step, Cause)              lost(Fact), gained(Fact), missing(Pattern), doubted(Reason),
%                                           unfinished(Earlier) or redone(Earlier)

#relation agenda_step(step: id, title: text, position: int) key(step).
#relation agenda_rests_on(step: id, pattern: id, wanted: enum(present, absent)).
#relation agenda_after(step: id, earlier: id).
#relation agenda_finished(step: id, stamp: int, note: text) key(step).
#relation agenda_saw(step: id, pattern: id, fact: id).
#relation agenda_used(step: id, earlier: id, stamp: int) key(step, earlier).
#relation agenda_doubted(step: id, reason: text) key(step).
#defined agenda_matches/2.

agenda_watched(Pattern) :- agenda_rests_on(_, Pattern, _).
agenda_watched(Pattern) :- agenda_saw(_, Pattern, _).

% A finished step reopens when its premises are not as they were.
agenda_reopened(Step, lost(Fact)) :- agenda_saw(Step, Pattern, Fact), not agenda_matches(Pattern, Fact).
agenda_reopened(Step, gained(Fact)) :-
    agenda_finished(Step, _, _), agenda_rests_on(Step, Pattern, _), agenda_matches(Pattern, Fact),
    not agenda_saw(Step, Pattern, Fact).
agenda_reopened(Step, missing(Pattern)) :-
    agenda_finished(Step, _, _), agenda_rests_on(Step, Pattern, present),
    not agenda_matches(Pattern, _), not agenda_saw(Step, Pattern, _).
agenda_reopened(Step, doubted(Reason)) :- agenda_finished(Step, _, _), agenda_doubted(Step, Reason).

% So does every step that built on it, and doing the earlier step again does not close those.
agenda_reopened(Step, unfinished(Earlier)) :-
    agenda_finished(Step, _, _), agenda_after(Step, Earlier), agenda_reopened(Earlier, _).
agenda_reopened(Step, unfinished(Earlier)) :-
    agenda_finished(Step, _, _), agenda_after(Step, Earlier), not agenda_finished(Earlier, _, _).
agenda_reopened(Step, redone(Earlier)) :-
    agenda_finished(Step, _, _), agenda_after(Step, Earlier), agenda_finished(Earlier, Stamp, _),
    not agenda_used(Step, Earlier, Stamp).

agenda_done(Step) :- agenda_step(Step, _, _), agenda_finished(Step, _, _), not agenda_reopened(Step, _).

% A step can be finished only when it waits for nothing.
agenda_waits(Step, missing(Pattern)) :- agenda_rests_on(Step, Pattern, present), not agenda_matches(Pattern, _).
agenda_waits(Step, present(Fact)) :- agenda_rests_on(Step, Pattern, absent), agenda_matches(Pattern, Fact).
agenda_waits(Step, step(Earlier)) :- agenda_after(Step, Earlier), not agenda_done(Earlier).

agenda_ready(Step) :- agenda_step(Step, _, _), not agenda_done(Step), not agenda_waits(Step, _).
