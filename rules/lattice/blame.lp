% Blame. A denied claim accuses the edges on every path that leads to it. An affirmed edge is cleared.

ends(is_a(A, B), A, B) :- lattice_denied(is_a(A, B)).
ends(alias(A, B), A, B) :- lattice_denied(alias(A, B)).
cleared(Edge) :- lattice_affirmed(Claim), edge_of(Claim, Edge).

% The steps that lead on from the start of a denied claim. Only aliases lead to an alias.

visits(Denied, A) :- ends(Denied, A, _).
visits(Denied, B) :- leads(Denied, _, _, B).
leads(is_a(X, Y), Edge, A, B) :- visits(is_a(X, Y), A), link(Edge, A, B).
leads(alias(X, Y), alias(P, Q), A, B) :- visits(alias(X, Y), A), link(alias(P, Q), A, B).

% An edge is blamed alone if the rest of some path is cleared.

sure_from(Denied, A) :- ends(Denied, A, _).
sure_from(Denied, B) :- sure_from(Denied, A), leads(Denied, Edge, A, B), cleared(Edge).
sure_to(Denied, B) :- ends(Denied, _, B).
sure_to(Denied, A) :- sure_to(Denied, B), leads(Denied, Edge, A, B), cleared(Edge).

lattice_blamed(Edge, Denied) :- sure_from(Denied, A), leads(Denied, Edge, A, B), sure_to(Denied, B), not cleared(Edge).

% On a path that is still whole, the blame is shared. A path does not go out along an alias and come back by it.

intact(Denied, Edge, A, B) :- leads(Denied, Edge, A, B), not lattice_blamed(Edge, _).
accused(Denied, Edge) :- intact(Denied, Edge, _, _), not cleared(Edge).

before(Denied, Edge, A) :- accused(Denied, Edge), ends(Denied, A, _).
before(Denied, Edge, B) :- before(Denied, Edge, A), intact(Denied, Other, A, B), Other != Edge.
after(Denied, Edge, B) :- accused(Denied, Edge), ends(Denied, _, B).
after(Denied, Edge, A) :- after(Denied, Edge, B), intact(Denied, Other, A, B), Other != Edge.

lattice_suspect(Edge, Denied) :- intact(Denied, Edge, A, B), before(Denied, Edge, A), after(Denied, Edge, B).
