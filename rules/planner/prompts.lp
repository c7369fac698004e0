% What a piece is shown: its instruction, and one line for each need. Nothing else of the plan reaches a prompt.

source_caption(Name, "") :- plan_input(Name, "").
source_caption(Name, Caption) :- plan_input(Name, Words), Words != "", &text.concat[" (", Words, ")"](Caption).
source_caption(Piece, "") :- piece_in(Piece, _, _).
piece_lists(Piece, Position, Need, Caption, Source) :-
    piece_uses(Piece, Position, Need, Source), source_caption(Source, Caption).

% A piece that answers sees the values.

piece_briefing(Piece, 0, Instruction) :- piece_started(Piece), piece(Piece, (ask(_); host), Instruction, _).
piece_briefing(Piece, Position, Text) :-
    piece_sees(Piece, Position, Before, Need, Caption, Value),
    &text.concat[Before, "\n- ", Need, Caption, ": ", Value](Text).
piece_next_sees(Piece, Position, Before, Need, Caption, Source) :-
    piece_briefing(Piece, Position - 1, Before), piece_lists(Piece, Position, Need, Caption, Source).
piece_sees(Piece, Position, Before, Need, Caption, Value) :-
    piece_next_sees(Piece, Position, Before, Need, Caption, Source), product(Source, Value).
piece_prompt(Piece, Prompt) :- piece_briefing(Piece, Count, Prompt), piece(Piece, _, _, Count).

% A piece that writes a formula or a plan sees only the names, so what it wrote outlasts any correction.

planner_says(calculation, "Reply with one formula and nothing else. Use + - * / ( ) and the names below.").
planner_says(plan, "Break the task into a few pieces, one a line. The last gives the result. A line is one of:\nname = formula\nname(inputs) number: instruction\nname(inputs) text: instruction\nname(inputs) plan: a task to break up further\nAn input is another piece, or one of the names under the task.\n\nTask: Tickets cost 4 each. Ann buys 3 and pays with 20. What is her change?\n- x1 (4 each)\n- x2 (buys 3)\n- x3 (pays with 20)\nPieces:\ncost = x1 * x2\nchange = x3 - cost").

% Without a last word, a small model goes on with the list of names.
planner_ends(calculation, "").
planner_ends(plan, "\nReply with the pieces alone, in the form of `total = a * b` where you can, with the names of this task.\nPieces:").

piece_outline(Piece, 0, Text) :-
    piece(Piece, Method, Instruction, _), planner_says(Method, Form),
    &text.concat[Form, "\n\nTask: ", Instruction](Text).
piece_outline(Piece, Position, Text) :-
    piece_hears(Piece, Position, Before, Need, Caption), &text.concat[Before, "\n- ", Need, Caption](Text).
piece_hears(Piece, Position, Before, Need, Caption) :-
    piece_outline(Piece, Position - 1, Before), piece_lists(Piece, Position, Need, Caption, _).
piece_listed(Piece, Method, Text) :- piece_outline(Piece, Count, Text), piece(Piece, Method, _, Count).
piece_outlined(Piece, Method, Prompt) :-
    piece_listed(Piece, Method, Text), planner_ends(Method, End), &text.concat[Text, End](Prompt).
piece_prompt(Piece, Prompt) :- piece_started(Piece), piece_outlined(Piece, _, Prompt).

piece_wrote(Piece, Method, Text) :-
    piece_outlined(Piece, Method, Prompt), piece_put(Piece, Prompt, Sample), &llm.text[Prompt, default, Sample](Text).

% A written plan becomes the same facts as the caller's, and meets the same checks.

plan_states(Piece, Item) :- piece_wrote(Piece, plan, Text), &planner.plan[Text](Item).
plan_states(Piece, Item) :-
    piece(Piece, stock(Method), _, _), plan_level(Piece, _), stock_method(Method, Text), &planner.plan[Text](Item).

plan_piece(Piece, Name, Method, Instruction, Count) :- plan_states(Piece, piece(Name, Method, Instruction, Count)).
plan_need(Piece, Name, Position, Need) :- plan_states(Piece, need(Name, Position, Need)).
plan_result(Piece, Name) :- plan_states(Piece, result(Name)).
