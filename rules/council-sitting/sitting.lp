% One sitting of the council: who is asked what, and when. The wording is in prompts.lp, the result in minutes.lp.
%
% The caller writes:
%   sitting_brief(Words)                 what every seat reads first: the question, the exhibits, the briefing
%   sitting_question(Words)              the question alone
%   sitting_seat(Number, Seat, Charge)   numbered from 1. A seat's name is the role of its calls.
%   sitting_owes(Seat, Kind)             claim, objection, unknown, forecast, action or framing
%   sitting_exhibit(Name, Evidence), sitting_exhibits(Names)   Names is a tuple that ends in `none`
%   sitting_ballot(Choices, Words)       if the user names the positions: a tuple that ends in `abstain`
% It serves the model requests, and reads sitting_minute(Entry).

#relation sitting_brief(words: text) key().
#relation sitting_question(words: text) key().
#relation sitting_seat(number: int, seat: id, charge: text) key(number).
#relation sitting_owes(seat: id, kind: enum(claim, objection, unknown, forecast, action, framing)).
#relation sitting_exhibit(name: id, evidence: id) key(name).
#relation sitting_exhibits(names: id) key().
#relation sitting_ballot(choices: id, words: text) key().

chose(Seat, Part, Choice) :- model_reply(seat(Seat, Part), Choice).
said(Seat, Part, Words) :- model_text(seat(Seat, Part), Words).
failed(Seat, Part) :- model_failure(seat(Seat, Part), _).

% Framing. Without a ballot the positions are yes and no, or a seat names the alternatives.

willing(Number) :- sitting_seat(Number, Seat, _), sitting_owes(Seat, framing).
framer(Seat) :- not sitting_ballot(_, _), First = #min { Number : willing(Number) }, sitting_seat(First, Seat, _).
framer(Seat) :- not sitting_ballot(_, _), not willing(_), sitting_seat(1, Seat, _).

% The grammar of the last sentence tells which, more surely than a small model does. Where it does not, the seat says.

last_sentence(Words) :- sitting_question(Question), &regex.extract[Question, "(?s)^(?:.*[.?!:]\\s+)?(.+)$"](Words).
names_alternatives :- last_sentence(Words), &regex.matches[@regex.replace(Words, "(?i)\\bor not\\b", ""), "(?i)\\bor\\b"]().
plainly(open) :- last_sentence(Words), &regex.matches[Words, "(?i)^(what|which|who|where|when|why|how)\\b"]().
plainly(yes_or_no) :-
    last_sentence(Words), not names_alternatives,
    &regex.matches[Words, "(?i)^(do|does|did|is|are|was|were|should|shall|will|would|can|could|must|may|has|have)\\b"]().

framing(Seat, form, one_of((yes_or_no, open))) :- framer(Seat), not plainly(_), not names_alternatives.
form(Form) :- framer(_), plainly(Form).
form(open) :- framer(_), names_alternatives.
form(Form) :- chose(_, form, Form).
form(yes_or_no) :- failed(_, form).
yes_or_no :- form(yes_or_no).

framing(Seat, proposals, record(proposals(kind_of_answer(text), possible_answers(list(text, 2, 4))))) :- framer(Seat), form(open).

% An option that repeats an earlier one, in its words or by the seat's own verdict, is no position. A seat that
% finds none of them right abstains. Offered as a position beside two or more, that draws a small model's every vote.

option(1, A; 2, B) :- chose(_, proposals, proposals(_, ((A, B); (A, B, _); (A, B, _, _)))).
option(3, C) :- chose(_, proposals, proposals(_, ((_, _, C); (_, _, C, _)))).
option(4, D) :- chose(_, proposals, proposals(_, (_, _, _, D))).
spelt(N, @text.normal(Words)) :- option(N, Words).
copy(N) :- spelt(N, Words), spelt(M, Words), M < N.
copy(N) :- spelt(N, "").
copy(N) :- spelt(N, @text.of(Name)), sitting_exhibit(Name, _).
framing(Seat, same(M, N), one_of((different, same))) :-
    framer(Seat), option(M, _), option(N, _), M < N, not copy(M), not copy(N).
repeated(N) :- copy(N).
repeated(N) :- chose(_, same(_, N), same).

still_framing :- framing(Seat, Part, _), not model_settled(seat(Seat, Part)).
proposal(Place, Words) :-
    option(N, Words), not repeated(N), not still_framing, Place = #count { M : option(M, _), not repeated(M), M <= N }.
proposed(Count) :- proposal(Count, _), not proposal(Count + 1, _).

choices(Choices) :- sitting_ballot(Choices, _).
choices((yes, no, abstain)) :- yes_or_no.

% A position goes by its own words if all are short names, since a small model does not keep track of letters.

short_name(N, Name) :-
    proposal(N, Words), &text.length[Words](Length), Length <= 24, &text.to_id[Words](Name),
    Name != abstain, Name != none_of_these.
all_named :- proposed(Count), #count { Name : short_name(_, Name) } = Count.
position(N, Name) :- short_name(N, Name), all_named.
position(N, Letter) :- proposal(N, _), not all_named, letter(N, Letter).
letter(1, a; 2, b; 3, c; 4, d).

choices((A, none_of_these, abstain)) :- proposed(1), position(1, A).
choices((A, B, abstain)) :- proposed(2), position(1, A), position(2, B).
choices((A, B, C, abstain)) :- proposed(3), position(1, A), position(2, B), position(3, C).
choices((A, B, C, D, abstain)) :- position(1, A), position(2, B), position(3, C), position(4, D).

% The first round. No seat sees another's words, and one that fails at its first question is asked no more.

opening(Seat, stance, one_of(Choices)) :- sitting_seat(_, Seat, _), choices(Choices), not failed(Seat, form), not failed(Seat, same(_, _)).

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
