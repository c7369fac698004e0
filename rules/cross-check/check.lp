% Cross-check: methods that fail in different ways answer a numeric task, and an answer needs two of them.
% methods.lp has the prose and the formulas.
%
% The caller writes   reason_task(Run, cross_check, Task), and the thoughts prose(N) and formulas(N)
%                   cross_check_guess(Run, Answer, Votes)    from a method of its own; Answer is number(X) or truth(B)
% The caller reads    reason_open(Run, Voter), reason_answer(Run, Answer)
%                   cross_check_best(Run, Answer, Lead)      the best guess, decided or not
%                   cross_check_backs(Run, Voter, Answer)

reason_offers(cross_check, rounds, 3, 1, 10).
reason_offers(cross_check, margin, 2, 1, 20).

#relation cross_check_guess(run: id, answer: id, votes: number) key(run, answer).
#relation said(run: id, voter: id, answer: number).
#relation offered(run: id, answer: number).
#relation share(run: id, answer: id, voter: id, votes: number).

task(Run, Task) :- reason_uses(Run, cross_check), reason_task(Run, _, Task).

% Candidates. Formulas and guesses are exact. Prose may have rounded, so it stands alone only if it is near neither.

said(Run, Voter, X) :- gives(Run, Voter, number(X)).
offered(Run, X) :- cross_check_guess(Run, number(X), _).
offered(Run, X) :- said(Run, formulas(_), X).

like(Run, Voter, X, 1) :- said(Run, Voter, X), offered(Run, X).
like(Run, prose(N), X, Factor) :- rescaled(Run, prose(N), Y, Factor), offered(Run, X), X \ 1 != 0, |X - Y| <= |X| / 200.
like(Run, prose(N), X, Factor) :- rescaled(Run, prose(N), Y, Factor), offered(Run, X), &math.round[X, 1..3](Y), Y != 0.
like(Run, Voter, X, Factor) :- rescaled(Run, Voter, X, Factor), cross_check_guess(Run, number(X), _).

% Of a report, 15 may be said for 0.15, and 27 for a fall of 27. The first is agreement. The second only adds a vote.
factor(Run, 1) :- task(Run, _).
factor(Run, (-1; 100; -100; 0.01; -0.01)) :- cross_check_lines(Run, _).
rescaled(Run, Voter, X * Factor, Factor) :- said(Run, Voter, X), factor(Run, Factor).

guessed(Run, Voter) :- like(Run, Voter, X, _), cross_check_guess(Run, number(X), _).
candidate(Run, Answer) :- cross_check_guess(Run, Answer, _).
candidate(Run, Answer) :- gives(Run, formulas(N), Answer), not guessed(Run, formulas(N)).
candidate(Run, Answer) :- gives(Run, prose(N), Answer), not like(Run, prose(N), _, _), not cross_check_lines(Run, _).

agrees(Run, Voter, Answer) :- gives(Run, Voter, Answer), candidate(Run, Answer).
agrees(Run, Voter, number(X)) :- like(Run, Voter, X, Factor), Factor > 0, candidate(Run, number(X)).
agrees(Run, guess, Answer) :- cross_check_guess(Run, Answer, _).

% The vote. Of equals, the answer of the voter that was asked first is the best guess.

share(Run, Answer, guess, Votes) :- cross_check_guess(Run, Answer, Votes).
share(Run, Answer, Voter, 1) :- agrees(Run, Voter, Answer), Voter != guess.
share(Run, number(X), Voter, 1) :- like(Run, Voter, X, _), candidate(Run, number(X)).
score(Run, Answer, Total, First) :-
    candidate(Run, Answer), Total = #sum { Votes, Voter : share(Run, Answer, Voter, Votes) },
    First = #min { Turn : agrees(Run, Voter, Answer), turn(Run, Turn, Voter); 0 : agrees(Run, guess, Answer) }.

beaten(Run, Answer) :- score(Run, Answer, Total, _), score(Run, _, More, _), More > Total.
beaten(Run, Answer) :- score(Run, Answer, Total, First), score(Run, Other, Total, Earlier), (Earlier, Other) < (First, Answer).
leader(Run, Answer, Total) :- score(Run, Answer, Total, _), not beaten(Run, Answer).

% A voter that agrees with the leader does not also count against it, for the same number with another sign or scale.
sides_with_leader(Run, Voter) :- leader(Run, Answer, _), agrees(Run, Voter, Answer), Voter != guess.
rival(Run, Other, Total) :-
    candidate(Run, Other), not leader(Run, Other, _),
    Total = #sum { Votes, Voter : share(Run, Other, Voter, Votes), not sides_with_leader(Run, Voter) }.
leads(Run, Answer, Total - Rival) :- leader(Run, Answer, Total), Rival = #max { Votes : rival(Run, _, Votes); 0 }.

% Samples of one method repeat its mistakes, so no number of them decides alone.
method(Run, Answer, guess) :- agrees(Run, guess, Answer).
method(Run, Answer, prose) :- agrees(Run, prose(_), Answer).
method(Run, Answer, formulas) :- agrees(Run, formulas(_), Answer).
confirmed(Run, Answer) :- method(Run, Answer, One), method(Run, Answer, Other), One < Other.
settled(Run, Answer) :- leads(Run, Answer, Lead), confirmed(Run, Answer), reason_option(Run, margin, Margin), Lead >= Margin.

% The methods take turns until an answer is settled. Without a guess, the first two go together.

round(Run, N) :- task(Run, _), reason_option(Run, rounds, Rounds), N = 1..Rounds.
guessing(Run) :- cross_check_guess(Run, _, _).
turn(Run, 1, prose(1)) :- round(Run, 1), not guessing(Run).
turn(Run, 2, formulas(1)) :- round(Run, 1).
turn(Run, 3, prose(1)) :- round(Run, 1), guessing(Run).
turn(Run, 2 * N, formulas(N); Run, 2 * N + 1, prose(N)) :- round(Run, N), N > 1.

owed(Run, Turn) :- turn(Run, Turn, Voter), not reason_settled(Run, Voter).
reason_wants(Run, Voter) :-
    turn(Run, Turn, Voter), not settled(Run, _), #count { Before : owed(Run, Before), Before < Turn, Turn > 2 } = 0.

plain(Run, number(X), X) :- candidate(Run, number(X)).
plain(Run, truth(true), yes) :- candidate(Run, truth(true)).
plain(Run, truth(false), no) :- candidate(Run, truth(false)).
cross_check_best(Run, Plain, Lead) :- leads(Run, Answer, Lead), plain(Run, Answer, Plain).
cross_check_backs(Run, Voter, Plain) :- agrees(Run, Voter, Answer), plain(Run, Answer, Plain).

reason_answer(Run, @text.of(Plain)) :- settled(Run, Answer), plain(Run, Answer, Plain).
reason_because(Run, @text.concat("two methods agree, and it leads by ", Lead)) :- settled(Run, _), leads(Run, _, Lead).
reason_undecided(Run, @text.concat("the best guess is ", Plain, ", which only one method gives")) :-
    leads(Run, Answer, _), plain(Run, Answer, Plain), not confirmed(Run, Answer).
reason_undecided(Run, @text.concat("the best guess is ", Plain, ", which leads by ", Lead, ", and the margin is ", Margin)) :-
    leads(Run, Answer, Lead), plain(Run, Answer, Plain), confirmed(Run, Answer), not settled(Run, _),
    reason_option(Run, margin, Margin).
reason_undecided(Run, @text.concat("there are as many votes for ", Plain)) :-
    leader(Run, _, Total), rival(Run, Other, Total), plain(Run, Other, Plain).
reason_undecided(Run, "no method gave a number") :- task(Run, _), not candidate(Run, _), not owed(Run, _).

reason_detail(Run, answers, Voter, answer, X) :- gives(Run, Voter, (number(X); truth(X))).
reason_detail(Run, answers, Voter, each(lost), Why) :- turn(Run, _, Voter), thought_lost(Run, Voter, Why).
