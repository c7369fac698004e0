% Thoughts, and the relations between them.
%
% The caller writes
%   thought(Run, Thought, Author, Text)         it overrules what a model wrote under that name
%   thought_withdrawn(Run, Thought, Why)
%   thought_link(Run, From, Relation, To)       strategies derive these too
%
% A strategy derives
%   thought_prompt(Run, Thought, Prompt, Sample)       the model's reply is the thought
%   thought_offered(Run, Thought, Author, Text)        a part of another thought, such as an item of a list
%
% Both read
%   thought_text(Run, Thought, Text), thought_author(Run, Thought, Author)     whether it stands or not
%   thought_stands(Run, Thought)
%   thought_fallen(Run, Thought, Origin, Why)   Origin is the thought at the root of it
%   thought_lost(Run, Thought, Why)             it has fallen, or the call for it failed
%   thought_states(Run, Thought, Answer)        it ends in "Answer: ..."
%   thought_answer(Run, Thought, Answer)        that answer, or else its whole text

#relation thought(run: id, name: id, author: id, words: text) key(run, name).
#relation thought_withdrawn(run: id, name: id, why: text) key(run, name).
#relation thought_link(run: id, source: id, relation: enum(rests_on, supports, attacks, refines, answers), target: id).

reason_prompt(Run, T, Prompt, text, default, Sample) :- thought_prompt(Run, T, Prompt, Sample).

written(Run, T, Role) :-
    model_sent((Run, T), _, (text; record(_)), Role, _), not model_failure((Run, T), _), not thought(Run, T, _, _).
thought_offered(Run, T, Role, Text) :- written(Run, T, Role), model_text((Run, T), Text).

thought_text(Run, T, Text) :- thought(Run, T, _, Text).
thought_text(Run, T, Text) :- thought_offered(Run, T, _, Text), not thought(Run, T, _, _).
thought_author(Run, T, Author) :- thought(Run, T, Author, _).
thought_author(Run, T, Author) :- thought_offered(Run, T, Author, _), not thought(Run, T, _, _).
reason_settled(Run, T) :- thought(Run, T, _, _).
reason_settled(Run, T) :- thought_withdrawn(Run, T, _).

thought_states(Run, T, Answer) :- thought_text(Run, T, Text), &text.answer[Text](Answer).
thought_answer(Run, T, Answer) :- thought_states(Run, T, Answer).
thought_answer(Run, T, Text) :- thought_text(Run, T, Text), not thought_states(Run, T, _).

% A thought falls with all that it rests on, and returns with it.

lacks(Run, T, Base) :- thought_link(Run, T, rests_on, Base), not thought_text(Run, Base, _).
thought_fallen(Run, T, T, Why) :- thought_withdrawn(Run, T, Why).
thought_fallen(Run, T, Base, "it is missing") :- lacks(Run, T, Base).
thought_fallen(Run, T, T, "what its author was shown has changed") :-
    written(Run, T, _), not current(Run, T), not lacks(Run, T, _).
thought_fallen(Run, T, Origin, Why) :- thought_link(Run, T, rests_on, Base), thought_fallen(Run, Base, Origin, Why).

thought_stands(Run, T) :- thought_text(Run, T, _), not thought_fallen(Run, T, _, _).

thought_lost(Run, T, @text.concat(T, " fell: ", Why)) :- thought_fallen(Run, T, T, Why).
thought_lost(Run, T, @text.concat(T, " fell with ", Origin, ": ", Why)) :-
    thought_fallen(Run, T, Origin, Why), Origin != T.
thought_lost(Run, T, @text.concat(T, " failed: ", Why)) :- reason_failed(Run, T, Why), not thought(Run, T, _, _).
