% What the models are asked, and how they sample.
%
% The caller writes, for the turn under way
%   chat_panel(C, N, M, Role, Seed)          a model to ask
%   chat_context(C, N, Text)                 instructions, and the turns of chat_recalls, as the start of a prompt
%   chat_asks(C, N, Text, Word)              the message to answer, and the word in it that a reading explains
%   chat_shape(C, N, Form, Words, Parts)     its form, and how many words and sentences it has
% The caller reads
%   chat_complexity(C, N, Level)
%   chat_sampling(C, N, Warmth, Tokens)      Warmth multiplies the model's own temperature
%   chat_case(C, N, K)                       its replies have the ids ((C, N, K), answer(M))

demanding(C, N) :- chat_shape(C, N, _, _, _), chat_moved_by(C, N, category((analysis; invention))).
demanding(C, N) :- chat_shape(C, N, _, _, Parts), Parts >= 3.
long(C, N) :- chat_shape(C, N, _, Words, _), Words > 15.
hard(C, N) :- demanding(C, N), long(C, N).
hard(C, N) :- chat_shape(C, N, _, Words, _), Words > 80.
easy(C, N) :- chat_shape(C, N, Form, _, _), Form != open, not demanding(C, N), not long(C, N).

chat_complexity(C, N, complex) :- hard(C, N).
chat_complexity(C, N, simple) :- easy(C, N).
chat_complexity(C, N, moderate) :- chat_shape(C, N, _, _, _), not hard(C, N), not easy(C, N).

% Each level's tokens, the words that suit it, and its instruction.
budget(simple,    192,  1,  60, "Answer first, in one or two sentences.").
budget(moderate,  512, 15, 250, "Answer in a paragraph or two.").
budget(complex,  1024, 40, 700, "Answer in full.").

manner(analytical, 0.25,  "Be precise, and give your reasons.").
manner(coherent,   0.5,   "Stay consistent with what has been said, and draw it together.").
manner(adaptive,   0.875, "Follow the user's lead, and change your approach to suit them.").
manner(creative,   1.25,  "Be imaginative and warm.").

chat_sampling(C, N, Warmth, Tokens) :-
    chat_mode(C, N, Mode), manner(Mode, Warmth, _), chat_complexity(C, N, Level), budget(Level, Tokens, _, _, _).
consensus_length((C, N, K), Least, Most) :- chat_case(C, N, K), chat_complexity(C, N, Level), budget(Level, _, Least, Most, _).

message(C, N, 0, Text) :- chat_asks(C, N, Text, _), not chat_refers(C, N, _), not chat_clarifies(C, N, _, _).
message(C, N, 0, Text) :- chat_asks(C, N, Text, _), left_to_models(C, N).
message(C, N, K, @text.concat(Text, "\n(Here \"", Word, "\" refers to ", Thing, ".)")) :-
    chat_asks(C, N, Text, Word), chat_reading(C, N, K, Thing, _).
chat_case(C, N, K) :- message(C, N, K, _).
consensus_question((C, N, K), Text, Form) :- message(C, N, K, Text), chat_shape(C, N, Form, _, _).

prompt(C, N, K, @text.concat(Manner, " ", Length, "\n\n", Context, Text)) :-
    message(C, N, K, Text), chat_context(C, N, Context), chat_mode(C, N, Mode), manner(Mode, _, Manner),
    chat_complexity(C, N, Level), budget(Level, _, _, _, Length).
model_request(((C, N, K), answer(M)), Prompt, text, Role, Seed) :- prompt(C, N, K, Prompt), chat_panel(C, N, M, Role, Seed).
