% Cases, the steps that solve them, and the checks that those steps meet. Nothing here knows of methods.
%
% The caller writes
%   case_policy(Policy, Terms)                        the words that its cases are solved under
%   case_postcondition(Policy, Name, Op, Formula)     Name Op Formula must hold; Op is "<", "<=", "=", ">=" or ">"
%   case_posed(Case, Policy, Kind, Goal)
%   case_input(Case, Name, Value)
%   case_sent(Case, Prompt, Sample)                   ask the solver for a plan
%   case_step(Case, Name, Turn, Formula, By, Terms)   By is `solver` or `method`; the latest Turn counts
%   case_observed(Case, Name, Value, Terms)           an oracle gives the right value
%   case_rejected(Case, Name, Value, Terms)           a judge says that this one is wrong
%   case_redone(Case, Name)                           the solver was asked because this value had failed
%
% The caller reads
%   case_plan(Case, Text)                             the solver's reply
%   case_failure(Case, Name, Postcondition)
%
% A formula is the planner's: number(X), name(Name) or apply(Operation, Left, Right). Steps and checks carry the
% terms that they were made under, and count only while those are the policy's.

#relation case_policy(policy: id, terms: text) key(policy).
#relation case_postcondition(policy: id, name: id, op: text, formula: id).
#relation case_posed(case: id, policy: id, kind: id, goal: id) key(case).
#relation case_input(case: id, name: id, value: number) key(case, name).
#relation case_sent(case: id, prompt: text, sample: int) key(case).
#relation case_step(case: id, name: id, turn: int, formula: id, by: enum(solver, method), terms: text) key(case, name, turn).
#relation case_observed(case: id, name: id, value: number, terms: text) key(case, name).
#relation case_rejected(case: id, name: id, value: number, terms: text).
#relation case_redone(case: id, name: id).
#relation operands(case: id, term: id, operation: id, left: number, right: number).

case_plan(Case, Text) :- case_sent(Case, Prompt, Sample), &llm.text[Prompt, default, Sample](Text).

under(Case, Terms) :- case_posed(Case, Policy, _, _), case_policy(Policy, Terms).
taken(Case, Name, Turn, Formula, By) :- case_step(Case, Name, Turn, Formula, By, Terms), under(Case, Terms).
replaced(Case, Name, Turn) :- taken(Case, Name, Turn, _, _), taken(Case, Name, Later, _, _), Later > Turn.
step(Case, Name, Formula, By) :-
    taken(Case, Name, Turn, Formula, By), not replaced(Case, Name, Turn), not case_input(Case, Name, _).

% What a formula reads.

within(Formula, Formula) :- case_step(_, _, _, Formula, _, _).
within(Formula, (Left; Right)) :- within(Formula, apply(_, Left, Right)).
reads(Formula, Name) :- within(Formula, name(Name)).
feeds(Case, Read, Name) :- step(Case, Name, Formula, _), reads(Formula, Read).

% Values, exactly. A step that was replaced is still worked out, on today's inputs, so that blame can be settled.

term(Case, Formula) :- tried(Case, _, Formula).
term(Case, Formula) :- demands(Case, _, _, Formula).
term(Case, (Left; Right)) :- term(Case, apply(_, Left, Right)).
tried(Case, Name, Formula) :- taken(Case, Name, _, Formula, _).
demands(Case, Name, Op, Formula) :- case_posed(Case, Policy, _, _), case_postcondition(Policy, Name, Op, Formula).

value(Case, Name, X) :- case_input(Case, Name, X).
value(Case, Name, X) :- step(Case, Name, Formula, _), worth(Case, Formula, X).

half(Case, apply(Operation, Left, Right), Operation, A, Right) :-
    term(Case, apply(Operation, Left, Right)), worth(Case, Left, A).
operands(Case, Term, Operation, A, B) :- half(Case, Term, Operation, A, Right), worth(Case, Right, B).

worth(Case, number(X), X)  :- term(Case, number(X)).
worth(Case, name(Name), X) :- term(Case, name(Name)), value(Case, Name, X).
worth(Case, Term, A + B) :- operands(Case, Term, add, A, B).
worth(Case, Term, A - B) :- operands(Case, Term, subtract, A, B).
worth(Case, Term, A * B) :- operands(Case, Term, multiply, A, B).
worth(Case, Term, A / B) :- operands(Case, Term, divide, A, B), B != 0.
worth(Case, Term, X) :- operands(Case, Term, min, A, B), &math.min[A, B](X).
worth(Case, Term, X) :- operands(Case, Term, max, A, B), &math.max[A, B](X).
worth(Case, Term, X) :- operands(Case, Term, power, A, B), |B| <= 400, A > 0, &math.pow[A, B](X).

% Postconditions.

result(Case, Name, Formula, X) :- taken(Case, Name, _, Formula, _), worth(Case, Formula, X).
limit(Case, Name, Op, Bound, Y) :- demands(Case, Name, Op, Bound), worth(Case, Bound, Y).
compared(Case, Name, Formula, X, Op, Bound, Y) :- result(Case, Name, Formula, X), limit(Case, Name, Op, Bound, Y).
observed(Case, Name, X) :- case_observed(Case, Name, X, Terms), under(Case, Terms).
rejected(Case, Name, X) :- case_rejected(Case, Name, X, Terms), under(Case, Terms).

breaks(Case, Name, Formula, ensures(Op, Bound)) :- compared(Case, Name, Formula, X, Op, Bound, Y), X < Y, Op = (">"; ">="; "=").
breaks(Case, Name, Formula, ensures(Op, Bound)) :- compared(Case, Name, Formula, X, Op, Bound, Y), X > Y, Op = ("<"; "<="; "=").
breaks(Case, Name, Formula, ensures(Op, Bound)) :- compared(Case, Name, Formula, X, Op, Bound, X), Op = ("<"; ">").
breaks(Case, Name, Formula, should_be(Y)) :- result(Case, Name, Formula, X), observed(Case, Name, Y), X != Y.
breaks(Case, Name, Formula, wrong(X)) :- result(Case, Name, Formula, X), rejected(Case, Name, X).

case_failure(Case, Name, Postcondition) :- step(Case, Name, Formula, _), breaks(Case, Name, Formula, Postcondition).

% A value that has passed speaks for those that it came from. One that has failed puts the rest in doubt.

vouched(Case, Name) :- observed(Case, Name, X), value(Case, Name, X).
vouched(Case, Name) :- case_redone(Case, Name), step(Case, Name, _, solver), value(Case, Name, _), not case_failure(Case, Name, _).
vouched(Case, Read) :- vouched(Case, Name), feeds(Case, Read, Name), not case_failure(Case, Read, _).

doubted(Case, Name, Name) :- case_failure(Case, Name, _).
doubted(Case, Read, Failed) :- doubted(Case, Name, Failed), feeds(Case, Read, Name), step(Case, Read, _, _), not vouched(Case, Read).
