% The council's record: what a caller writes. Each atom about a deliberation D has D as its first argument.
%
% Read on in this order:
%   verdict.lp      evidence, the weighted vote, objections     council_verdict(D, Position), council_status(D, Status)
%   outcomes.lp     the clock, reviews, grades                  council_due(D, Seat), council_dissent(D, Seat, End)
%   reputation.lp   skill, calibration, trust                   council_reputation(Seat, W), council_trust(D, Basis)
%   memory.lp       what may be recalled, and as what           council_validity(D, V), council_authority(D, P)
% A constitution, such as the pack council-constitution, derives council_breach(D, Article, Subject).

#relation council_today(day: date) key().

% Before the seats speak. A seat's weight is its reputation on that day, so later grades leave the vote as it was.

#relation council_question(deliberation: id, words: text, day: date) key(deliberation).
#relation council_position(deliberation: id, position: id, words: text) key(deliberation, position).
#relation council_seat(deliberation: id, seat: id, weight: number) key(deliberation, seat).
#relation council_quorum(deliberation: id, seats: int) key(deliberation).
#relation council_judge(deliberation: id, name: text) key(deliberation).
#relation council_profile(deliberation: id, words: text) key(deliberation).
#relation council_consulted(deliberation: id).
#relation council_recalled(deliberation: id, earlier: id, similarity: number, validity: id) key(deliberation, earlier).
#relation council_briefed(deliberation: id, topic: id, words: text).

% Evidence is given(D, N), belief(Atom) or precedent(Earlier, Position). An exhibit is evidence that was on the table.

#relation council_given(deliberation: id, number: int, words: text) key(deliberation, number).
#relation council_exhibit(deliberation: id, name: id, evidence: id, words: text) key(deliberation, name).

% What the seats contribute. A stance is a position or `abstain`. A part is claim, objection or answer(Objector).

#relation council_first_stance(deliberation: id, seat: id, position: id) key(deliberation, seat).
#relation council_stance(deliberation: id, seat: id, position: id) key(deliberation, seat).
#relation council_absent(deliberation: id, seat: id, reason: text).
#relation council_claim(deliberation: id, seat: id, position: id, words: text) key(deliberation, seat).
#relation council_confidence(deliberation: id, seat: id, probability: number) key(deliberation, seat).
#relation council_objection(deliberation: id, seat: id, position: id, words: text) key(deliberation, seat).
#relation council_answer(deliberation: id, seat: id, objector: id, words: text) key(deliberation, seat, objector).
#relation council_cites(deliberation: id, seat: id, part: id, evidence: id).
#relation council_unknown(deliberation: id, seat: id, words: text).
#relation council_action(deliberation: id, seat: id, words: text).
#relation council_opinion(deliberation: id, seat: id, words: text) key(deliberation, seat).

% A forecast says that a position will prove right.

#relation council_forecast(deliberation: id, seat: id, position: id) key(deliberation, seat).
#relation council_probability(deliberation: id, seat: id, probability: number) key(deliberation, seat).
#relation council_horizon(deliberation: id, seat: id, days: int) key(deliberation, seat).
#relation council_falsifier(deliberation: id, seat: id, words: text) key(deliberation, seat).

% Afterwards. There is no verdict until the deliberation is closed.

#relation council_closed(deliberation: id).
#relation council_waiver(deliberation: id, article: id, by: text, reason: text) key(deliberation, article).
#relation council_grade(
    deliberation: id, seat: id, outcome: enum(correct, partial, incorrect), day: date, by: text, evidence: text
) key(deliberation, seat).
#relation council_review(deliberation: id, seat: id, day: date, by: text, note: text) key(deliberation, seat).

% If models spoke: a digest of what was asked, and the revisions at which their sitting began and ended.

#relation council_convened(deliberation: id, digest: text, revision: int) key(deliberation).
#relation council_adjourned(deliberation: id, revision: int) key(deliberation).

% A grade needs evidence, and a seat cannot count against its own side.
:- council_grade(_, _, _, _, _, "").
:- council_seat(_, _, Weight), Weight < 0.
