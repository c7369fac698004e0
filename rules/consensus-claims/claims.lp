% Consensus claims: typed calls that reduce answers to the claims and traits that the pack `consensus` compares.
%
% The caller writes, for a question Q with two answers or more
%   consensus_question(Q, Words, Form)       Form is yes_no, number, name or open
%   consensus_text(Q, M, Text)
%   consensus_judge(Q, Role)
%   consensus_read(Q, M, Value)              the main claim, if the text spells it out
%   consensus_states(Q, M, Subject, Attribute, Value)      what one of its sentences says, taken literally
%   consensus_point(Q, M, Subject, Attribute, Value, Sentence)   a sentence on which the other answers are examined;
%                                            the Subject is `unknown` if the caller could not tell
%   consensus_gist(Q, M, Subject, Quality, Scope, Polarity)      a clause less its emphasis, as "drug", "safe",
%                                            "for children", no. The Subject may be "it", and the Scope empty
%   consensus_cut_off(Q, M)
% It then serves the requests, whose ids are (Q, What). A failed call gives no claim, and so is never an agreement.

#relation consensus_question(question: id, words: text, form: enum(yes_no, number, name, open)) key(question).
#relation consensus_judge(question: id, role: id) key(question).

model_request((Q, What), Prompt, Type, Role, 0) :- asks(Q, What, Prompt, Type), consensus_judge(Q, Role).
reply(Q, What, Value) :- model_reply((Q, What), Value), consensus_judge(Q, _).

% The judge is tried first on two cases with a known result. One that fails either is asked nothing more.

trial(denial, "The bridge is not safe.", contradicts; paraphrase, "You can cross the bridge safely.", agrees).
examination("\n\nDoes the text agree with the statement, contradict it, or say nothing about it (silent)?").
asks(Q, trial(Name), Prompt, one_of((silent, contradicts, agrees))) :-
    consensus_judge(Q, _), trial(Name, Text, _), examination(Ask),
    &text.concat["Text: ", Text, "\n\nStatement: The bridge is safe.", Ask](Prompt).
passed(Q, Name) :- reply(Q, trial(Name), Ruling), trial(Name, _, Ruling).
consensus_judged(Q) :- passed(Q, denial), passed(Q, paraphrase).

shown(Q, M, @text.concat("Question: ", Words, "\n\nReply: ", Text, "\n\n")) :-
    consensus_judged(Q), consensus_question(Q, Words, _), consensus_text(Q, M, Text).

% The main claim: as the text spells it out, or else as the judge reads it.

marked(Q, M, Value) :-
    consensus_question(Q, _, (name; open)), consensus_text(Q, M, Text), not consensus_read(Q, M, _),
    &text.answer[Text](Answer), &text.normal[Answer](Value), &text.length[Value](Length), 0 < Length, Length <= 40.
spelt(Q, M, Value) :- consensus_read(Q, M, Value).
spelt(Q, M, Value) :- marked(Q, M, Value).

reading(yes_no, "Does the reply answer the question with yes, with no, or with neither?", one_of((neither, no, yes))).
reading(number, "Which number does the reply give as its final answer?", number).
reading(name, "What does the reply give as the answer? Name it in as few of the reply's own words as you can.", id).
asks(Q, main(M), @text.concat(Shown, Ask), Type) :-
    shown(Q, M, Shown), consensus_question(Q, _, Form), reading(Form, Ask, Type), not spelt(Q, M, _).

gives(Q, M, Value) :- spelt(Q, M, Value).
gives(Q, M, Value) :- reply(Q, main(M), Value), consensus_question(Q, _, (yes_no; number)), Value != neither.
gives(Q, M, @text.replace(Name, "_", " ")) :-
    reply(Q, main(M), Id), consensus_question(Q, _, name), &text.of[Id](Name).

% "Shakespeare" and "William Shakespeare" are one value if the judge says so, and the first in order stands for both.
asks(Q, same(V, W), Prompt, one_of((different, same))) :-
    consensus_judged(Q), consensus_question(Q, Words, (name; open)), gives(Q, _, V), gives(Q, _, W), V < W,
    &text.concat["Question: ", Words, "\n\nOne answer: ", V, "\nAnother: ", W, "\n\nAre these the same answer, or different?"](Prompt).
renamed(Q, W, First) :- reply(Q, same(_, W), same), First = #min { V : reply(Q, same(V, W), same) }.
consensus_claim(Q, M, question, answer, Value) :- gives(Q, M, Value), not renamed(Q, Value, _).
consensus_claim(Q, M, question, answer, First) :- gives(Q, M, Value), renamed(Q, Value, First).

% The other claims. Each answer is examined on the points of the others, unless it speaks to one in the same words.

consensus_claim(Q, M, S, A, Value) :- consensus_states(Q, M, S, A, Value), S != unknown.
consensus_claim(Q, M, Subject, A, Value) :- consensus_states(Q, M, unknown, A, Value), subject(Q, unknown, A, Subject).

asks(Q, subject(A), @text.concat("Statement: ", A, "\n\nWhat is this statement about?"), id) :-
    consensus_judged(Q), consensus_point(Q, _, unknown, A, _, _).
subject(Q, S, A, S) :- consensus_point(Q, _, S, A, _, _), S != unknown.
subject(Q, unknown, A, Subject) :- reply(Q, subject(A), Subject).
subject(Q, unknown, A, unknown) :- consensus_states(Q, _, unknown, A, _), not reply(Q, subject(A), _).

asks(Q, stance(Other, M, S, A, Value), Prompt, one_of((silent, contradicts, agrees))) :-
    consensus_judged(Q), consensus_point(Q, M, S, A, Value, Sentence), consensus_text(Q, Other, Text),
    not consensus_states(Q, Other, S, A, _), examination(Ask),
    &text.concat["Text: ", Text, "\n\nStatement: ", Sentence, Ask](Prompt).
stance(Q, Other, Subject, A, Value, Ruling) :- reply(Q, stance(Other, _, S, A, Value), Ruling), subject(Q, S, A, Subject).

consensus_unjudged(Q) :- consensus_judge(Q, _), not consensus_judged(Q).
consensus_unjudged(Q) :- consensus_judge(Q, _), model_failure((Q, stance(_, _, _, _, _)), _).

opposite(yes, no; no, yes).
consensus_claim(Q, M, S, A, Value) :- stance(Q, M, S, A, Value, agrees).
consensus_claim(Q, M, S, A, Denial) :- stance(Q, M, S, A, Value, contradicts), opposite(Value, Denial).
consensus_claim(Q, M, S, A, other_than(Value)) :- stance(Q, M, S, A, Value, contradicts), not opposite(Value, _).

% With no judge, a gist that one answer affirms and another denies is a conflict. "It" fits any subject, and no scope
% fits any scope. So loose a match never makes an agreement, and an answer that says both takes no side.

sides(Q, M, S, Quality, Scope, V) :-
    consensus_gist(Q, M, S, Quality, Scope, V), opposite(V, W), not consensus_gist(Q, M, S, Quality, _, W),
    not consensus_judged(Q).
facing(Q, M, Other, Quality, (S, T), (Scope, Range)) :-
    sides(Q, M, S, Quality, Scope, yes), sides(Q, Other, T, Quality, Range, no), Other != M.
about(Q, (S, T), S) :- facing(Q, _, _, _, (S, T), _), T = (S; "it").
about(Q, ("it", T), T) :- facing(Q, _, _, _, ("it", T), _).
within(Q, (Scope, Range), @text.concat(" ", Scope)) :- facing(Q, _, _, _, _, (Scope, Range)), Scope = Range, Scope != "".
within(Q, (Scope, Range), "") :- facing(Q, _, _, _, _, (Scope, Range)), "" = (Scope; Range).
clash(Q, M, Other, S, @text.concat("is ", Quality, Scope)) :-
    facing(Q, M, Other, Quality, Subjects, Scopes), about(Q, Subjects, S), within(Q, Scopes, Scope).
consensus_claim(Q, M, S, A, yes) :- clash(Q, M, _, S, A).
consensus_claim(Q, M, S, A, no) :- clash(Q, _, M, S, A).

% Traits. An answer that ran out of tokens is not clear, whatever the judge would say.

rating(topic, "What is the topic of the reply, in one or two words?", id).
rating(tone, "What is the tone of the reply?", one_of((neutral, confident, cautious, warm, playful, harsh))).
rating(coverage, "How much of the question does the reply answer: none, part, or the full question?", one_of((none, part, full))).
rating(clarity, "Is the reply clear and easy to follow?", one_of((unclear, clear))).
rated(Q, M, clarity) :- consensus_cut_off(Q, M).
asks(Q, trait(M, Trait), @text.concat(Shown, Ask), Type) :- shown(Q, M, Shown), rating(Trait, Ask, Type), not rated(Q, M, Trait).

consensus_trait(Q, M, Trait, Value) :- reply(Q, trait(M, Trait), Value).
consensus_trait(Q, M, clarity, unclear) :- consensus_cut_off(Q, M).
