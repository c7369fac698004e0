% A question on a document, at temperature 0, on a server with one model.
% Try: tenet solve example.lp

#include "routing.lp".

route_request(r).
route_has(r, (question; document; quantity; fixed_sampling)).
route_tier(r, model).
