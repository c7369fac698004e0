% The kernel of the strategies: runs, their settings, their questions and their budget.
% Thoughts are in thoughts.lp, scores and checks in judging.lp, the vote in vote.lp.
%
% The caller writes
%   reason_task(Run, Strategy, Task)      Strategy is a pack's name, with _ for -
%   reason_setting(Run, Name, Value)
%   reason_given(Run, Input, Count)       it gave this input itself, so none is to be made up in its place
%
% The caller reads
%   reason_open(Run, Question)            a thought, score(Thought) or check(Thought) that is wanted now. Write it
%                                         yourself, or let `serve` put its reason_prompt to a model
%   reason_answer(Run, Answer), reason_because(Run, Why)
%   reason_undecided(Run, Why)
%   reason_detail(Run, Section, Item, Field, Value)     for the report; the values of a Field each(F) make a list
%
% A strategy reads reason_uses(Run, Strategy) and reason_option(Run, Name, Value). It derives the gates of the result, and
%   reason_offers(Strategy, Name, Default, Least, Most)    a setting
%   reason_takes(Strategy, Input, Kind, Most)              a list of texts, told as the thoughts Kind(1), Kind(2), ...
%   reason_prompt(Run, Question, Prompt, Type, Role, Sample)   how it would ask; thought_prompt is the short form
%   reason_wants(Run, Question)                            when it asks
%   reason_keeps(Run, Question)                            this reply outlasts a change of its prompt
%   reason_delegates(Strategy, Other)                      it may pass a run on, by reason_hands_over(Run, Other)
%
% Build prompts from thought_text alone, and decide by thought_stands, scores and checks. The rules then stay stratified.

#relation reason_task(run: id, strategy: id, task: text) key(run).
#relation reason_setting(run: id, name: id, value: number) key(run, name).
#relation reason_given(run: id, input: id, count: int) key(run, input).
#relation reason_option(run: id, name: id, value: number).
% Digests of what `reason` was asked and of its models, by which it finds a run again.
#relation reason_origin(run: id, request: text, models: text) key(run).

reason_uses(Run, Strategy) :- reason_task(Run, Strategy, _).
reason_uses(Run, Other) :-
    reason_task(Run, Strategy, _), reason_delegates(Strategy, Other), reason_hands_over(Run, Other).

% Settings.

reason_offers(kernel, calls, 500, 0, 100000).
reason_offers(kernel, ask_judge, 1, 0, 1).

offered(Run, Name, Default, Least, Most) :- reason_uses(Run, S), reason_offers(S, Name, Default, Least, Most).
offered(Run, Name, Default, Least, Most) :- reason_task(Run, _, _), reason_offers(kernel, Name, Default, Least, Most).
reason_option(Run, Name, Value) :- reason_setting(Run, Name, Value).
reason_option(Run, Name, Default) :- offered(Run, Name, Default, _, _), not reason_setting(Run, Name, _).
:- reason_setting(Run, Name, Value), offered(Run, Name, _, Least, Most), not Least <= Value <= Most.

% A model's reply counts only while the prompt that it answered is the present one.

current(Run, Q) :- reason_prompt(Run, Q, Prompt, Type, Role, Sample), model_sent((Run, Q), Prompt, Type, Role, Sample).
current(Run, Q) :- reason_keeps(Run, Q), model_settled((Run, Q)).
reason_reply(Run, Q, Value) :- current(Run, Q), model_reply((Run, Q), Value).
reason_failed(Run, Q, Why) :- current(Run, Q), model_failure((Run, Q), Why).

reason_settled(Run, Q) :- current(Run, Q).
reason_open(Run, Q) :- reason_wants(Run, Q), not reason_settled(Run, Q).

% The budget. Open questions go to a model together, if all of them fit.

for_model(Run, Q) :- reason_open(Run, Q), reason_prompt(Run, Q, _, _, _, _), not for_host(Run, Q).
for_host(Run, Q) :- reason_open(Run, Q), reason_prompt(Run, Q, _, _, judge, _), reason_option(Run, ask_judge, 0).

charged(Run, Q) :- for_model(Run, Q).
charged(Run, Q) :- model_settled((Run, Q)).
over_budget(Run, Budget) :- reason_option(Run, calls, Budget), #count { Q : charged(Run, Q) } > Budget.

model_request((Run, Q), Prompt, Type, Role, Sample) :-
    for_model(Run, Q), reason_prompt(Run, Q, Prompt, Type, Role, Sample), not over_budget(Run, _).

reason_undecided(Run, @text.concat("the next step would pass the budget of ", Budget, " calls")) :-
    over_budget(Run, Budget), for_model(Run, _), not reason_answer(Run, _).

% For prompts: reason_lines(Run, List, Text) joins each reason_line(Run, List, Position, Line), in order from 1.

follows(Run, List, N, Before) :-
    reason_line(Run, List, N, _), Before = #max { M : reason_line(Run, List, M, _), M < N; 0 }.
joined(Run, List, N, Line) :- follows(Run, List, N, 0), reason_line(Run, List, N, Line).
joined(Run, List, N, @text.concat(Text, "\n", Line)) :-
    follows(Run, List, N, Before), joined(Run, List, Before, Text), reason_line(Run, List, N, Line).
reason_lines(Run, List, Text) :- joined(Run, List, N, Text), not follows(Run, List, _, N).
