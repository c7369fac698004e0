% What "it" or "this" refers to. The user is asked only if no reading remains, or several that have different answers.
%
% The caller writes
%   chat_mentions(C, N, Position, Thing)    a thing that the turn is about
%   chat_asked_back(C, N)                   the turn ended in a request to clarify
% and for the turn under way
%   chat_open(C, N, Window, Role)           how many earlier turns count, and the judge's role
%   chat_refers(C, N, Word)                 nothing in the message itself explains this word
%   chat_clarifies(C, N, Earlier, Thing)    the message says what was meant in that earlier turn
%   chat_unsure(C, N, Earlier)              what that turn mentions may be misread, or its answer may be what is meant
%   chat_guesses(C, N)                      every reading is passed on, as in a turn that version 0.1 recorded
% The caller reads
%   chat_recalls(C, N, Earlier)             that turn is in the window
%   chat_reading(C, N, K, Thing, Turn)      the readings that remain, and where each comes from
%   chat_unclear(C, N, Code)                no_earlier_turn, no_referent, no_reading_fits or ambiguous_reference

% Commands take up no place in the window.
spoken(C, 0, 0) :- chat_said(C, 1, _).
spoken(C, N + 1, Count) :- spoken(C, N, Count), commanded(C, N + 1).
spoken(C, N + 1, Count + 1) :- spoken(C, N, Count), chat_said(C, N + 1, _), not commanded(C, N + 1).
chat_recalls(C, N, E) :-
    chat_open(C, N, Window, _), spoken(C, N, Now), spoken(C, E, Then), not commanded(C, E), 0 < E, E < N, Now - Then <= Window.

% A wrong reading would mislead every model alike. So in doubt they get none, and go by the earlier turns themselves.
% "That" or "they" often means a whole answer, or several things at once.
topical(C, N, E) :- chat_refers(C, N, _), chat_recalls(C, N, E), chat_mentions(C, E, _, _), not chat_asked_back(C, E).
doubtful(C, N, E) :- chat_unsure(C, N, E), not chat_guesses(C, N).
doubtful(C, N, E) :- topical(C, N, E), chat_refers(C, N, Word), Word != "it", Word != "its", not chat_guesses(C, N).
left_to_models(C, N) :-
    doubtful(C, N, E), topical(C, N, E), not chat_clarifies(C, N, _, _), #count { Later : topical(C, N, Later), Later > E } = 0.

unresolved(C, N) :- chat_refers(C, N, _), not chat_clarifies(C, N, _, _), not left_to_models(C, N).
candidate(C, N, E, K, Thing) :- unresolved(C, N), topical(C, N, E), chat_mentions(C, E, K, Thing), not doubtful(C, N, E).
contested(C, N) :- candidate(C, N, _, _, Thing), candidate(C, N, _, _, Other), Thing != Other.

% The newest turn with a candidate gives the readings. If there is a choice, the judge may rule some out.

ruled_out(C, N, Thing) :- contested(C, N), model_reply(((C, N), fits(Thing)), impossible).
possible(C, N, E, K, Thing) :- candidate(C, N, E, K, Thing), not ruled_out(C, N, Thing).
newest(C, N, E) :- possible(C, N, _, _, _), E = #max { Turn : possible(C, N, Turn, _, _) }.
remains(C, N, K, Thing, E) :- newest(C, N, E), possible(C, N, E, K, Thing).

untested(C, N, Thing) :- contested(C, N), remains(C, N, _, Thing, _), not model_settled(((C, N), fits(Thing))).
model_request(((C, N), fits(Thing)), Prompt, one_of((possible, impossible)), Role, 0) :-
    untested(C, N, Thing), chat_open(C, N, _, Role), chat_said(C, N, Text), chat_refers(C, N, Word),
    &text.concat["Message: ", Text, "\n\nIs it possible that \"", Word, "\" in this message means \"", Thing, "\"?"](Prompt).

chat_reading(C, N, K, Thing, E) :- remains(C, N, K, Thing, E), not untested(C, N, _).
chat_reading(C, N, 1, Thing, N) :- chat_clarifies(C, N, _, Thing).

chat_unclear(C, N, no_earlier_turn) :- unresolved(C, N), not chat_recalls(C, N, _).
chat_unclear(C, N, no_referent) :- unresolved(C, N), chat_recalls(C, N, _), not candidate(C, N, _, _, _).
chat_unclear(C, N, no_reading_fits) :- candidate(C, N, _, _, _), not possible(C, N, _, _, _).

% Each reading K is put to the models, as the question (C, N, K). Two readings have the same answer if the chosen
% answers have one main claim, or one text.

outcome(C, N, K, claim(Value)) :- consensus_chosen((C, N, K), M), consensus_claim((C, N, K), M, question, answer, Value).
outcome(C, N, K, words(Text)) :- consensus_chosen((C, N, K), M), consensus_text((C, N, K), M, Text).
alike(C, N, K, J) :- outcome(C, N, K, Outcome), outcome(C, N, J, Outcome).
chat_unclear(C, N, ambiguous_reference) :-
    chat_reading(C, N, K, _, _), chat_reading(C, N, J, _, _), K < J, not alike(C, N, K, J).
