% The council's constitution. `tenet council init` makes a copy to edit, and `--constitution FILE` puts it in force.
%
% An article is a fact council_article(Name, Words), and rules that derive council_breach(D, Name, Subject) for a
% deliberation D. A verdict with a breach is rejected and not believed, unless council_waiver(D, Name, By, Reason) is
% on record. The rules may read what the council pack does, up to council_prevails(D, Position): the position that
% would be the verdict.

council_article(evidence, "A claim needs evidence that exists in the ledger.").
council_article(forecast, "A forecast needs a probability, a horizon and a condition that would falsify it.").
council_article(uncertainty, "Uncertainty is stated: each claim comes with a confidence short of certainty.").
council_article(precedent, "Precedent is consulted, and a disproven conclusion is no authority.").
council_article(minority, "No minority opinion is left out.").

% A claim without evidence is struck. The verdict is rejected if no claim for it is left.
council_breach(D, evidence, Seat) :- council_prevails(D, P), council_asserts(D, Seat, P), not council_rests_on(D, _).

council_breach(D, forecast, Seat) :-
    council_prevails(D, P), council_forecast(D, Seat, P), council_present(D, Seat), not council_staked(D, Seat, P).

council_breach(D, uncertainty, Seat) :-
    council_prevails(D, P), council_asserts(D, Seat, P),
    #count { Confidence : council_confidence(D, Seat, Confidence), 0 < Confidence, Confidence < 1 } = 0.

council_breach(D, precedent, council) :- council_prevails(D, _), not council_consulted(D).
council_breach(D, precedent, Seat) :-
    council_prevails(D, P), council_asserts(D, Seat, P), council_cites_disproven(D, Seat, claim).

council_breach(D, minority, Seat) :-
    council_prevails(D, _), council_dissents(D, Seat, P),
    not council_claim(D, Seat, P, _), not council_opinion(D, Seat, _).
