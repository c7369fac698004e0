% The rules of benefit.lp for plain clingo, which has no decimals, dates or text functions.
% Money is in pence and a date is the number yyyymmdd. An empty cell is `none`.
% Text arrives already read: a postcode as its area, and notes as `student`, `carer` or `sanction`.
#const taper = 55.
#const savings_cap = 1600000.
#const child_rate = 28792.

rent(H, R)    :- household(H,_,_,R,_,_), R != none.
savings(H, S) :- household(H,_,_,_,S,_), S != none.
dob(P, D)     :- person(P,_,_,D,_,_,_,_,_), D != none.
visa_end(P,D) :- person(P,_,_,_,_,_,_,D,_), D != none.
ended(I)      :- income(I,_,_,_,_,_,D), D != none, today(Now), D < Now.
disabled(P)   :- person(P,_,_,_,_,"Y",_,_,_).
member(H, P)  :- person(P,H,_,_,_,_,_,_,_).
hh(H)         :- household(H,_,_,_,_,_).

age(P, (Now-D)/10000) :- dob(P, D), today(Now).
student(P)    :- person(P,_,_,_,_,_,_,_,student).
carer(P)      :- person(P,_,_,_,_,_,_,_,carer).
sanctioned(P) :- person(P,_,_,_,_,_,_,_,sanction).
dependant(P)  :- person(P,_,_,_,child,_,_,_,_), age(P, A), A < 16.
dependant(P)  :- person(P,_,_,_,child,_,_,_,_), age(P, A), A < 20, student(P).
head(H, P)    :- person(P,H,_,_,head,_,_,_,_).
couple(H)     :- person(_,H,_,_,partner,_,_,_,_).
resident(P)   :- person(P,_,_,_,_,_,("citizen";"resident"),_,_).
% Adding 600 is adding six months, since today lies in the first half of a year.
resident(P)   :- person(P,_,_,_,_,_,"visa",_,_), visa_end(P, E), today(Now), Now + 600 <= E.
remote(H)     :- household(H,("ZE";"HS"),_,_,_,_).

per_year(weekly, 52). per_year(monthly, 12). per_year(annual, 1).
monthly(I,P,K,(A*X+6)/12) :- income(I,P,K,A,F,S,_), per_year(F,X), today(Now), S <= Now, not ended(I).
earned(H, E)   :- hh(H), E = #sum { M,I : member(H,P), monthly(I,P,(wage;self_employed),M) }.
unearned(H, U) :- hh(H), U = #sum { M,I : member(H,P), monthly(I,P,pension,M) }.
children(H, N) :- hh(H), N = #count { P : member(H,P), dependant(P) }.
capital(H, S)  :- savings(H, S).
capital(H, 0)  :- hh(H), not savings(H, _).
tariff(H, 435 * ((S-600000+24999)/25000)) :- capital(H, S), S > 600000.
tariff(H, 0)   :- capital(H, S), S <= 600000.
has_disabled(H) :- member(H,P), disabled(P).
limit_exempt(H) :- has_disabled(H).
element(H, standard, 61760) :- couple(H).
element(H, standard, 39345) :- hh(H), not couple(H).
element(H, child, N * child_rate) :- children(H, N), limit_exempt(H).
element(H, child, (N+2-|N-2|)/2 * child_rate) :- children(H, N), not limit_exempt(H).
element(H, housing, (R+95000-|R-95000|)/2) :- household(H,_,rent,_,_,_), rent(H, R).
element(H, housing, R) :- household(H,_,social_rent,_,_,_), rent(H, R).
element(H, carer, 19831) :- member(H,P), carer(P).
element(H, remote, 4550) :- remote(H).
maximum(H, M)  :- hh(H), M = #sum { A,K : element(H,K,A) }.
allowance(H, 40400) :- children(H, N), N > 0.
allowance(H, 0)     :- children(H, 0).

eligible(H) :- head(H, P), age(P, A), 18 <= A < 66, resident(P), capital(H, S), S <= savings_cap.
% Only a positive amount has to round as it does in benefit.lp.
gross(H, (100*(M-U-T) - taper*((E-W+|E-W|)/2) + 50)/100) :-
    eligible(H), maximum(H,M), earned(H,E), unearned(H,U), tariff(H,T), allowance(H,W).
under_sanction(H) :- head(H,P), sanctioned(P), not has_disabled(H).
award(H, X) :- gross(H, X), X > 0, not under_sanction(H).
award(H, (6*X+5)/10) :- gross(H, X), X > 0, under_sanction(H).
review_due(H, D+10000) :- award(H,_), household(H,_,_,_,_,D), D\10000 != 229.
review_due(H, D+9999)  :- award(H,_), household(H,_,_,_,_,D), D\10000 = 229.
% Pounds and pence are summed apart, since a large total in pence does not fit in 32 bits.
total_cost(L + P/100, P\100) :- L = #sum { X/100,H : award(H,X) }, P = #sum { X\100,H : award(H,X) }.
:- person(P,H,_,_,_,_,_,_,_), not hh(H).
