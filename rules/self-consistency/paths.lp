% Self-consistency: several paths to an answer, and a vote among them.
%
% The caller writes   reason_task(Run, self_consistency, Task)
%                   the thoughts path(1), path(2), ..., or just their votes: vote_cast(Run, path(N), Answer)
% The caller reads    reason_open(Run, path(N)), vote_tally(Run, Answer, Votes), reason_answer(Run, Answer)

reason_offers(self_consistency, paths, 5, 1, 100).
reason_offers(self_consistency, margin, 2, 1, 100).

task(Run, Task) :- reason_uses(Run, self_consistency), reason_task(Run, _, Task).
path(Run, N) :- task(Run, _), reason_option(Run, paths, Paths), N = 1..Paths.

thought_prompt(Run, path(N), Prompt, N) :-
    task(Run, Task), path(Run, N),
    &text.concat[Task, "\n\nThink step by step. End with a line that has \"Answer:\" and then the answer alone, ",
                 "as short as it can be, without units."](Prompt).

% A path that states no answer abstains, and so does one that was withdrawn or whose call failed.
vote_voter(Run, path(N)) :- path(Run, N).
vote_read(Run, path(N), Answer) :- path(Run, N), thought_stands(Run, path(N)), thought_states(Run, path(N), Answer).
vote_read(Run, path(N), abstain) :- path(Run, N), thought_stands(Run, path(N)), not thought_states(Run, path(N), _).
vote_read(Run, path(N), abstain) :- path(Run, N), thought_lost(Run, path(N), _), reason_settled(Run, path(N)).

% No path is asked for once the rest cannot change the result.
reason_wants(Run, path(N)) :- path(Run, N), vote_needed(Run, path(N)).

reason_answer(Run, Answer) :- task(Run, _), vote_winner(Run, Answer).
reason_because(Run, @text.concat("it leads by ", Lead)) :- task(Run, _), vote_winner(Run, _), vote_lead(Run, Lead).
reason_undecided(Run, @text.concat("the lead is ", Lead, ", and the margin is ", Margin)) :-
    task(Run, _), vote_lead(Run, Lead), reason_option(Run, margin, Margin), not vote_winner(Run, _).

reason_detail(Run, tally, Answer, votes, Votes) :- task(Run, _), vote_tally(Run, Answer, Votes).
reason_detail(Run, votes, path(N), vote, Answer) :- path(Run, N), vote_of(Run, path(N), Answer).
reason_detail(Run, votes, path(N), each(lost), Why) :- path(Run, N), thought_lost(Run, path(N), Why).
