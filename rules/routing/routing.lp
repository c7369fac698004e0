% Routing: answer a chat request from the cheapest source that can stand behind the answer.
% The caller does the one step that is next, writes what came of it, and looks again.
%
% The caller writes:
%   route_request(R)
%   route_has(R, Trait)             what the request holds or asks for; see the relation
%   route_tier(R, Tier)             the user has configured a model for this tier
%   route_replay(R)                 no live call may be made
%   route_stock(R, Outcome)         what the template library made of the document and the question
%   route_record(R, Tier, Outcome)  whether the record has this tier's reply to the whole request
%   route_called(R, Tier)           a live call has given a whole reply
%   route_gates(R, Tier, Outcome)   what the gates said of that tier's reply
% The caller reads:
%   route_next(R, Step)             ask_stock, look_up(Tier), call(Tier), check(Tier), answer(Source) or refuse(Why)
%   route_steered(R)                the model is shown the derivations that the template library proposes
%   route_held(R, Tier)             this reply may yet be replaced, so it is not streamed as it comes

#relation route_request(request: id).
#relation route_has(request: id,
                    trait: enum(question, document, instructions, quantity, fixed_sampling, tools, format, media, premises)).
#relation route_tier(request: id, tier: enum(model, large)).
#relation route_replay(request: id).
#relation route_stock(request: id, outcome: enum(decided, proposed, silent)) key(request).
#relation route_record(request: id, tier: enum(model, large), outcome: enum(found, missing)) key(request, tier).
#relation route_called(request: id, tier: enum(model, large)).
#relation route_gates(request: id, tier: enum(model, large), outcome: enum(passed, refused, unread)) key(request, tier).

% The template library and the gates read and write plain text.
plain(R) :- route_request(R), not route_has(R, tools), not route_has(R, format), not route_has(R, media).

% First the template library, which knows nothing of the ledger's beliefs, and can follow no instructions.
covered(R) :-
    plain(R), route_has(R, question), route_has(R, document), not route_has(R, premises), not route_has(R, instructions).
route_next(R, ask_stock) :- covered(R), not route_stock(R, _).
route_next(R, answer(stock)) :- route_stock(R, decided).
route_steered(R) :- route_stock(R, proposed), route_has(R, quantity).

% Then the tiers. The larger one is reached only past a refusal.
needs_model(R) :- route_request(R), not covered(R).
needs_model(R) :- route_stock(R, (proposed; silent)).
route_next(R, refuse(no_model)) :- needs_model(R), not route_tier(R, model).
reached(R, model) :- needs_model(R), route_tier(R, model).
reached(R, large) :- route_gates(R, model, refused), route_tier(R, large).

% A tier's reply comes from the record if asking again would give the same.
repeatable(R) :- route_has(R, fixed_sampling).
repeatable(R) :- route_replay(R).
route_next(R, look_up(Tier)) :- reached(R, Tier), repeatable(R), not route_record(R, Tier, _).
unanswered(R, Tier) :- reached(R, Tier), not repeatable(R), not route_called(R, Tier).
unanswered(R, Tier) :- route_record(R, Tier, missing), not route_called(R, Tier).
route_next(R, call(Tier)) :- unanswered(R, Tier), not route_replay(R).
route_next(R, refuse(not_recorded)) :- unanswered(R, _), route_replay(R).
replied(R, Tier) :- route_record(R, Tier, found).
replied(R, Tier) :- route_called(R, Tier).

% The gates check a quantity that is worked out from given numbers.
gated(R) :- plain(R), route_has(R, quantity).
route_held(R, model) :- gated(R), route_tier(R, large).
unchecked(R, Tier) :- gated(R), replied(R, Tier), not route_gates(R, Tier, _).
route_next(R, check(Tier)) :- unchecked(R, Tier).

% The last tier that is reached gives the answer, whatever the gates said of it.
overruled(R, model) :- reached(R, large).
route_next(R, answer(Tier)) :- replied(R, Tier), not unchecked(R, Tier), not overruled(R, Tier).
