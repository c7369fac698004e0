% A policy: drafts may be written freely, the payroll never, and any other file once a person approves.
% Try: tenet solve example.lp --pack permissions

#include "permissions.lp".

tool_allowed(read_file; write_file).
tool_read_only(read_file).

call_trusted(Call) :-
    tool_call(Call, write_file), call_argument(Call, path, Path), &text.starts_with[Path, "drafts/"]().
call_forbidden(Call, "the payroll is private") :- call_argument(Call, path, "payroll.csv").

tool_call(1, read_file).   call_argument(1, path, "notes.txt").
tool_call(2, write_file).  call_argument(2, path, "drafts/memo.txt").
tool_call(3, write_file).  call_argument(3, path, "report.txt").
tool_call(4, read_file).   call_argument(4, path, "payroll.csv").
tool_call(5, mcp__mail__send).
