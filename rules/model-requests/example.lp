% Ask for a figure, and ask again in other words only if that call fails.
% Try: tenet solve example.lp

#include "requests.lp".

model_request(first, "How many legs has a spider?", int, default, 0).
model_request(second, "Count a spider's legs.", int, default, 0) :- model_failure(first, _).

legs(N) :- model_reply((first; second), N).
