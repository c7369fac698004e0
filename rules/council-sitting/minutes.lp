% The minutes. An entry such as claim(Seat, P, Words) goes into the record as council_claim(D, Seat, P, Words).
% A seat with any failed call is absent, and nothing else of it is entered.

sitting_minute(position(yes, "yes"); position(no, "no")) :- yes_or_no.
sitting_minute(position(P, Words)) :- proposal(N, Words), position(N, P).
sitting_minute(position(none_of_these, "none of these")) :- proposed(1).

sitting_minute(absent(Seat, Reason)) :- model_failure(seat(Seat, _), Reason).
stayed(Seat) :- chose(Seat, final, _), not failed(Seat, _).

sitting_minute(first_stance(Seat, P)) :- stayed(Seat), chose(Seat, stance, P).
sitting_minute(stance(Seat, P)) :- stayed(Seat), chose(Seat, final, P).
sitting_minute(opinion(Seat, Words)) :- stayed(Seat), said(Seat, opinion, Words).

sure(Seat, Probability) :- stayed(Seat), chose(Seat, confidence, Choice), percent(Choice, Probability).
sitting_minute(claim(Seat, P, Words)) :- stayed(Seat), backs(Seat, P), said(Seat, claim, Words).
sitting_minute(confidence(Seat, Probability)) :- sure(Seat, Probability).
sitting_minute(objection(Seat, P, Words)) :- stayed(Seat), opposes(Seat, P), said(Seat, objection, Words).
sitting_minute(answer(Seat, Objector, Words)) :- stayed(Seat), said(Seat, answer(Objector), Words).
sitting_minute(cites(Seat, Part, Evidence)) :- stayed(Seat), cites(Seat, Part, Name), sitting_exhibit(Name, Evidence).
sitting_minute(unknown(Seat, Words)) :- stayed(Seat), said(Seat, unknown, Words).
sitting_minute(action(Seat, Words)) :- stayed(Seat), said(Seat, action, Words).

% A forecast is made in the first round, so it shows the seat's own skill, and stays staked if the seat comes round.

sitting_minute(forecast(Seat, P)) :- stayed(Seat), backs(Seat, P), sitting_owes(Seat, forecast).
sitting_minute(probability(Seat, Probability)) :- sure(Seat, Probability), sitting_owes(Seat, forecast).
sitting_minute(horizon(Seat, Days)) :- stayed(Seat), chose(Seat, horizon, Choice), days(Choice, Days).
sitting_minute(falsifier(Seat, Words)) :- stayed(Seat), said(Seat, falsifier, Words).
