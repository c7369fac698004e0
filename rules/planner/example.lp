% A plan of formulas needs no model. The externals that read written plans come with engine.reasoning.strategies.planner.
#include "planner.lp".
#include "flaws.lp".
#include "formulas.lp".
#include "sources.lp".
#include "prompts.lp".
#include "wording.lp".
#include "methods.lp".

plan_input(revenue, "sales in the year").  input_value(revenue, number(1250)).
plan_input(cost, "cost of sales").         input_value(cost, number(1000)).

plan_piece(main, profit, formula(apply(subtract, name(revenue), name(cost))), "Find the profit.", 2).
plan_need(main, profit, 1, revenue).  plan_need(main, profit, 2, cost).

plan_piece(main, rate, formula(apply(divide, name(profit), name(revenue))), "Find the margin.", 2).
plan_need(main, rate, 1, profit).  plan_need(main, rate, 2, revenue).

plan_piece(main, healthy, ask(bool), "Is this margin healthy?", 1).
plan_need(main, healthy, 1, rate).

#show product/2.
#show piece_ready/2.
