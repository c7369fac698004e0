% Suppliers' letters, read by a model, and checked against the dock's capacity.
% Try, in this folder: tenet solve letters.lp march.lp --replay

#relation letter(name: id, words: text) key(name).
#relation delivery(supplier: text, pallets: int, day: date).

#const dock_pallets = 50.

#concept delivery(Supplier, Pallets, Day) {
    require letter(_, Words).
    ask each delivery(Supplier, Pallets, Day) from "Which deliveries of pallets are promised?" in Words.
}

load(Day, Total) :- delivery(_, _, Day), Total = #sum { Pallets, Supplier : delivery(Supplier, Pallets, Day) }.
overbooked(Day) :- load(Day, Total), Total > dock_pallets.

#show delivery/3.  #show overbooked/1.
