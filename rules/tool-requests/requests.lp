% Tool requests: for rules that choose the next call by earlier outputs, or go on when a call is refused.
%
% Your rules derive
%   tool_request(Id, Tool, Arguments)   one for each Id. Tool is a name, such as read_file. Arguments is a JSON object
%                                       as text, or a term such as (path("a.txt"), text(T))
% Your rules read
%   tool_output(Id, Text)               what the tool gave: capped, and between <untrusted> marks, ready for a prompt
%   tool_failure(Id, Reason)            it was denied, its arguments were wrong, or it failed
%   tool_settled(Id)                    it has an output or a failure
%   tool_waiting(Id, Reason)            a person must approve it, or say what became of it. Reason has the command
% The caller, `Toolbox.serve`, reads tool_due, asks the permissions pack, and writes
%   tool_served(Id, Tool, Arguments, Status, Text)      Status is done, failed, denied, waiting or interrupted
%
% What your rules read rests on tool_served alone, so a request may depend on it through `not` and aggregates.

#relation tool_served(id: id, tool: id, arguments: id, status: enum(done, failed, denied, waiting, interrupted),
    text: text) key(id).
#defined tool_request/3.

tool_output(Id, Text) :- tool_served(Id, _, _, done, Text).
tool_failure(Id, Reason) :- tool_served(Id, _, _, (failed; denied), Reason).
tool_waiting(Id, Reason) :- tool_served(Id, _, _, (waiting; interrupted), Reason).

tool_settled(Id) :- tool_output(Id, _).
tool_settled(Id) :- tool_failure(Id, _).

% The caller wraps what was asked, so that any term fits the columns.
answered(Id, Tool, Arguments) :- tool_served(Id, asked(Tool), asked(Arguments), _, _), tool_settled(Id).
tool_due(Id, Tool, Arguments) :- tool_request(Id, Tool, Arguments), not answered(Id, Tool, Arguments).
