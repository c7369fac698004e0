% Reputation, from grades alone: a Beta(1, 1) estimate of skill in which a grade's weight halves every 90 days,
% lowered if the seat's Brier score is worse than that of always saying 50%.

#const council_half_life = 90.
#const council_enough_grades = 10.

council_error(D, Seat, (Probability - Score) * (Probability - Score)) :-
    council_score(D, Seat, Score), council_probability(D, Seat, Probability).
graded_on(D, Seat, Day) :- council_score(D, Seat, _), council_grade(D, Seat, _, Date, _, _), day_number(Date, Day).

% Old grades do not shrink at each tick. New ones are made larger instead, and each sum is divided by the size of a
% grade of today. The scale starts at day 20,000, in 2024.

scaled(Day) :- graded_on(_, _, Day).
scaled(Day) :- today(Day).
size(Day, Size) :- scaled(Day), &math.pow[2, (Day - 20000.0) / council_half_life](Size).

grade_size(D, Seat, Size) :- graded_on(D, Seat, Day), size(Day, Size).
hit_size(D, Seat, Size * Score) :- grade_size(D, Seat, Size), council_score(D, Seat, Score).
error_size(D, Seat, Size * Error) :- grade_size(D, Seat, Size), council_error(D, Seat, Error).

graded(Seat) :- council_score(_, Seat, _).

% If the clock is set back, no grade counts for more than one.
unit(Size) :- Latest = #max { Day : scaled(Day) }, size(Latest, Size).

% The sums are gathered one at a time. The grounder passes over their former values, so one join of all would be slow.
sums(Seat, Grades) :- graded(Seat), Grades = #sum { Size, D : grade_size(D, Seat, Size) }.
sums(Seat, Grades, Hits) :- sums(Seat, Grades), all_hits(Seat, Hits).
sums(Seat, Grades, Hits, Errors) :- sums(Seat, Grades, Hits), all_errors(Seat, Errors).
sums(Seat, Grades, Hits, Errors, Unit) :- sums(Seat, Grades, Hits, Errors), unit(Unit).
all_hits(Seat, Sum) :- graded(Seat), Sum = #sum { Size, D : hit_size(D, Seat, Size) }.
all_errors(Seat, Sum) :- graded(Seat), Sum = #sum { Size, D : error_size(D, Seat, Size) }.

#concept council_skill(Seat, Hits, Grades, Skill, Brier) {
    require sums(Seat, AllGrades, AllHits, AllErrors, Unit).
    let     Hits = AllHits / Unit, Grades = AllGrades / Unit.
    let     Skill = (Hits + 1) / (Grades + 2).
    let     Brier = (AllErrors / Unit + 2 * 0.25) / (Grades + 2).
}

lowered(Seat, Skill) :- council_skill(Seat, _, _, Skill, Brier), Brier <= 0.25.
lowered(Seat, Skill * (1 - Brier) / 0.75) :- council_skill(Seat, _, _, Skill, Brier), Brier > 0.25.

council_reputation(Seat, Weight) :- lowered(Seat, Weight).
council_reputation(Seat, 0.5) :- council_seat(_, Seat, _), not graded(Seat).

% Trust is earned on the whole record: enough grades, right more often than not, and better than always saying 50%.

edge(D, Seat, (0.5 - Score) * (0.5 - Score) - Error) :- council_score(D, Seat, Score), council_error(D, Seat, Error).
grades(Seat, Count) :- graded(Seat), Count = #count { D : council_score(D, Seat, _) }.
hits(Seat, Sum) :- graded(Seat), Sum = #sum { Score, D : council_score(D, Seat, Score) }.
errors(Seat, Sum) :- graded(Seat), Sum = #sum { Error, D : council_error(D, Seat, Error) }.
record(Seat, Grades, Hits) :- grades(Seat, Grades), hits(Seat, Hits).
council_record(Seat, Grades, Hits, Errors) :- record(Seat, Grades, Hits), errors(Seat, Errors).
beats_a_coin(Seat) :- graded(Seat), #sum { Edge, D : edge(D, Seat, Edge) } > 0.

mostly_right(Seat) :- record(Seat, Grades, Hits), Grades >= council_enough_grades, 2 * Hits > Grades.
council_proven(Seat) :- mostly_right(Seat), beats_a_coin(Seat).

asserted(D) :- council_leads(D, P), council_asserts(D, _, P).
unproven_asserter(D) :- council_leads(D, P), council_asserts(D, Seat, P), not council_proven(Seat).
earned(D) :- asserted(D), not unproven_asserter(D).

council_trust(D, earned) :- earned(D).
council_trust(D, unearned) :- council_question(D, _, _), not earned(D).
