% Scores and checks. Nothing scores itself: only a judge, an oracle or a test does, and never of its own thought.
%
% The caller writes
%   thought_score(Run, Thought, Source, Score)     from 0 to 1
%   thought_check(Run, Thought, Source, Passed)    true or false
% Source is judge, oracle or test, or one with a name, such as test(unit). What the caller writes overrules the model in
% the judge role. Of several sources, the harshest counts.
%
% A strategy derives thought_to_score(Run, Thought, Prompt) or thought_to_check(Run, Thought, Prompt), and wants
% score(Thought) or check(Thought).
%
% Both read
%   thought_value(Run, Thought, Score)
%   thought_band(Run, Thought, Band)               high from 0.75, mid from 0.5, else low
%   thought_verdict(Run, Thought, Verdict)         yes or no
%   thought_ignored(Run, Thought, Source, Why)     own_work or no_judge

#relation thought_score(run: id, name: id, source: id, score: number) key(run, name, source).
#relation thought_check(run: id, name: id, source: id, passed: bool) key(run, name, source).
#relation thought_value(run: id, name: id, score: number).

:- thought_score(_, _, _, Score), not 0 <= Score <= 1.

assesses(Run, T, Source) :- thought_score(Run, T, Source, _).
assesses(Run, T, Source) :- thought_check(Run, T, Source, _).
assesses(Run, T, judge) :- reason_reply(Run, (score(T); check(T)), _).

assessor(judge; oracle; test).
assessor(judge(Name)) :- assesses(_, _, judge(Name)).
assessor(oracle(Name)) :- assesses(_, _, oracle(Name)).
assessor(test(Name)) :- assesses(_, _, test(Name)).

thought_ignored(Run, T, Source, own_work) :- assesses(Run, T, Source), thought_author(Run, T, Source).
thought_ignored(Run, T, Source, no_judge) :- assesses(Run, T, Source), not assessor(Source).
counts(Run, T, Source) :- assesses(Run, T, Source), not thought_ignored(Run, T, Source, _).

% A model grades in words, which it does more steadily than in numbers.

grade(wrong, 0; weak, 0.25; fair, 0.5; good, 0.75; excellent, 1).
reason_prompt(Run, score(T), Prompt, one_of((wrong, weak, fair, good, excellent)), judge, 0) :-
    thought_to_score(Run, T, Prompt).

told_score(Run, T, Score) :- thought_score(Run, T, Source, Score), counts(Run, T, Source).
reason_settled(Run, score(T)) :- told_score(Run, T, _).
thought_value(Run, T, Least) :- told_score(Run, T, _), Least = #min { Score : told_score(Run, T, Score) }.
thought_value(Run, T, Score) :-
    reason_reply(Run, score(T), Grade), grade(Grade, Score), counts(Run, T, judge), not told_score(Run, T, _).

thought_band(Run, T, high) :- thought_value(Run, T, Score), Score >= 0.75.
thought_band(Run, T, mid) :- thought_value(Run, T, Score), 0.5 <= Score, Score < 0.75.
thought_band(Run, T, low) :- thought_value(Run, T, Score), Score < 0.5.

reason_prompt(Run, check(T), Prompt, bool, judge, 0) :- thought_to_check(Run, T, Prompt).

told_check(Run, T, Passed) :- thought_check(Run, T, Source, Passed), counts(Run, T, Source).
reason_settled(Run, check(T)) :- told_check(Run, T, _).
checked(Run, T, Passed) :- told_check(Run, T, Passed).
checked(Run, T, Passed) :- reason_reply(Run, check(T), Passed), counts(Run, T, judge), not told_check(Run, T, _).

thought_verdict(Run, T, no) :- checked(Run, T, false).
thought_verdict(Run, T, yes) :- checked(Run, T, true), not checked(Run, T, false).

reason_detail(Run, ignored, T, Source, Why) :- thought_ignored(Run, T, Source, Why).
