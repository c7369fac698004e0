% Which mined templates enter a library. Admission certifies a template, not an answer.
%
% The caller writes
%   support_needed(Items)                     how many items must bear a template out
%   tried(Shape, Reproduced, Failed)          on how many distinct items it gave the oracle's answer, and how often not
%   corrupted(Shape, Variant, Runs, Passed)   how often a corrupted variant gave the oracle's answer all the same
% and reads
%   admitted(Shape)
%   refused_shape(Shape, Reason)

#relation support_needed(items: int) key().
#relation tried(shape: id, reproduced: int, failed: int) key(shape).
#relation corrupted(shape: id, variant: id, runs: int, passed: int) key(shape, variant).

supported(Shape) :- tried(Shape, Reproduced, _), support_needed(Items), Reproduced >= Items.

refused_shape(Shape, too_few_items) :- tried(Shape, _, _), not supported(Shape).
refused_shape(Shape, fails_the_oracle) :- tried(Shape, Reproduced, Failed), Failed > Reproduced.

% An oracle that accepts a wrong variant as well has said nothing about the template. One comparison cannot tell
% `>` from `>=`, so a variant may pass on some items, but not on all.
refused_shape(Shape, corruption_passes) :- supported(Shape), corrupted(Shape, _, Runs, Runs).
refused_shape(Shape, no_control) :- supported(Shape), not corrupted(Shape, _, _, _).

admitted(Shape) :- tried(Shape, _, _), not refused_shape(Shape, _).
