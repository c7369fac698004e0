% Consensus: what several answers to one question agree on, and how far the chosen one can be trusted.
% Read on in choice.lp (which answer) and integrity.lp (how sure). These rules see claims, and never wording.
%
% The caller, or the pack consensus-claims, writes for each question Q and model M
%   consensus_answered(Q, M, Words)               M gave an answer of so many words
%   consensus_claim(Q, M, Subject, Attribute, V)  V is a value, or the polarity yes or no. The main claim, which
%                                                 answers the question, has the subject question and attribute answer
%   consensus_doubt(Q, M, Why)                    a check refuses its working
%   consensus_weakness(Q, M, Why)                 a sign, short of proof, that its working does not bear it out
%   consensus_trait(Q, M, Trait, V)               topic, tone, coverage (none, part, full) or clarity (unclear, clear)
%   consensus_record(Q, M, Reputation)            from 0 to 1; without one, 0.5
%   consensus_twins(Q, M, Other)                  two names for one model
%   consensus_unjudged(Q)                         a judge was to compare the answers, and failed
%   consensus_length(Q, Least, Most)              the words that suit the question
% The caller reads
%   consensus_agreed(Q, Subject, Attribute, V), consensus_disputed(Q, Subject, Attribute)
%   consensus_chosen(Q, M), consensus_chosen_by(Q, Criterion), consensus_merit(Q, M, Criterion, Points)
%   consensus_integrity(Q, Level, Why), consensus_divergence(Q, Aspect, Share)

asked(Q) :- consensus_answered(Q, _, _).
answers(Q, M) :- consensus_answered(Q, M, _).
pair(Q, M, Other) :- answers(Q, M), answers(Q, Other), Other != M.

says(Q, M, (S, A), V) :- consensus_claim(Q, M, S, A, V), answers(Q, M).
main((question, answer)).

% Two models that speak to one point share a value or are in conflict. Silence is neither.

shares(Q, M, Other, Point) :- says(Q, M, Point, V), says(Q, Other, Point, V), Other != M.
opposes(Q, M, Other, Point) :- says(Q, M, Point, _), says(Q, Other, Point, _), Other != M, not shares(Q, M, Other, Point).
opposes(Q, M, Other, Point) :- says(Q, M, Point, yes), says(Q, Other, Point, no).
opposes(Q, M, Other, Point) :- says(Q, M, Point, no), says(Q, Other, Point, yes).

disputed(Q, Point) :- opposes(Q, _, _, Point).
agreed(Q, Point, V) :- says(Q, M, Point, V), says(Q, Other, Point, V), Other != M, not disputed(Q, Point).

consensus_disputed(Q, S, A) :- disputed(Q, (S, A)).
consensus_agreed(Q, S, A, V) :- agreed(Q, (S, A), V).

% Divergence, from 0 to 1: the share of points that are not agreed, the share of pairs that differ in topic or tone,
% and how much shorter the shortest answer is than the longest.

points(Q, All) :- pair(Q, _, _), All = #count { Point : says(Q, _, Point, _) }.
settled(Q, Agreed) :- pair(Q, _, _), Agreed = #count { Point : agreed(Q, Point, _) }.
consensus_divergence(Q, claims, (All - Agreed) * 1.0 / All) :- points(Q, All), settled(Q, Agreed), All > 0.

compared(Q, Trait, M, Other, V, W) :-
    consensus_trait(Q, M, Trait, V), consensus_trait(Q, Other, Trait, W), pair(Q, M, Other), Trait = (topic; tone).
comparisons(Q, Trait, All) :- compared(Q, Trait, _, _, _, _), All = #count { M, Other : compared(Q, Trait, M, Other, _, _) }.
consensus_divergence(Q, Trait, Apart * 1.0 / All) :-
    comparisons(Q, Trait, All), Apart = #count { M, Other : compared(Q, Trait, M, Other, V, W), V != W }.

longest(Q, Most) :- pair(Q, _, _), Most = #max { Words : consensus_answered(Q, _, Words); 1 }.
consensus_divergence(Q, length, (Most - Least) * 1.0 / Most) :-
    longest(Q, Most), Least = #min { Words : consensus_answered(Q, _, Words); Most }.
