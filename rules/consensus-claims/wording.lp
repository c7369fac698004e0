% With no judge, claims come from the wording alone. Integrity is then never high.
%
% The caller writes, beside the facts of claims.lp
%   consensus_guessed(Q, M, Value)           the main claim, if the wording suggests one
%   consensus_states(Q, M, Subject, Attribute, Value)      what one of its sentences says, taken literally
%   consensus_point(Q, M, Subject, Attribute, Value, Sentence)   a sentence on which the other answers are examined;
%                                            the Subject is `unknown` if the caller could not tell
%   consensus_gist(Q, M, Subject, Quality, Scope, Polarity)      a clause less its emphasis, as "drug", "safe",
%                                            "for children", no. The Subject may be "it", and the Scope empty
%   consensus_legacy(Q)                      to replay a turn of version 0.1, whose judge worked from the wording too

by_wording(Q) :- consensus_text(Q, _, _), not typed(Q).

guessed(Q, M) :- consensus_guessed(Q, M, _), by_wording(Q).
spelt(Q, M, Value) :- consensus_guessed(Q, M, Value), by_wording(Q).
consensus_claim(Q, M, S, A, Value) :- consensus_states(Q, M, S, A, Value), S != unknown, by_wording(Q).
consensus_claim(Q, M, Subject, A, Value) :-
    consensus_states(Q, M, unknown, A, Value), subject(Q, unknown, A, Subject), by_wording(Q).

% A gist that one answer affirms and another denies is a conflict. "It" fits any subject, and no scope
% fits any scope. So loose a match never makes an agreement, and an answer that says both takes no side.

sides(Q, M, S, Quality, Scope, V) :-
    consensus_gist(Q, M, S, Quality, Scope, V), opposite(V, W), not consensus_gist(Q, M, S, Quality, _, W),
    not consensus_judged(Q).
facing(Q, M, Other, Quality, (S, T), (Scope, Range)) :-
    sides(Q, M, S, Quality, Scope, yes), sides(Q, Other, T, Quality, Range, no), Other != M.
about(Q, (S, T), S) :- facing(Q, _, _, _, (S, T), _), T = (S; "it").
about(Q, ("it", T), T) :- facing(Q, _, _, _, ("it", T), _).
within(Q, (Scope, Range), @text.concat(" ", Scope)) :- facing(Q, _, _, _, _, (Scope, Range)), Scope = Range, Scope != "".
within(Q, (Scope, Range), "") :- facing(Q, _, _, _, _, (Scope, Range)), "" = (Scope; Range).
clash(Q, M, Other, S, @text.concat("is ", Quality, Scope)) :-
    facing(Q, M, Other, Quality, Subjects, Scopes), about(Q, Subjects, S), within(Q, Scopes, Scope).
consensus_claim(Q, M, S, A, yes) :- clash(Q, M, _, S, A).
consensus_claim(Q, M, S, A, no) :- clash(Q, _, M, S, A).

% The questions that version 0.1 put to its judge.

replayed(Q) :- consensus_judged(Q), consensus_legacy(Q).
asks(Q, main(M), @text.concat(Shown, "Which number does the reply give as its final answer?"), number) :-
    replayed(Q), shown(Q, M, Shown), consensus_question(Q, _, number), not spelt(Q, M, _).
asks(Q, subject(A), @text.concat("Statement: ", A, "\n\nWhat is this statement about?"), id) :-
    replayed(Q), consensus_point(Q, _, unknown, A, _, _).
subject(Q, S, A, S) :- consensus_point(Q, _, S, A, _, _), S != unknown.
subject(Q, unknown, A, Subject) :- reply(Q, subject(A), Subject).
subject(Q, unknown, A, unknown) :- consensus_states(Q, _, unknown, A, _), not reply(Q, subject(A), _).

asks(Q, stance(Other, M, S, A, Value), Prompt, one_of((silent, contradicts, agrees))) :-
    replayed(Q), consensus_point(Q, M, S, A, Value, Sentence), consensus_text(Q, Other, Text),
    not consensus_states(Q, Other, S, A, _), examination(Ask),
    &text.concat["Text: ", Text, "\n\nStatement: ", Sentence, Ask](Prompt).
stance(Q, Other, Subject, A, Value, Ruling) :- reply(Q, stance(Other, _, S, A, Value), Ruling), subject(Q, S, A, Subject).
consensus_unjudged(Q) :- consensus_judge(Q, _), model_failure((Q, stance(_, _, _, _, _)), _).
