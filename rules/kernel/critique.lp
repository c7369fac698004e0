% The external critic: a judge reviews an answer that another wrote, and accepts or rejects it.
%
% The caller writes reason_task(Run, critique, Task) and the thought candidate(1). The answer is "accepted" or "rejected".

reason_takes(critique, answer, candidate, 1).

shown(Run, @text.concat("Task: ", Task, "\n\nProposed answer:\n", Text)) :-
    reason_task(Run, critique, Task), thought_text(Run, candidate(1), Text).

reason_prompt(Run, review, Prompt, text, judge, 0) :-
    shown(Run, Shown),
    &text.concat[Shown, "\n\nCheck this answer. In a few sentences, name any mistake in it."](Prompt).
reviewed(Run, @text.concat(Shown, "\n\nA review:\n", Review)) :- shown(Run, Shown), thought_text(Run, review, Review).
reviewed(Run, Shown) :- shown(Run, Shown), not thought_text(Run, review, _).
thought_to_check(Run, candidate(1), @text.concat(Text, "\n\nIs the proposed answer correct?")) :- reviewed(Run, Text).

review_due(Run) :- shown(Run, _), not reason_settled(Run, review), not reason_option(Run, ask_judge, 0).
reason_wants(Run, review) :- review_due(Run), not reason_settled(Run, check(candidate(1))).
reason_wants(Run, check(candidate(1))) :- shown(Run, _), not review_due(Run).

ruling(yes, "accepted"; no, "rejected").
reason_answer(Run, Ruling) :-
    shown(Run, _), thought_stands(Run, candidate(1)), thought_verdict(Run, candidate(1), Verdict),
    ruling(Verdict, Ruling).
reason_because(Run, Review) :- shown(Run, _), thought_stands(Run, review), thought_text(Run, review, Review).
reason_undecided(Run, @text.concat("the judge gave no verdict: ", Why)) :-
    shown(Run, _), reason_failed(Run, check(candidate(1)), Why), not reason_answer(Run, _).
