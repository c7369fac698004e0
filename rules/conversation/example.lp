% A follow-up whose "its" has one reading.
% Try: tenet solve example.lp --pack conversation

chat_said("demo", 1, "Tell me about Peru.").
chat_mentions("demo", 1, 1, "Peru").

chat_said("demo", 2, "Imagine its future.").
chat_word("demo", 2, "imagine").
chat_open("demo", 2, 10, judge).
chat_refers("demo", 2, "its").

#show chat_reading/5.  #show chat_moved_by/3.  #show chat_mode/3.
