% A tree of steps, for strategies that search one. A node's number spells its path: node(21) is the first step after
% node(2), and 0 is the root.
%
% A strategy offers the settings `branching` (to 9), `depth` (to 8) and `seed`, and derives tree_search(Run). It reads
%   tree_child(Run, Parent, Child)     Child may be written
%   tree_depth(Run, Node, Depth)
%   tree_path(Run, Node, Text)         the task, and the steps down to the node
%   tree_final(Run, Node)              it states an answer, or is as deep as a node may be

tree_depth(Run, 0, 0) :- tree_search(Run).
tree_path(Run, 0, @text.concat("Task: ", Task)) :- tree_search(Run), reason_task(Run, _, Task).

last_level(Run, N) :- tree_depth(Run, N, Depth), reason_option(Run, depth, Depth).
grows(Run, 0) :- tree_search(Run).
grows(Run, N) :-
    tree_depth(Run, N, Depth), reason_option(Run, depth, Most), Depth < Most,
    thought_text(Run, node(N), _), not thought_states(Run, node(N), _).
tree_child(Run, Parent, 10 * Parent + K) :- grows(Run, Parent), reason_option(Run, branching, Most), K = 1..Most.
tree_depth(Run, Child, Depth + 1) :- tree_child(Run, Parent, Child), tree_depth(Run, Parent, Depth).

tree_final(Run, N) :- tree_child(Run, _, N), thought_states(Run, node(N), _).
tree_final(Run, N) :- last_level(Run, N), thought_text(Run, node(N), _).

thought_link(Run, node(Child), rests_on, node(Child / 10)) :-
    tree_search(Run), thought_text(Run, node(Child), _), Child > 9.

% Prompts. Siblings are samples of one prompt.

tree_path(Run, Child, @text.concat(Before, "\n\nStep ", Depth, ": ", Step)) :-
    tree_child(Run, Parent, Child), tree_path(Run, Parent, Before), tree_depth(Run, Child, Depth),
    thought_text(Run, node(Child), Step).

asks(Run, N, "\n\nFinish the solution briefly. End with a line that starts with \"Answer:\".") :- last_level(Run, N).
asks(Run, N, Request) :-
    tree_child(Run, _, N), not last_level(Run, N),
    &text.concat["\n\nWrite only the next step towards a solution, in one or two sentences. If that step completes ",
                 "the solution, end with a line that starts with \"Answer:\"."](Request).
thought_prompt(Run, node(Child), @text.concat(Path, Request), 10 * Seed + Child \ 10) :-
    tree_child(Run, Parent, Child), tree_path(Run, Parent, Path), asks(Run, Child, Request),
    reason_option(Run, seed, Seed).

thought_to_score(Run, node(N), @text.concat(Path, "\n\nHow good is this solution? Its answer must be right.")) :-
    tree_final(Run, N), tree_path(Run, N, Path).
thought_to_score(Run, node(N), @text.concat(Path, "\n\nHow good are these steps, as the start of a right solution?")) :-
    grows(Run, N), N > 0, tree_path(Run, N, Path).
