% A conversation: its state and mode (here), what "it" refers to (references.lp), and what models are asked (asking.lp).
% Every atom starts with the conversation C and the turn N, from 1.
%
% The caller writes
%   chat_said(C, N, Text)            the user's message
%   chat_command(C, N, Name)         the message is exactly /Name
%   chat_word(C, N, Word)            it holds this word of chat_cue
% The caller reads
%   chat_state(C, N, Dimension, Level)    from 0 to 100
%   chat_moved_by(C, N, Cause)            command(Name), category(Name) or default
%   chat_mode(C, N, Mode)

#relation chat_said(conversation: text, turn: int, words: text) key(conversation, turn).

% Each dimension: its place in a tie, its level at rest, and the mode that it selects when it leads.
dimension(cognitive, 1, 50, analytical).
dimension(emotional, 2, 40, creative).
dimension(adaptive,  3, 40, adaptive).
dimension(coherence, 4, 40, coherent).

chat_knows(Mode) :- dimension(_, _, _, Mode).
chat_knows(reset; state).

% Categories of input: the first that has a cue in the message, and the dimension that it raises.
category(correction, 1, adaptive; feeling, 2, emotional; invention, 3, emotional; recap, 4, coherence; analysis, 5, cognitive).
chat_cue(correction, ("actually"; "instead"; "wrong"; "simpler"; "shorter"; "rephrase"; "adapt"; "adjust"; "differently")).
chat_cue(feeling, ("feel"; "feeling"; "sad"; "happy"; "worried"; "afraid"; "angry"; "lonely"; "anxious"; "excited"; "love")).
chat_cue(invention, ("imagine"; "poem"; "story"; "invent"; "brainstorm"; "song"; "haiku"; "joke"; "dream"; "creative")).
chat_cue(recap, ("summarise"; "summarize"; "summary"; "recap"; "overall"; "consistent"; "earlier"; "reconcile")).
chat_cue(analysis, ("why"; "explain"; "analyse"; "analyze"; "compare"; "calculate"; "prove"; "evaluate"; "debug"; "solve")).

% Exact commands first, then categories, then the default.

commanded(C, N) :- chat_command(C, N, Name), chat_knows(Name).
cued(C, N, Rank) :- chat_word(C, N, Word), chat_cue(Name, Word), category(Name, Rank, _), not commanded(C, N).

chat_moved_by(C, N, command(Name)) :- chat_command(C, N, Name), chat_knows(Name).
chat_moved_by(C, N, category(Name)) :- cued(C, N, Rank), category(Name, Rank, _), #count { R : cued(C, N, R), R < Rank } = 0.
chat_moved_by(C, N, default) :- chat_said(C, N, _), not commanded(C, N), not cued(C, N, _).

chat_state(C, 0, D, Rest) :- chat_said(C, 1, _), dimension(D, _, Rest, _).
step(C, N + 1, D, Level, Cause) :- chat_state(C, N, D, Level), chat_moved_by(C, N + 1, Cause).

% A mode's command puts its dimension far ahead. A category closes a third of the gap to 100, and the others lose a
% fifth. By default each dimension goes a quarter of the way to its rest.
chat_state(C, N, D, 100) :- step(C, N, D, _, command(Mode)), dimension(D, _, _, Mode).
chat_state(C, N, D, Level / 2) :- step(C, N, D, Level, command(Mode)), dimension(Other, _, _, Mode), Other != D.
chat_state(C, N, D, Rest) :- step(C, N, D, _, command(reset)), dimension(D, _, Rest, _).
chat_state(C, N, D, Level) :- step(C, N, D, Level, command(state)).
chat_state(C, N, D, Level + (100 - Level) / 3) :- step(C, N, D, Level, category(Name)), category(Name, _, D).
chat_state(C, N, D, Level - Level / 5) :- step(C, N, D, Level, category(Name)), category(Name, _, Other), Other != D.
chat_state(C, N, D, Level + (Rest - Level) / 4) :- step(C, N, D, Level, default), dimension(D, _, Rest, _).

height(C, N, D, 10 * Level - Place) :- chat_state(C, N, D, Level), dimension(D, Place, _, _).
trails(C, N, D) :- height(C, N, D, Height), height(C, N, _, Higher), Higher > Height.
chat_mode(C, N, Mode) :- height(C, N, D, _), dimension(D, _, _, Mode), not trails(C, N, D).
