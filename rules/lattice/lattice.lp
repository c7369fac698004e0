% An is-a lattice, grown from extractions that may be wrong. A Claim is is_a(Kind, Wider) or alias(Name, Other).
%
% The caller writes
%   lattice_passage(Passage, Context, Text)      a Context is an independent source, such as one document
%   lattice_to_read(Passage)                     ask the model for its claims
%   lattice_extracted(Passage, Claim)
%   lattice_checked(Passage, Claim, Verdict)     an oracle's true or false; without one the judge is asked
%   lattice_denied(Claim)                        this is false, whether it is an edge or follows from several
%   lattice_affirmed(Claim)                      this edge is beyond blame
%
% The caller reads
%   lattice_reading(Passage, Text)               the model's reply, from which the caller extracts
%   lattice_status(Edge, Status)                 unverified, provisional, confirmed or withdrawn
%   lattice_support(Edge, Passage)
%   lattice_suspect(Edge, Denied)                it shares the blame with other edges, and stays
%   lattice_blamed(Edge, Denied)                 the blame is its alone
%   lattice_is_a(Kind, Wider), lattice_same(Name, Other)     what follows from the confirmed edges

#relation lattice_passage(passage: id, context: text, text: text) key(passage).
#relation lattice_to_read(passage: id).
#relation lattice_extracted(passage: id, claim: id).
#relation lattice_checked(passage: id, claim: id, verdict: bool) key(passage, claim).
#relation lattice_denied(claim: id).
#relation lattice_affirmed(claim: id).

model_request(lattice_read(Passage), Prompt, record(or_text(claims(Kinds, Names))), default, 0) :-
    lattice_to_read(Passage), lattice_passage(Passage, _, Text),
    Kinds = kinds(list(is_a(noun(text), category(text)), 0, 25)), Names = synonyms(list(alias(noun(text), synonym(text)), 0, 25)),
    &text.concat["Passage: ", Text, "\n\nList each thing in the passage with the category that the passage puts it in, ",
                 "and any synonyms that the passage gives. Write each as the passage's own noun, in the singular, ",
                 "with no article and no description."](Prompt).
lattice_listing(Passage, (Kinds; Names)) :-
    lattice_to_read(Passage), model_reply(lattice_read(Passage), claims(Kinds, Names)).
lattice_reading(Passage, Text) :- lattice_to_read(Passage), model_reply(lattice_read(Passage), text(Text)).
lattice_reading(Passage, Text) :- lattice_to_read(Passage), model_text(lattice_read(Passage), Text).

% An alias is one edge, whichever way round it is said.

said(Claim) :- lattice_extracted(_, Claim).
said(Claim) :- lattice_affirmed(Claim).
edge_of(is_a(A, B), is_a(A, B)) :- said(is_a(A, B)), A != B.
edge_of(alias(A, B), alias(A, B)) :- said(alias(A, B)), A < B.
edge_of(alias(A, B), alias(B, A)) :- said(alias(A, B)), A > B.

% Verification. The extractor's word counts for nothing, and a judge that fails to answer verifies nothing.

wording(is_a(A, B), Words) :- said(is_a(A, B)), &text.concat["\"", A, "\" is a kind of \"", B, "\""](Words).
wording(alias(A, B), Words) :- said(alias(A, B)), &text.concat["\"", A, "\" is another name for \"", B, "\""](Words).

to_judge(Passage, Claim, Words) :-
    lattice_extracted(Passage, Claim), edge_of(Claim, _), wording(Claim, Words), not lattice_checked(Passage, Claim, _).
model_request(lattice_judge(Passage, Claim), Prompt, bool, judge, 0) :-
    to_judge(Passage, Claim, Words), lattice_passage(Passage, _, Text),
    &text.concat["Passage: ", Text, "\n\nDoes the passage show that ", Words, "?"](Prompt).

verified(Passage, Claim) :- lattice_extracted(Passage, Claim), lattice_checked(Passage, Claim, true).
verified(Passage, Claim) :- to_judge(Passage, Claim, _), model_reply(lattice_judge(Passage, Claim), true).
lattice_support(Edge, Passage) :- verified(Passage, Claim), edge_of(Claim, Edge).

% Two supports must differ in their context and in their words: a copy is no second witness.

witness(Edge, Context, Text) :- lattice_support(Edge, Passage), lattice_passage(Passage, Context, Text).
supported(Edge) :- witness(Edge, _, _).
corroborated(Edge) :-
    supported(Edge), #count { Context : witness(Edge, Context, _) } >= 2, #count { Text : witness(Edge, _, Text) } >= 2.

extracted(Edge) :- lattice_extracted(_, Claim), edge_of(Claim, Edge).
lattice_status(Edge, unverified)  :- extracted(Edge), not supported(Edge).
lattice_status(Edge, provisional) :- supported(Edge), not corroborated(Edge), not lattice_blamed(Edge, _).
lattice_status(Edge, confirmed)   :- corroborated(Edge), not lattice_blamed(Edge, _).
lattice_status(Edge, withdrawn)   :- lattice_blamed(Edge, _).

link(is_a(A, B), A, B) :- supported(is_a(A, B)).
link(alias(A, B), A, B) :- supported(alias(A, B)).
link(alias(A, B), B, A) :- supported(alias(A, B)).

% The order. Confirmed edges that form a cycle cannot all be right, so none is used unless it is affirmed.

firm(Edge, A, B) :- link(Edge, A, B), lattice_status(Edge, confirmed).
reaches(A, B) :- firm(_, A, B).
reaches(A, C) :- reaches(A, B), firm(_, B, C).
circular(is_a(A, B)) :- firm(is_a(A, B), A, B), reaches(B, A), not cleared(is_a(A, B)).
lattice_suspect(Edge, cycle) :- circular(Edge).

same(A, B) :- firm(alias(_, _), A, B).
same(A, C) :- same(A, B), firm(alias(_, _), B, C).
below(A, B) :- firm(is_a(A, B), A, B), not circular(is_a(A, B)).
above(A, B) :- below(A, B).
above(A, C) :- same(A, B), below(B, C).
above(A, C) :- above(A, B), below(B, C).
above(A, C) :- above(A, B), same(B, C).

lattice_is_a(A, B) :- above(A, B), A != B, not lattice_denied(is_a(A, B)).
lattice_same(A, B) :- same(A, B), A != B, not lattice_denied(alias(A, B)), not lattice_denied(alias(B, A)).
