% The wording. A prompt is the text that the round shares, then the seat's charge, then one question, so that a local
% model reads the shared part once.

percentages((percent_10, percent_30, percent_50, percent_60, percent_70, percent_80, percent_90, percent_95)).
percent(percent_10, 0.1; percent_30, 0.3; percent_50, 0.5; percent_60, 0.6).
percent(percent_70, 0.7; percent_80, 0.8; percent_90, 0.9; percent_95, 0.95).
horizons((days_7, days_30, days_90, days_180, days_365)).
days(days_7, 7; days_30, 30; days_90, 90; days_180, 180; days_365, 365).

wording(form, "Can the question be answered with yes or no, or is it open?").
wording(proposals, "Say what kind of answer the question wants, such as a day, a place or a name. Then give its possible answers, in one to three words each, with no reasons. Each must exclude the others.").
wording(same(M, N), "Are these the same answer to the question, or different answers?") :- framing(_, same(M, N), _).
wording(stance, "Which position do you take?") :- not proposed(_).
wording(stance, "Which position do you take? Abstain only if none of them will do.") :- proposed(_).
wording(claim, "What is your main reason? Reply in one short sentence.").
wording(confidence, "How likely is it that your position proves right?").
wording(horizon, "How long until it is known whether your position was right?").
wording(falsifier, "What observation would prove your position wrong? Reply in one short sentence.").
wording(target, "Which position do you object to? Abstain if you object to none.").
wording(objection, "What is your objection? Reply in one short sentence.").
wording(unknown, "What is the most important thing that is not known? Reply in one short sentence.").
wording(action, "What should be done next? Reply in one short sentence.").
wording(evidence((claim; objection)), "Which exhibit shows this? Say none if no exhibit does.").
wording(final, "You have heard the others. Which position do you take now?") :- not proposed(_).
wording(final, "You have heard the others. Which position do you take now? Abstain only if none of them will do.") :- proposed(_).
wording(evidence(answer(Objector)), "Which exhibit answers this objection? Say none to concede it.") :-
    defends(_, Objector).
wording(answer(Objector), "What is your answer to this objection? Reply in one short sentence.") :-
    defends(_, Objector).
wording(opinion, "Why do you hold this position? Reply in one short sentence.").

% What a seat is reminded of before a question. Words that pass from one prompt to another are cut to 300 characters.

quote(Seat, Part, Short) :- said(Seat, Part, Words), &text.slice[Words, 0, 300](Short).

proposals(0, "").
proposals(N + 1, @text.concat(Before, "\n- ", P)) :- proposals(N, Before), position(N + 1, P), all_named.
proposals(N + 1, @text.concat(Before, "\n- ", P, ": ", @text.slice(Words, 0, 300))) :-
    proposals(N, Before), position(N + 1, P), proposal(N + 1, Words), not all_named.

reminder(Seat, Part, "") :- sitting_seat(_, Seat, _), Part = (form; proposals; stance; target; unknown; final).
reminder(Seat, same(M, N), Text) :-
    framing(Seat, same(M, N), _), option(M, One), option(N, Other),
    &text.concat["\nOne answer: ", @text.slice(One, 0, 300), "\nAnother: ", @text.slice(Other, 0, 300)](Text).
reminder(Seat, Part, Text) :-
    chose(Seat, stance, P), Part = (claim; confidence; horizon; falsifier; action),
    &text.concat["\nYour position is: ", P](Text).
reminder(Seat, objection, Text) :- opposes(Seat, P), &text.concat["\nYou object to the position: ", P](Text).
reminder(Seat, evidence(Part), Text) :-
    argued(Seat, Part), quote(Seat, Part, Words), &text.concat["\nYou said: ", Words](Text).
reminder(Seat, (evidence(answer(Objector)); answer(Objector)), Text) :-
    defends(Seat, Objector), quote(Objector, objection, Words),
    &text.concat["\nThe ", Objector, " objects to your position: ", Words](Text).
reminder(Seat, opinion, Text) :- ends_on(Seat, P), &text.concat["\nYour final position is: ", P](Text).

% What each round shares.

ballot(Words) :- sitting_ballot(_, Words).
ballot("\n- yes\n- no") :- yes_or_no.
ballot(@text.concat(Words, "\n- none_of_these")) :- proposed(1), proposals(1, Words).
ballot(Words) :- proposed(Count), proposals(Count, Words), Count > 1.
papers(Text) :- sitting_brief(Brief), ballot(Words), &text.concat[Brief, "\n\nPositions:", Words](Text).

source(Seat, Part, Name) :- cites(Seat, Part, Name).
source(Seat, Part, "no exhibit") :- argued(Seat, Part), not cites(Seat, Part, _).

remark(Seat, stance, Text) :- heard(Seat), chose(Seat, stance, P), &text.concat["\n- ", Seat, ": ", P, "."](Text).
remark(Seat, claim, Text) :-
    heard(Seat), quote(Seat, claim, Words), source(Seat, claim, Name), &text.concat[" ", Words, " (", Name, ")"](Text).
remark(Seat, objection, Text) :-
    heard(Seat), opposes(Seat, P), quote(Seat, objection, Words), source(Seat, objection, Name),
    &text.concat[" Objects to ", P, ": ", Words, " (", Name, ")"](Text).
remark_or_none(Seat, Part, Text) :- remark(Seat, Part, Text).
remark_or_none(Seat, Part, "") :-
    opened, sitting_seat(_, Seat, _), Part = (stance; claim; objection), not remark(Seat, Part, _).
remarks(Number, Text) :-
    sitting_seat(Number, Seat, _), remark_or_none(Seat, stance, Stance), remark_or_none(Seat, claim, Claim),
    remark_or_none(Seat, objection, Objection), &text.concat[Stance, Claim, Objection](Text).

first_round(0, "\n\nWhat the seats said:") :- opened.
first_round(N + 1, Text) :- first_round(N, Before), remarks(N + 1, More), &text.concat[Before, More](Text).
debate(Text) :-
    papers(Papers), first_round(Last, Said), sitting_seat(Last, _, _), not sitting_seat(Last + 1, _, _),
    &text.concat[Papers, Said](Text).

question(Seat, Part, Type, Shared) :- framing(Seat, Part, Type), sitting_brief(Shared).
question(Seat, Part, Type, Shared) :- opening(Seat, Part, Type), papers(Shared).
question(Seat, Part, Type, Shared) :- answering(Seat, Part, Type), debate(Shared).

model_request(seat(Seat, Part), Prompt, Type, Seat, 0) :-
    question(Seat, Part, Type, Shared), sitting_seat(_, Seat, Charge), reminder(Seat, Part, Reminder),
    wording(Part, Words),
    &text.concat[Shared, "\n\nYou are the ", Seat, " on this council. ", Charge, Reminder, "\n", Words](Prompt).
