% One sitting of the council: who is asked what, and when. The wording is in prompts.lp, the result in minutes.lp.
%
% The caller writes:
%   sitting_brief(Words)                 what every seat reads first: the question, the exhibits, the briefing
%   sitting_seat(Number, Seat, Charge)   numbered from 1. A seat's name is the role of its calls.
%   sitting_owes(Seat, Kind)             claim, objection, unknown, forecast, action or framing
%   sitting_exhibit(Name, Evidence), sitting_exhibits(Names)   Names is a tuple that ends in `none`
%   sitting_ballot(Choices, Words)       if the user names the positions: a tuple that ends in `abstain`
% It serves the model requests, and reads sitting_minute(Entry).

#relation sitting_brief(words: text) key().
#relation sitting_seat(number: int, seat: id, charge: text) key(number).
#relation sitting_owes(seat: id, kind: enum(claim, objection, unknown, forecast, action, framing)).
#relation sitting_exhibit(name: id, evidence: id) key(name).
#relation sitting_exhibits(names: id) key().
#relation sitting_ballot(choices: id, words: text) key().

chose(Seat, Part, Choice) :- model_reply(seat(Seat, Part), Choice).
said(Seat, Part, Words) :- model_text(seat(Seat, Part), Words).
failed(Seat, Part) :- model_failure(seat(Seat, Part), _).

% Framing. Without a ballot, one seat says whether yes or no will do, and if not, proposes three answers.
% If it fails, the positions are yes and no.

willing(Number) :- sitting_seat(Number, Seat, _), sitting_owes(Seat, framing).
framer(Seat) :- not sitting_ballot(_, _), First = #min { Number : willing(Number) }, sitting_seat(First, Seat, _).
framer(Seat) :- not sitting_ballot(_, _), not willing(_), sitting_seat(1, Seat, _).

framing(Seat, form, one_of((yes_or_no, open))) :- framer(Seat).
framing(Seat, proposal(1), text) :- chose(Seat, form, open).
framing(Seat, proposal(N + 1), text) :- said(Seat, proposal(N), _), N < 3.

proposed :- said(_, proposal(3), _).
yes_or_no :- chose(_, form, yes_or_no).
yes_or_no :- failed(_, (form; proposal(_))).

choices(Choices) :- sitting_ballot(Choices, _).
choices((yes, no, abstain)) :- yes_or_no.
choices((a, b, c, abstain)) :- proposed.

% The first round. No seat sees another's words, and one that fails at its first question is asked no more.

opening(Seat, stance, one_of(Choices)) :- sitting_seat(_, Seat, _), choices(Choices), not failed(Seat, form).

backs(Seat, P) :- chose(Seat, stance, P), P != abstain.
opening(Seat, claim, text) :- backs(Seat, _), sitting_owes(Seat, claim).
opening(Seat, confidence, one_of(Scale)) :- backs(Seat, _), sitting_owes(Seat, (claim; forecast)), percentages(Scale).
opening(Seat, horizon, one_of(Scale)) :- backs(Seat, _), sitting_owes(Seat, forecast), horizons(Scale).
opening(Seat, falsifier, text) :- backs(Seat, _), sitting_owes(Seat, forecast).

opening(Seat, target, one_of(Choices)) :- chose(Seat, stance, _), sitting_owes(Seat, objection), choices(Choices).
opposes(Seat, P) :- chose(Seat, target, P), P != abstain.
opening(Seat, objection, text) :- opposes(Seat, _).

opening(Seat, Kind, text) :- chose(Seat, stance, _), sitting_owes(Seat, Kind), Kind = (unknown; action).

argued(Seat, Part) :- said(Seat, Part, _), Part = (claim; objection).
opening(Seat, evidence(Part), one_of(Names)) :- argued(Seat, Part), sitting_exhibits(Names), sitting_exhibit(_, _).
cites(Seat, Part, Name) :- chose(Seat, evidence(Part), Name), sitting_exhibit(Name, _).

still_opening :- opening(Seat, Part, _), not model_settled(seat(Seat, Part)).
opened :- choices(_), not still_opening.
dropped_out(Seat) :- opening(Seat, Part, _), failed(Seat, Part).
dropped_out(Seat) :- framing(Seat, Part, _), failed(Seat, Part).
heard(Seat) :- opened, chose(Seat, stance, _), not dropped_out(Seat).

% The second and last round. Each seat reads the first, and gives its final stance. The first seat with a claim for
% a position answers each objection to it that has evidence, or concedes by citing nothing.

answering(Seat, final, one_of(Choices)) :- heard(Seat), choices(Choices).

can_answer(Objector, Number) :-
    heard(Objector), opposes(Objector, P), cites(Objector, objection, _),
    heard(Seat), backs(Seat, P), argued(Seat, claim), sitting_seat(Number, Seat, _), Seat != Objector.
defends(Seat, Objector) :-
    can_answer(Objector, _), First = #min { Number : can_answer(Objector, Number) }, sitting_seat(First, Seat, _).

answering(Seat, evidence(answer(Objector)), one_of(Names)) :- defends(Seat, Objector), sitting_exhibits(Names).
answering(Seat, answer(Objector), text) :- cites(Seat, answer(Objector), _).

% If the council is split, no stance goes on record without its reason.

ends_on(Seat, P) :- chose(Seat, final, P), P != abstain.
split :- ends_on(_, P), ends_on(_, Other), P != Other.
explained(Seat) :- ends_on(Seat, P), backs(Seat, P), argued(Seat, claim).
answering(Seat, opinion, text) :- split, ends_on(Seat, _), not explained(Seat).
