% One template and one question. `tenet ask` takes the finalists from the rankers of a library.
#include "decision.lp".

shape_step(growth, 1, subtract, slot(1), slot(2)).
shape_step(growth, 2, divide, step(1), slot(2)).
threshold(0.75).

asked(q).
stated(q, this_year, 150, "$").
stated(q, last_year, 120, "$").
finalist(q, 1, growth, written, 900000).  takes(q, 1, 1, this_year).  takes(q, 1, 2, last_year).
finalist(q, 2, growth, written, 50000).   takes(q, 2, 1, last_year).  takes(q, 2, 2, this_year).

#show option/5.
#show decided/1.
