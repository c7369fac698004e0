% Methods: steps that recur, with their contracts, and what becomes of them when they fail.
% A method is method(Policy, Writes, Formula). The caller writes the facts of cases.lp.
%
% The caller reads
%   method_offered(Case, Name, Formula)      tell it as the next case_step, by `method`
%   case_unsolved(Case)                      no method leads on: ask the solver
%   case_concluded(Case, Name, Value)
%   case_withdrawn(Case, Name, Reason)
%   method_status(Method, Status)            standing, narrowed or retired
%   method_reads(Method, Name), method_covers(Method, Kind), method_bound(Method, Name, Low, High)    its contract
%   method_support(Method, Case), method_applied(Method, Case), method_blamed(Method, Case, Postcondition)
%   method_fits(First, Second)               the second can take what the first writes

#const method_recurrence = 2.

% Mining. A support is a step of the solver's that nothing puts in doubt. The same inputs again are no second one.

written(method(Policy, Name, Formula), Kind, Case) :- step(Case, Name, Formula, solver), case_posed(Case, Policy, Kind, _).
solved(Method, Kind, Case) :-
    written(Method, Kind, Case), Method = method(_, Name, _), value(Case, Name, _), not shaky(Case, Name).
shaky(Case, Name) :- doubted(Case, Name, _).

pair(Method, First, Second) :- solved(Method, Kind, First), solved(Method, Kind, Second), First < Second.
differ(First, Second) :- pair(_, First, Second), case_input(First, Name, X), not case_input(Second, Name, X).
repeats(Method, Second) :- pair(Method, First, Second), not differ(First, Second).

mined(Method, Kind) :-
    solved(Method, Kind, _), #count { Case : solved(Method, Kind, Case), not repeats(Method, Case) } >= method_recurrence.
method_support(Method, Case) :- mined(Method, Kind), solved(Method, Kind, Case).
method_reads(method(Policy, Name, Formula), Read) :- mined(method(Policy, Name, Formula), _), reads(Formula, Read).

% A case is familiar to a method if all that the method reads lies within the range of its supports.

met(Method, Read, X) :- method_support(Method, Case), method_reads(Method, Read), value(Case, Read, X).
range(Method, Read, Low, High) :-
    method_reads(Method, Read), Low = #min { X : met(Method, Read, X) }, High = #max { X : met(Method, Read, X) }.

concerns(Method, Case) :- mined(Method, Kind), Method = method(Policy, _, _), case_posed(Case, Policy, Kind, _).
sees(Method, Case, Read, X) :- concerns(Method, Case), method_reads(Method, Read), value(Case, Read, X).
unfamiliar(Method, Case) :- sees(Method, Case, Read, X), range(Method, Read, Low, _), X < Low.
unfamiliar(Method, Case) :- sees(Method, Case, Read, X), range(Method, Read, _, High), X > High.

% Blame. A method answers for a failure only if no other method's unchecked work went into it.

method_applied(method(Policy, Name, Formula), Case) :- taken(Case, Name, _, Formula, method), case_posed(Case, Policy, _, _).
failed(Method, Case, Postcondition) :-
    method_applied(Method, Case), Method = method(_, Name, Formula), breaks(Case, Name, Formula, Postcondition).
failed(Method, Case, should_be(Y)) :-
    method_applied(Method, Case), Method = method(_, Name, Formula), result(Case, Name, Formula, X),
    vouched(Case, Name), value(Case, Name, Y), X != Y.

unchecked(Case, Name) :- step(Case, Name, _, method), not vouched(Case, Name).
unchecked(Case, Name) :- unchecked(Case, Read), feeds(Case, Read, Name), not vouched(Case, Name).
excused(Method, Case) :- failed(Method, Case, _), Method = method(_, _, Formula), reads(Formula, Read), unchecked(Case, Read).
method_blamed(Method, Case, Postcondition) :- failed(Method, Case, Postcondition), not excused(Method, Case).

% A failure on new ground confines the method to the range of its supports. One on familiar ground costs it that kind
% of case, and with the last kind it is retired.

confined(Method) :- method_blamed(Method, Case, _), unfamiliar(Method, Case).
struck(Method, Kind) :- method_blamed(Method, Case, _), not unfamiliar(Method, Case), case_posed(Case, _, Kind, _).

method_covers(Method, Kind) :- mined(Method, Kind), not struck(Method, Kind).
method_bound(Method, Read, Low, High) :- confined(Method), range(Method, Read, Low, High).

method_status(Method, standing) :- method_covers(Method, _), not method_blamed(Method, _, _).
method_status(Method, narrowed) :- method_covers(Method, _), method_blamed(Method, _, _).
method_status(Method, retired) :- mined(Method, _), not method_covers(Method, _).

barred(Method, Case) :- confined(Method), unfamiliar(Method, Case).
applies(Method, Case) :- concerns(Method, Case), case_posed(Case, _, Kind, _), method_covers(Method, Kind), not barred(Method, Case).

% Conclusions. Each rests on its step, on its method's precondition, and on all that it read.

case_withdrawn(Case, Name, failed(Failed)) :- doubted(Case, Name, Failed).
case_withdrawn(Case, Name, policy_changed) :- case_step(Case, Name, _, _, _, _), not taken(Case, Name, _, _, _).
case_withdrawn(Case, Name, Status) :- lapsed(Case, Name, Method), method_status(Method, Status), Status != standing.
case_withdrawn(Case, Name, unsupported) :- lapsed(Case, Name, Method), not concerns(Method, Case).
case_withdrawn(Case, Name, lost(Read)) :- feeds(Case, Read, Name), case_withdrawn(Case, Read, _), not case_input(Case, Read, _).
lapsed(Case, Name, Method) :-
    method_applied(Method, Case), Method = method(_, Name, Formula), step(Case, Name, Formula, method), not applies(Method, Case).

case_concluded(Case, Name, X) :- case_input(Case, Name, X).
case_concluded(Case, Name, X) :- value(Case, Name, X), not case_withdrawn(Case, Name, _).

% Composition. The goal calls for a method, which calls for those that write what it reads.

method_fits(First, Second) :-
    method_covers(First, Kind), First = method(Policy, Name, _), method_reads(Second, Name), Second = method(Policy, _, _),
    method_covers(Second, Kind), First != Second.

wanted(Case, Goal) :- case_posed(Case, _, _, Goal), not case_concluded(Case, Goal, _).
wanted(Case, Read) :- useful(Method, Case, _), method_reads(Method, Read), not case_concluded(Case, Read, _).
useful(Method, Case, Name) :- wanted(Case, Name), applies(Method, Case), Method = method(_, Name, _).
waits(Method, Case) :- useful(Method, Case, _), method_reads(Method, Read), not case_concluded(Case, Read, _).

% Where two methods would give different values, one to which the case is familiar wins. Otherwise neither does.

tried(Case, Name, Formula) :- common(method(Policy, Name, Formula), Kind), case_posed(Case, Policy, Kind, _).
common(Method, Kind) :- written(Method, Kind, _), #count { Case : written(Method, Kind, Case) } >= method_recurrence.

would_give(Case, Name, Method, X) :-
    useful(Method, Case, Name), not waits(Method, Case), Method = method(_, _, Formula), worth(Case, Formula, X).
rival(Case, Method, Other) :- would_give(Case, Name, Method, X), would_give(Case, Name, Other, Y), X != Y.
contested(Method, Case) :- rival(Case, Method, Other), not unfamiliar(Other, Case).
contested(Method, Case) :- rival(Case, Method, _), unfamiliar(Method, Case).

method_offered(Case, Name, Formula) :-
    would_give(Case, Name, Method, _), Method = method(_, _, Formula), not contested(Method, Case),
    not method_applied(Method, Case), not doubted(Case, Name, _).
case_unsolved(Case) :- wanted(Case, _), not method_offered(Case, _, _).
