% Two orders were solved by the same two steps, so the third is offered them, one after the other.
% Try: tenet solve example.lp --pack methods

#include "cases.lp".
#include "methods.lp".

#const net_formula = apply(multiply, name(price), name(count)).
#const total_formula = apply(add, name(net), number(5)).

case_policy(orders, "Postage is 5.").
case_postcondition(orders, total, ">", name(net)).

case_posed((a; b; c), orders, retail, total).
case_input(a, price, 10).  case_input(a, count, 2).
case_input(b, price, 30).  case_input(b, count, 4).
case_input(c, price, 20).  case_input(c, count, 3).

case_step((a; b), net, 1, net_formula, solver, "Postage is 5.").
case_step((a; b), total, 1, total_formula, solver, "Postage is 5.").

#show method_status/2.
#show method_offered/3.
