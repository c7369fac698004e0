% The first call has its observation, and the second is pending.
% Try: tenet solve example.lp --pack react

reason_task(rent, react, "What is a year's rent?").
reason_tool(rent, 1, "read_file(path: string): Read a text file.").
reason_tool(rent, 2, "calculate(expression: string): Work out arithmetic.").

thought(rent, step(1), host, "The lease has it.\nAction: read_file {\"path\": \"lease.txt\"}").
thought(rent, observation(1), host, "Rent: 900 a month.").
thought(rent, step(2), host, "Action: calculate {\"expression\": \"900 * 12\"}").

#show react_pending/4.  #show react_stopped/2.  #show reason_open/2.  #show reason_answer/2.
