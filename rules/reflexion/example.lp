% A test rejects the first attempt. The second has the lesson, and waits for its check.
% Try: tenet solve example.lp --pack reflexion

reason_task(leap, reflexion, "How many days has February 2100?").
thought(leap, attempt(1), solver, "2100 divides by 4.\nAnswer: 29").
thought_check(leap, attempt(1), test(calendar), false).
thought(leap, lesson(1), solver, "A century is a leap year only if it divides by 400.").
thought(leap, attempt(2), solver, "2100 does not divide by 400.\nAnswer: 28").

#show reason_open/2.  #show thought_verdict/3.  #show reason_answer/2.
