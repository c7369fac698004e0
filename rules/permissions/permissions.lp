% Permissions: whether a call of a tool is made, refused, or waits for a person.
%
% These rules run in a graph of their own, which holds nothing but what the user set up and the call in question. No
% fact in a ledger reaches them, so nobody who can tell facts can allow or approve anything. To ask for a call from
% your own rules, use the tool-requests pack.
%
% The caller writes, from the user's flags and tenet.toml, and never from what a server says of itself
%   tool_allowed(Tool)                 it may be called
%   tool_trusted(Tool)                 it may be called, and what it does can be undone
%   tool_read_only(Tool)               it changes nothing
%   tool_forbidden(Tool)               it may not be called, whatever else is said
% and for the call in question
%   tool_call(Call, Tool), call_argument(Call, Name, Value)
%   call_approved(Call), call_refused(Call)     a person has decided, and no call has used that approval yet
%   call_in_flight(Call)                        it was started before, and its end was never recorded
%
% The user's policy file may derive any of the first four, and
%   call_trusted(Call), call_forbidden(Call, Reason)
%
% The caller reads
%   call_verdict(Call, Verdict)        go, denied(Reason), waiting or interrupted. Only `go` leads to a call.

#defined tool_allowed/1.  #defined tool_trusted/1.  #defined tool_read_only/1.  #defined tool_forbidden/1.
#defined tool_call/2.  #defined call_argument/3.
#defined call_approved/1.  #defined call_refused/1.  #defined call_in_flight/1.

call_forbidden(Call, "the tool is not allowed") :-
    tool_call(Call, Tool), not tool_allowed(Tool), not tool_trusted(Tool).
call_forbidden(Call, "the tool is denied") :- tool_call(Call, Tool), tool_forbidden(Tool).
call_forbidden(Call, "a person denied this call") :- call_refused(Call).

% Whatever the user has not vouched for counts as irreversible.
call_trusted(Call) :- tool_call(Call, Tool), tool_trusted(Tool).
call_trusted(Call) :- tool_call(Call, Tool), tool_read_only(Tool).

open_call(Call) :- tool_call(Call, _), not call_forbidden(Call, _).
cleared(Call) :- call_trusted(Call).
cleared(Call) :- call_approved(Call).

call_verdict(Call, denied(Reason)) :- call_forbidden(Call, Reason).
call_verdict(Call, interrupted) :- open_call(Call), call_in_flight(Call).
call_verdict(Call, waiting) :- open_call(Call), not call_in_flight(Call), not cleared(Call).
call_verdict(Call, go) :- open_call(Call), not call_in_flight(Call), cleared(Call).
