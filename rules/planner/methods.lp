% Stock methods: plans with their inputs left open. A piece's needs fill them in order. The caller may tell more.

#relation stock_method(name: id, plan: text) key(name).
#relation stock_method_takes(name: id, position: int, parameter: id) key(name, position).

stock_method(growth, "change = now - before\nrate = change / before").
stock_method_takes(growth, 1, now).  stock_method_takes(growth, 2, before).

stock_method(compound_growth, "factor = now / before\nrate = factor ^ (1 / periods) - 1").
stock_method_takes(compound_growth, 1, now).  stock_method_takes(compound_growth, 2, before).
stock_method_takes(compound_growth, 3, periods).

stock_method(margin, "profit = revenue - cost\nrate = profit / revenue").
stock_method_takes(margin, 1, revenue).  stock_method_takes(margin, 2, cost).
