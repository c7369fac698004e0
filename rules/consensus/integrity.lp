% The integrity of the chosen answer: the first of these findings that holds.

level(1, low, unconfirmed).
level(2, low, conflict).
level(3, low, nothing_agreed).
level(4, low, judge_failed).
level(5, low, no_answer).
level(6, medium, majority).
level(7, medium, details_disputed).
level(8, medium, working_doubted).
level(9, medium, partly_agreed).
level(10, medium, same_model).
level(11, medium, wording_only).
level(12, high, agreed).

finding(Q, unconfirmed) :- asked(Q), not pair(Q, _, _).

% A conflict is grave if it is over the main claim or a polarity, or if there is no agreed main claim to outweigh it.
main_agreed(Q) :- agreed(Q, Point, _), main(Point).
grave(Q, Point) :- disputed(Q, Point), not main_agreed(Q).
grave(Q, Point) :- disputed(Q, Point), says(Q, _, Point, (yes; no)).
panel(Q, All) :- disputed(Q, _), All = #count { M : answers(Q, M) }.
carried(Q, Point) :-
    grave(Q, Point), consensus_chosen(Q, M), panel(Q, All), not opposes(Q, M, M, Point),
    #count { Other : shares(Q, M, Other, Point), not opposes(Q, M, Other, Point) } >= All / 2.

finding(Q, conflict) :- grave(Q, Point), not carried(Q, Point).
finding(Q, majority) :- carried(Q, _).
finding(Q, details_disputed) :- disputed(Q, _).

backed(Q) :- consensus_chosen(Q, M), shares(Q, M, _, _).
finding(Q, nothing_agreed) :- asked(Q), not backed(Q).
finding(Q, working_doubted) :- consensus_chosen(Q, M), consensus_doubt(Q, M, _).

% Without an agreed main claim, more than half of all points must be agreed. One main claim alone is not confirmed.
finding(Q, partly_agreed) :- consensus_divergence(Q, claims, Share), Share >= 0.5, not main_agreed(Q).
finding(Q, partly_agreed) :- commits(Q, _), not main_agreed(Q).

% Like words may be nonsense, or stand beside a contradiction in other words. Only a judge can tell.
finding(Q, judge_failed) :- consensus_unjudged(Q), not main_agreed(Q).
finding(Q, wording_only) :- consensus_unjudged(Q).

% Models may also agree in refusing, or in talking past the question.
finding(Q, no_answer) :- consensus_chosen(Q, M), consensus_trait(Q, M, coverage, none).

independent(Q) :- consensus_chosen(Q, M), shares(Q, M, Other, _), not consensus_twins(Q, M, Other).
finding(Q, same_model) :- backed(Q), not independent(Q).
finding(Q, agreed) :- backed(Q).

consensus_integrity(Q, Level, Why) :-
    asked(Q), First = #min { Rank : finding(Q, Found), level(Rank, _, Found) }, level(First, Level, Why).
