% The gated vote: choose among worked solutions to a question, knowing nothing of who wrote them.
%
% The caller writes the facts of the gates pack. It reads, for each solution S and question Q:
%   doubt(S, Name)           a refusal by a gate, or a sign from doubts.lp
%   weight(S, Weight)        1, less a third for each point of doubt
%   leads(Q, Answer, Lead)   the answer with the most weight, and how far it is ahead
%   needs(Q, Margin)         the lead that decides
%   decided(Q, Answer)

#const discount = 2r3.
#const margin = 2.
% In a large pool, a lead of two is chance.
#const margin_share = 0.3.

% A solution votes for its answer after repair. One with no answer abstains.
votes_for(Q, Answer, S) :- solution(S, Q), answer(S, Answer).
voters(Q, All) :- votes_for(Q, _, _), All = #count { S : votes_for(Q, _, S) }.

charge(S, Doubt, Cost) :- doubt(S, Doubt), cost(Doubt, Cost).
charge(S, Doubt, 1) :- doubt(S, Doubt), not cost(Doubt, _).
#relation weight(solution: id, weight: number).
weight(S, discount ** Points) :- answer(S, _), Points = #sum { Cost, Doubt : charge(S, Doubt, Cost) }.

tally(Q, Answer, Weight, Votes) :-
    votes_for(Q, Answer, _),
    Weight = #sum { W, S : votes_for(Q, Answer, S), weight(S, W) },
    Votes = #count { S : votes_for(Q, Answer, S) }.

% A tie goes to the smaller answer, so that the order of the solutions never matters.
beaten(Q, Answer) :- tally(Q, Answer, Weight, _), tally(Q, _, More, _), More > Weight.
beaten(Q, Answer) :- tally(Q, Answer, Weight, _), tally(Q, Other, Weight, _), Other < Answer.

% The lead is the mean of the leads in weight and in plain votes. Weight alone would never let a unanimous vote
% decide a question that makes every solution look doubtful.
strength(Q, Answer, (Weight + Votes) / 2.0) :- tally(Q, Answer, Weight, Votes).
leads(Q, Answer, Strength - Rival) :-
    strength(Q, Answer, Strength), not beaten(Q, Answer),
    Rival = #max { X : strength(Q, Other, X), beaten(Q, Other); 0 }.

needs(Q, margin) :- voters(Q, All), All * margin_share <= margin.
needs(Q, All * margin_share) :- voters(Q, All), All * margin_share > margin.

decided(Q, Answer) :- leads(Q, Answer, Lead), needs(Q, Margin), Lead >= Margin.
