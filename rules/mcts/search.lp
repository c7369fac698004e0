% Monte Carlo tree search. Each iteration walks down by UCB1 to a new step, plays it out to a solution, and adds a
% judge's score of that to every node on the way. ../kernel/tree.lp numbers the nodes.
%
% The caller writes   reason_task(Run, mcts, Task)
%                   the thoughts node(N) and, unless that is final, rollout(N); a thought_score for the last of the two
% The caller reads    reason_open(Run, Question), reason_answer(Run, Answer)
%                   mcts_picks(Run, Iteration, N), mcts_visits(Run, N, Visits, Total)
%
% The seed sets the samples, and the order in which children are tried and ties are broken. Nothing else is random, and
% the whole search follows from the scores: correct one, and it is worked out again from there.

reason_offers(mcts, iterations, 8, 1, 200).
reason_offers(mcts, branching, 3, 1, 9).
reason_offers(mcts, depth, 3, 1, 8).
reason_offers(mcts, exploration, 1.414, 0, 100).
reason_offers(mcts, seed, 0, 0, 1000000).

#relation tally(run: id, iteration: int, node: int, visits: int, total: number).

search(Run) :- reason_uses(Run, mcts).
tree_search(Run) :- search(Run).

turn(Run, Parent, (Child \ 10 - 1 + Seed + Parent) \ Branching + 1, Child) :-
    search(Run), tree_child(Run, Parent, Child), reason_option(Run, seed, Seed),
    reason_option(Run, branching, Branching).
above(Run, N, N) :- search(Run), tree_depth(Run, N, _).
above(Run, Parent, N) :- above(Run, Child, N), tree_child(Run, Parent, Child).

% The reward of a node. One that is lost, or that the judge could not score, is worth nothing.

inner(Run, 0) :- search(Run).
inner(Run, N) :- turn(Run, _, _, N), thought_stands(Run, node(N)), not tree_final(Run, N).
outcome(Run, N, rollout(N)) :- inner(Run, N), N > 0.
outcome(Run, N, node(N)) :- turn(Run, _, _, N), not inner(Run, N).

scored(Run, N, Score) :- outcome(Run, N, T), thought_stands(Run, T), thought_value(Run, T, Score).
reward(Run, N, Score) :- scored(Run, N, Score).
reward(Run, N, 0) :- outcome(Run, N, T), thought_lost(Run, T, _), reason_settled(Run, T).
reward(Run, N, 0) :- outcome(Run, N, T), reason_failed(Run, score(T), _), not scored(Run, N, _).

% Selection. tally(Run, I, ...) is the state before iteration I. The root starts with one visit, as every node does.

tally(Run, 1, 0, 1, 0) :- search(Run).
at(Run, I, 0) :- tally(Run, I, 0, _, _), reason_option(Run, iterations, Most), I <= Most.
leaves(Run, I, N, Visits) :- at(Run, I, N), inner(Run, N), tally(Run, I, N, Visits, _).

% A child that has not been tried comes first.
expands(Run, I, Child) :- leaves(Run, I, N, Visits), turn(Run, N, Visits, Child).
mcts_picks(Run, I, N) :- expands(Run, I, N).
mcts_picks(Run, I, N) :- at(Run, I, N), not inner(Run, N).

% UCB1: the mean reward, plus exploration * sqrt(ln(the parent's visits) / the child's visits).
compares(Run, I, N, Log) :-
    leaves(Run, I, N, Visits), reason_option(Run, branching, Branching), Visits > Branching, &math.log[Visits](Log).
bound(Run, I, N, Turn, Child, Total / Visits + Weight * Bonus) :-
    compares(Run, I, N, Log), turn(Run, N, Turn, Child), tally(Run, I, Child, Visits, Total),
    reason_option(Run, exploration, Weight), &math.sqrt[1.0 * Log / Visits](Bonus).

% The leader so far meets the child whose turn is next. An aggregate could not depend on earlier iterations of itself.
leader(Run, I, N, 2, Child, Bound) :- bound(Run, I, N, 1, Child, Bound).
leader(Run, I, N, Turn + 1, Child, Bound) :-
    leader(Run, I, N, Turn, _, Best), bound(Run, I, N, Turn, Child, Bound), Bound > Best.
leader(Run, I, N, Turn + 1, Child, Best) :-
    leader(Run, I, N, Turn, Child, Best), bound(Run, I, N, Turn, _, Bound), Bound <= Best.
at(Run, I, Child) :- leader(Run, I, _, Turn, Child, _), reason_option(Run, branching, Branching), Turn > Branching.

% Backing up.

gains(Run, I, Leaf, Reward) :- mcts_picks(Run, I, Leaf), reward(Run, Leaf, Reward).
tally(Run, I + 1, Leaf, 1, Reward) :- expands(Run, I, Leaf), gains(Run, I, Leaf, Reward).
tally(Run, I + 1, N, Visits + 1, Total + Reward) :-
    gains(Run, I, Leaf, Reward), above(Run, N, Leaf), tally(Run, I, N, Visits, Total).
tally(Run, I + 1, N, Visits, Total) :- gains(Run, I, Leaf, _), tally(Run, I, N, Visits, Total), not above(Run, N, Leaf).

reason_wants(Run, node(N)) :- mcts_picks(Run, _, N).
reason_wants(Run, T) :- mcts_picks(Run, _, N), outcome(Run, N, T).
reason_wants(Run, score(T)) :- mcts_picks(Run, _, N), outcome(Run, N, T), thought_stands(Run, T).

% The answer is the best solution that was played out, from the mid band up. Of equals, the most visited gives it.

past_end(Run, Most + 1) :- search(Run), reason_option(Run, iterations, Most).
mcts_visits(Run, N, Visits, Total) :- tally(Run, I, N, Visits, Total), past_end(Run, I), N > 0.
solution(Run, N, Score, Visits) :-
    mcts_visits(Run, N, Visits, _), scored(Run, N, Score), outcome(Run, N, T), not thought_band(Run, T, low).
beaten(Run, N) :- solution(Run, N, Score, _), solution(Run, _, More, _), More > Score.
beaten(Run, N) :- solution(Run, N, Score, Visits), solution(Run, _, Score, More), More > Visits.
beaten(Run, N) :- solution(Run, N, Score, Visits), solution(Run, M, Score, Visits), M < N.
best(Run, T) :- solution(Run, N, _, _), not beaten(Run, N), outcome(Run, N, T).

reason_answer(Run, Answer) :- best(Run, T), thought_answer(Run, T, Answer).
reason_because(Run, @text.concat(T, " is the best solution that the search reached")) :- best(Run, T).
reason_undecided(Run, "no solution has a score in the mid band or above") :-
    mcts_visits(Run, _, _, _), not best(Run, _).

thought_link(Run, rollout(N), rests_on, node(N)) :- search(Run), thought_text(Run, rollout(N), _).

% Prompts.

thought_prompt(Run, rollout(N), Prompt, 10 * Seed) :-
    turn(Run, _, _, N), tree_path(Run, N, Path), not tree_final(Run, N), reason_option(Run, seed, Seed),
    &text.concat[Path, "\n\nFinish the solution briefly. End with a line that starts with \"Answer:\"."](Prompt).
thought_to_score(Run, rollout(N), Prompt) :-
    search(Run), tree_path(Run, N, Path), thought_text(Run, rollout(N), Rest),
    &text.concat[Path, "\n\n", Rest, "\n\nHow good is this solution? Its answer must be right."](Prompt).

reason_detail(Run, tree, node(N), visits, Visits) :- mcts_visits(Run, N, Visits, _).
reason_detail(Run, tree, node(N), reward, Total) :- mcts_visits(Run, N, _, Total).
reason_detail(Run, tree, node(N), text, Text) :- mcts_visits(Run, N, _, _), thought_text(Run, node(N), Text).
reason_detail(Run, lost, T, each(why), Why) :- mcts_picks(Run, _, N), outcome(Run, N, T), thought_lost(Run, T, Why).
