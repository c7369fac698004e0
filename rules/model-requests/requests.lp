% Model requests: for rules that choose the next question by the earlier replies, or go on when a call fails.
%
% Your rules derive:
%   model_request(Id, Prompt, Type, Role, Sample)   one for each Id. Type is text, int, number, bool, date, id,
%                                                   one_of((a, b, c)), or record(name(field(Type), ...))
% You may tell:
%   model_scope(Owner, Scope)                       requests with an Id (Owner, _) share no reply with another scope
% Your rules read:
%   model_text(Id, Text), model_reply(Id, Value)    a reply of type text; one of any other type
%   model_failure(Id, Reason)
%   model_settled(Id)                               it has a reply or a failure
% The caller, `engine.packs.requests.serve`, reads model_due and model_outdated, and writes model_sent and
% model_failure.
%
% A reply rests on model_sent alone, so a request may depend on replies through `not` and aggregates. Join a reply
% with its premises, and it falls with them.

#relation model_sent(id: id, prompt: text, type: id, role: id, sample: int) key(id).
#relation model_failure(id: id, reason: text) key(id).
#relation model_scope(owner: id, scope: text) key(owner).
#defined model_request/5.

model_due(Id, Prompt, Type, Role, Sample) :-
    model_request(Id, Prompt, Type, Role, Sample), not model_sent(Id, Prompt, Type, Role, Sample).

% The question has changed since it was sent, so its reply or failure must go before the rules lean on it further.
model_outdated(Id) :- model_due(Id, _, _, _, _), model_sent(Id, _, _, _, _).

model_settled(Id) :- model_sent(Id, _, _, _, _).

awaited(Id, Prompt, Type, Role, Sample) :- model_sent(Id, Prompt, Type, Role, Sample), not model_failure(Id, _).
scoped((Owner, Name), Scope) :- model_sent((Owner, Name), _, _, _, _), model_scope(Owner, Scope).
asking(Id, Prompt, Type, Role, Sample) :- awaited(Id, Prompt, Type, Role, Sample), not scoped(Id, _).
asking(Id, Prompt, Type, (Role, Scope), Sample) :- awaited(Id, Prompt, Type, Role, Sample), scoped(Id, Scope).

model_text(Id, Text) :- asking(Id, Prompt, text, Role, Sample), &llm.text[Prompt, Role, Sample](Text).
model_reply(Id, X) :- asking(Id, Prompt, int, Role, Sample), &llm.int[Prompt, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, number, Role, Sample), &llm.number[Prompt, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, bool, Role, Sample), &llm.bool[Prompt, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, date, Role, Sample), &llm.date[Prompt, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, id, Role, Sample), &llm.id[Prompt, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, one_of(Options), Role, Sample), &llm.enum[Prompt, Options, Role, Sample](X).
model_reply(Id, X) :- asking(Id, Prompt, record(Fields), Role, Sample), &llm.record[Prompt, Fields, Role, Sample](X).

known_type(text; int; number; bool; date; id).
known_type(one_of(Options)) :- model_sent(_, _, one_of(Options), _, _).
known_type(record(Fields)) :- model_sent(_, _, record(Fields), _, _).
:- model_sent(_, _, Type, _, _), not known_type(Type).
