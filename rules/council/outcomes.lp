% The outcome clock. Each rule compares the day with one deadline, so a tick costs only the deadlines that it passes,
% and a tick after downtime passes all that were missed.

review_after(7; 30; 90; 180).
worth(correct, 1).  worth(partial, 0.5).  worth(incorrect, 0).

dated(Date) :- council_today(Date).
dated(Date) :- council_question(_, _, Date).
dated(Date) :- council_grade(_, _, _, Date, _, _).
dated(Date) :- council_review(_, _, Date, _, _).
day_number(Date, Day) :- dated(Date), &date.to_days[Date](Day).

today(Day) :- council_today(Date), day_number(Date, Day).
held(D, Day) :- council_question(D, _, Date), day_number(Date, Day).

% Only a whole forecast of a seat that was present is staked, comes due and can be graded.

council_staked(D, Seat, P) :-
    council_forecast(D, Seat, P), council_present(D, Seat), council_falsifier(D, Seat, Words), Words != "",
    council_probability(D, Seat, Probability), 0 <= Probability, Probability <= 1,
    council_horizon(D, Seat, Days), Days > 0.

council_score(D, Seat, Score) :-
    council_staked(D, Seat, _), council_grade(D, Seat, Outcome, _, _, _), worth(Outcome, Score).
council_refuted(D, P) :- council_staked(D, Seat, P), council_score(D, Seat, 0).

council_open(D, Seat) :- council_staked(D, Seat, _), not council_score(D, Seat, _).
horizon_day(D, Seat, Held + Days) :- council_open(D, Seat), held(D, Held), council_horizon(D, Seat, Days).
council_due(D, Seat) :- horizon_day(D, Seat, Day), today(Today), Day <= Today.

% A review is settled by a grade, a regrade or a note from that day or later.

review_day(D, After, Held + After) :- council_staked(D, _, _), held(D, Held), review_after(After).
review_reached(D, After, Day) :- review_day(D, After, Day), today(Today), Day <= Today.
looked_at(D, Seat, Day) :- council_grade(D, Seat, _, Date, _, _), day_number(Date, Day).
looked_at(D, Seat, Day) :- council_review(D, Seat, Date, _, _), day_number(Date, Day).
reviewed(D, Seat, After) :- review_reached(D, After, Day), looked_at(D, Seat, Look), Look >= Day.
council_review_due(D, Seat, After) :-
    review_reached(D, After, _), council_staked(D, Seat, _), not reviewed(D, Seat, After).

calls_for_judgment(D, Seat) :- council_due(D, Seat).
calls_for_judgment(D, Seat) :- council_review_due(D, Seat, _).
council_waits(D, Seat, Judge) :- calls_for_judgment(D, Seat), council_judge(D, Judge).
council_waits(D, Seat, "user") :- calls_for_judgment(D, Seat), not council_judge(D, _).
council_waits(D, Seat, "clock") :- council_open(D, Seat), not calls_for_judgment(D, Seat).

% How a dissent ended. A forecast for another position than the leading one is a dissent while its seat holds to it.

ending(1, vindicated).  ending(0.5, partly_vindicated).  ending(0, not_vindicated).
staked_dissent(D, Seat) :- council_dissents(D, Seat, P), council_staked(D, Seat, P).

council_dissent(D, Seat, End) :- staked_dissent(D, Seat), council_score(D, Seat, Score), ending(Score, End).
council_dissent(D, Seat, open) :- staked_dissent(D, Seat), council_open(D, Seat).
council_dissent(D, Seat, unstaked) :- council_dissents(D, Seat, _), not staked_dissent(D, Seat).
