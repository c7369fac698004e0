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

piece_outline(Piece, 0, @text.concat(Start, Instruction)) :- piece(Piece, Method, Instruction, _), planner_says(Method, Start).
piece_outline(Piece, Position, Text) :-
    piece_hears(Piece, Position, Before, Need, Caption), &text.concat[Before, "\n- ", Need, Caption](Text).
piece_hears(Piece, Position, Before, Need, Caption) :-
    piece(Piece, (calculation; plan), _, _),
    piece_outline(Piece, Position - 1, Before), piece_lists(Piece, Position, Need, Caption, _).
piece_outlined(Piece, Method, Text) :- piece_outline(Piece, Count, Text), piece(Piece, Method, _, Count).

% A problem states its own numbers, and sources.lp traces them.
piece_outlined(Piece, formulas, Text) :- piece_outline(Piece, 0, Text), piece(Piece, formulas, _, _).

piece_prompt(Piece, Prompt) :- piece_started(Piece), piece_outlined(Piece, _, Prompt).

#const planner_name = matching("[a-z][a-z0-9_]{0,60}").
#const planner_formula = matching("[a-z0-9_ .,+*/()%^<>-]{1,120}").
#const planner_uses = matching("[a-z0-9_ .,+*/()%^<>-]{0,120}").

% The answer cannot start with a digit, or the model would copy the number from its working.
planner_fields(steps(list(step(name(planner_name), formula(planner_formula)), 1, 20)),
               answer_formula(matching("[a-z(][a-z0-9_ .,+*/()%^<>-]{0,120}"))).
planner_reply(plan, or_text(plan(idea(text), pieces(list(
    piece(task(text), name(planner_name), method(one_of((formula, number, bool, text, plan))), uses(planner_uses)),
    1, 20))))).

piece_wrote(Piece, calculation, Text) :-
    piece_outlined(Piece, calculation, Prompt), piece_put(Piece, Prompt, Sample), &llm.text[Prompt, default, Sample](Text).
piece_planned(Piece, Plan) :-
    piece_outlined(Piece, plan, Prompt), planner_reply(plan, Fields), piece_put(Piece, Prompt, Sample),
    &llm.record[Prompt, Fields, default, Sample](Plan).

% Formulas that do not come to the answer of the working are refused: one of the two has a slip.
piece_working(Piece, Prompt, Working) :-
    piece_outlined(Piece, formulas, Prompt), piece_put(Piece, Prompt, Sample), piece(Piece, _, Problem, _),
    planner_solving(Ask), &llm.text[@text.concat("Question: ", Problem, Ask), default, Sample](Working).
plan_states(Piece, Item) :-
    piece_working(Piece, Prompt, Working), planner_fields(Steps, Answer),
    &llm.record[@text.concat(Prompt, "\n\nSolution:\n", Working), formulas(Steps, Answer), default, 0](Plan),
    &planner.steps[Plan, Working](Item).

% A written plan becomes the same facts as the caller's, and meets the same checks.

plan_states(Piece, Item) :- piece_planned(Piece, Plan), &planner.steps[Plan, ""](Item).
plan_states(Piece, Item) :-
    piece(Piece, stock(Method), _, _), plan_level(Piece, _), stock_method(Method, Text), &planner.plan[Text](Item).

plan_piece(Piece, Name, Method, Instruction, Count) :- plan_states(Piece, piece(Name, Method, Instruction, Count)).
plan_need(Piece, Name, Position, Need) :- plan_states(Piece, need(Name, Position, Need)).
plan_result(Piece, Name) :- plan_states(Piece, result(Name)).
