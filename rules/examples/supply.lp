% Reordering: what is running out, how much to order, and which deliveries are overdue.
%
% Shows: aggregates, defaults through negation, and a deadline on a clock that the host tells.
% Facts: part/4, stock/3, reserved/3, purchase/4, received/1, today/1. Days are numbered.
% Gives: available/2, reorder/3, spend/1, and unmet/2 for an overdue purchase.
% Try:   tenet repl supply.lp, and there: tell today(15)

#relation part(name: id, minimum: int, pack: int, unit_price: number) key(name).
#relation stock(part: id, site: id, units: int) key(part, site).
#relation reserved(job: id, part: id, units: int) key(job, part).
#relation purchase(number: id, part: id, units: int, due: int) key(number).
#relation received(purchase: id) open.
% With an empty key there is one row at most, so telling a new day replaces the old one.
#relation today(day: int) key().

part(bolt, 500, 200, 0.12).
part(gasket, 40, 25, 1.85).
part(valve, 10, 4, 37.50).

stock(bolt, north, 300).    stock(bolt, south, 300).
stock(gasket, north, 30).
stock(valve, south, 6).

reserved(job7, bolt, 350).
reserved(job7, valve, 2).

purchase(po1, gasket, 25, 14).

today(10).

% No rule reads a real clock. This concept holds until the host tells a day past the deadline.
#concept expected(Purchase) {
    require purchase(Purchase, _, _, Due), not received(Purchase), today(Day).
    ensure  Day <= Due else "was due on day {Due}".
}

% A sum runs over distinct tuples. Without `Site`, two sites with 300 bolts would count once.
#concept available(Part, Units) {
    require part(Part, _, _, _).
    let     InStock  = #sum { N, Site : stock(Part, Site, N) }.
    let     Promised = #sum { N, Job : reserved(Job, Part, N) }.
    let     Coming   = #sum { N, Purchase : purchase(Purchase, Part, N, _), expected(Purchase) }.
    let     Units    = InStock - Promised + Coming.
}

% Division in a concept is exact, so rounding up to whole packs is a step of its own.
#concept reorder(Part, Units, Cost) {
    require part(Part, Minimum, Pack, Price), available(Part, Available), Available < Minimum.
    require &math.ceil[(Minimum - Available) / Pack](Packs).
    let     Units = Packs * Pack, Cost = Units * Price.
}

spend(Total) :- Total = #sum { Cost, Part : reorder(Part, _, Cost) }.

:- stock(_, _, Units), Units < 0.

#show available/2.
#show reorder/3.
#show spend/1.
#show unmet/2.
