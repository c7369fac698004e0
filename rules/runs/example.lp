% Two orders, two retries and one stronger model, with a fold that adds up the results.
% Try: tenet solve example.lp --pack runs

#include "runs.lp".

run_item(1, order(tea, 2)).  run_item(2, order(cake, 1)).
run_retries(2).  run_backoff(0.5).  run_tier(1, large).

item_attempt(1, 1, 0, done, "").  item_result(1, cost(5)).

total(Sum) :- run_may_fold, Sum = #sum { Cost, Item : item_result(Item, cost(Cost)) }.
