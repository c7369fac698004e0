% The choice. Each criterion keeps the answers that are best by it, and the next decides among those.

criterion(1, contradictions; 2, support; 3, coverage; 4, clarity; 5, length; 6, record).

% A conflict over the main claim weighs as much as five over details. A doubt counts as one.
against(Q, M, (Other, Point), 5) :- opposes(Q, M, Other, Point), main(Point).
against(Q, M, (Other, Point), 1) :- opposes(Q, M, Other, Point), not main(Point).
against(Q, M, Why, 1) :- consensus_doubt(Q, M, Why).
consensus_merit(Q, M, contradictions, 0 - Sum) :- answers(Q, M), Sum = #sum { Weight, What : against(Q, M, What, Weight) }.

% Each claim that another model shares adds to the support, and each weakness of the working takes from it.
backing(Q, M, (Other, Point), 1) :- shares(Q, M, Other, Point).
backing(Q, M, Why, -1) :- consensus_weakness(Q, M, Why).
consensus_merit(Q, M, support, Sum) :- answers(Q, M), Sum = #sum { Weight, What : backing(Q, M, What, Weight) }.

% An answer that no judge has rated stands in the middle. One that gives a main claim covers more than one that does not.
worth(coverage, none, 0; coverage, part, 2; coverage, full, 4; clarity, unclear, 0; clarity, clear, 2).
consensus_merit(Q, M, Trait, Points) :- answers(Q, M), consensus_trait(Q, M, Trait, V), worth(Trait, V, Points).
unrated(Q, M, Trait) :- answers(Q, M), Trait = (coverage; clarity), not consensus_trait(Q, M, Trait, _).
commits(Q, M) :- says(Q, M, Point, _), main(Point).
consensus_merit(Q, M, coverage, 3) :- unrated(Q, M, coverage), commits(Q, M).
consensus_merit(Q, M, coverage, 2) :- unrated(Q, M, coverage), not commits(Q, M).
consensus_merit(Q, M, clarity, 1) :- unrated(Q, M, clarity).

fits(Q, M) :- consensus_answered(Q, M, Words), consensus_length(Q, Least, Most), Least <= Words, Words <= Most.
consensus_merit(Q, M, length, 1) :- fits(Q, M).
consensus_merit(Q, M, length, 0) :- answers(Q, M), not fits(Q, M).

consensus_merit(Q, M, record, Reputation) :- answers(Q, M), consensus_record(Q, M, Reputation).
consensus_merit(Q, M, record, 0.5) :- answers(Q, M), not consensus_record(Q, M, _).

% Of two answers, the first criterion on which they differ decides. If none does, the first name wins.
ahead(Q, M, Other, Rank) :-
    consensus_merit(Q, M, Name, More), consensus_merit(Q, Other, Name, Less), More > Less, criterion(Rank, Name).
ahead(Q, M, Other, 7) :- pair(Q, M, Other), M < Other.
overtaken(Q, M, Other, Rank) :- ahead(Q, M, Other, Rank), ahead(Q, Other, M, Earlier), Earlier < Rank.
beaten(Q, Other) :- ahead(Q, M, Other, Rank), not overtaken(Q, M, Other, Rank).

consensus_chosen(Q, M) :- answers(Q, M), not beaten(Q, M).

% The reason is the criterion that parts it from its closest rival.
parted(Q, Other, First) :- consensus_chosen(Q, M), pair(Q, M, Other), First = #min { Rank : ahead(Q, M, Other, Rank) }.
deciding(Q, Rank) :- parted(Q, _, Rank), #count { Later : parted(Q, _, Later), Later > Rank } = 0.
consensus_chosen_by(Q, Name) :- deciding(Q, Rank), criterion(Rank, Name).
consensus_chosen_by(Q, name) :- deciding(Q, 7).
consensus_chosen_by(Q, only_answer) :- asked(Q), not pair(Q, _, _).
