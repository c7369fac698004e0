% Tree of thoughts: beam search. At each depth the best few steps go on. ../kernel/tree.lp numbers the nodes.
%
% The caller writes   reason_task(Run, tree_of_thoughts, Task)
%                   the thoughts node(N); thought_score(Run, node(N), Source, Score)
%                   thought_withdrawn(Run, node(N), Why), to prune a node with its subtree
% The caller reads    reason_open(Run, Question), beam_keeps(Run, N), reason_answer(Run, Answer)

reason_offers(tree_of_thoughts, branching, 3, 1, 9).
reason_offers(tree_of_thoughts, depth, 3, 1, 8).
reason_offers(tree_of_thoughts, width, 2, 1, 20).
reason_offers(tree_of_thoughts, seed, 0, 0, 1000000).

search(Run) :- reason_uses(Run, tree_of_thoughts).
tree_search(Run) :- search(Run).

% A candidate stands, is above the low band, and does not repeat a sibling.

wording(Run, Parent, N, Words) :-
    search(Run), tree_child(Run, Parent, N), thought_text(Run, node(N), Text), &text.normal[Text](Words).
repeats(Run, N) :- wording(Run, Parent, N, Words), wording(Run, Parent, M, Words), M < N.
fresh(Run, N) :- wording(Run, _, N, _), thought_stands(Run, node(N)), not repeats(Run, N).
candidate(Run, Depth, N, Score) :-
    fresh(Run, N), tree_depth(Run, N, Depth), thought_value(Run, node(N), Score), not thought_band(Run, node(N), low).

outranks(Run, M, N) :- candidate(Run, Depth, N, Score), candidate(Run, Depth, M, More), More > Score.
outranks(Run, M, N) :- candidate(Run, Depth, N, Score), candidate(Run, Depth, M, Score), M < N.
ranked(Run, Depth, Place, N) :- candidate(Run, Depth, N, _), Place = #count { M : outranks(Run, M, N) }.

% Each depth is walked from its best candidate down, counting those that are kept. A node is kept or cut outright,
% never by the absence of the other, so the beam can depend on the beam above it.

beam_keeps(Run, 0) :- search(Run).
walked(Run, Depth, 0, 0) :- ranked(Run, Depth, 0, _).
meets(Run, N, Taken) :- walked(Run, Depth, Place, Taken), ranked(Run, Depth, Place, N).

beam_keeps(Run, N) :- meets(Run, N, Taken), beam_keeps(Run, N / 10), reason_option(Run, width, Width), Taken < Width.
cut(Run, N) :- meets(Run, N, Width), reason_option(Run, width, Width).
cut(Run, N) :- wording(Run, _, N, _), not candidate(Run, _, N, _).
cut(Run, N) :- cut(Run, Parent), tree_child(Run, Parent, N).

walked(Run, Depth, Place + 1, Taken + 1) :- ranked(Run, Depth, Place, N), meets(Run, N, Taken), beam_keeps(Run, N).
walked(Run, Depth, Place + 1, Taken) :- ranked(Run, Depth, Place, N), meets(Run, N, Taken), cut(Run, N).

% The search goes one depth at a time, until a solution is in the high band or nothing is left to try.

next(Run, Depth, N) :- beam_keeps(Run, Parent), tree_child(Run, Parent, N), tree_depth(Run, N, Depth).
owed(Run, Depth, node(N)) :- next(Run, Depth, N), not reason_settled(Run, node(N)).
owed(Run, Depth, score(node(N))) :- next(Run, Depth, N), fresh(Run, N), not reason_settled(Run, score(node(N))).
solution(Run, N, Score) :- beam_keeps(Run, N), tree_final(Run, N), thought_value(Run, node(N), Score).
solved(Run) :- solution(Run, N, _), thought_band(Run, node(N), high).

reason_wants(Run, Q) :- owed(Run, Depth, Q), #count { D : owed(Run, D, _), D < Depth } = 0, not solved(Run).
ended(Run) :- solved(Run).
ended(Run) :- search(Run), not owed(Run, _, _).

beaten(Run, N) :- solution(Run, N, Score), solution(Run, _, More), More > Score.
beaten(Run, N) :- solution(Run, N, Score), solution(Run, M, Score), M < N.
best(Run, N) :- ended(Run), solution(Run, N, _), not beaten(Run, N).

reason_answer(Run, Answer) :- best(Run, N), thought_answer(Run, node(N), Answer).
reason_because(Run, @text.concat(node(N), " is the best solution in the beam")) :- best(Run, N).
reason_undecided(Run, "no line of steps stayed in the beam up to a solution") :- ended(Run), not best(Run, _).

reason_detail(Run, beam, node(N), text, Text) :- beam_keeps(Run, N), thought_text(Run, node(N), Text).
reason_detail(Run, beam, node(N), score, Score) :- beam_keeps(Run, N), thought_value(Run, node(N), Score).
reason_detail(Run, lost, node(N), each(why), Why) :- search(Run), thought_lost(Run, node(N), Why).
