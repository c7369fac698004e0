% The first proposal failed the tests. The second has passed all but the last two stages.
% Try: tenet solve example.lp --pack rule-trials

#include "trials.lp".

trial_attempts(2).
trial_passed((1; 2), (reply; screen; check; fork)).
trial_failed(1, tests, "expected adult(ann)").

#show trial_due/2.
#show trial_kept/1.
