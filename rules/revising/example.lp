% A task with two rounds, whose first prompt is ready.
% Try: tenet solve example.lp

#include "../model-requests/requests.lp".
#include "revising.lp".

revision_task(melons, 2, default, 0).
revision_prompt(melons, 1, "What is 6 * 14?").
