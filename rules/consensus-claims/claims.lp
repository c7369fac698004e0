% Consensus claims: a judge reduces each answer to typed claims and traits, which the pack `consensus` compares.
% Where no judge passes the trial, wording.lp does what it can.
%
% The caller writes, for a question Q with two answers or more
%   consensus_question(Q, Words, Form)       Form is yes_no, number, name or open
%   consensus_text(Q, M, Text)
%   consensus_judge(Q, Role)
%   consensus_read(Q, M, Value)              the main claim, if it is a leading yes or no, or the end of a calculation
%   consensus_sentence(Q, M, Sentence)       one on which the other answers are to be examined
%   consensus_later(Q, M, Sentence, Other)   a later one, which is much like a sentence of that other answer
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

typed(Q) :- consensus_judged(Q), not consensus_legacy(Q).

% The main claim: as the text spells it out, or else as the judge reads it.

marked(Q, M, Value) :-
    consensus_question(Q, _, (name; open)), consensus_text(Q, M, Text), not consensus_read(Q, M, _),
    not guessed(Q, M),
    &text.answer[Text](Answer), &text.normal[Answer](Value), &text.length[Value](Length), 0 < Length, Length <= 40.
spelt(Q, M, Value) :- consensus_read(Q, M, Value).
spelt(Q, M, Value) :- marked(Q, M, Value).

reading(yes_no, "Does the reply answer the question with yes, with no, or with neither?", one_of((neither, no, yes))).
reading(name, "What does the reply give as the answer? Name it in as few of the reply's own words as you can.", id).
asks(Q, main(M), @text.concat(Shown, Ask), Type) :-
    shown(Q, M, Shown), consensus_question(Q, _, Form), reading(Form, Ask, Type), not spelt(Q, M, _).

gives(Q, M, Value) :- spelt(Q, M, Value), not consensus_question(Q, _, number).
gives(Q, M, Value) :- spelt(Q, M, Value), not typed(Q).
gives(Q, M, Value) :- reply(Q, main(M), Value), consensus_question(Q, _, (yes_no; number)), Value != neither.

% A judge must name something even where the reply gives no answer, so a name counts only if the reply has it,
% or is found to answer the question.
named(Q, M, @text.replace(Name, "_", " ")) :- reply(Q, main(M), Id), consensus_question(Q, _, name), &text.of[Id](Name).
gives(Q, M, Name) :-
    named(Q, M, Name), &text.length[Name](Letters), Letters > 2,
    consensus_text(Q, M, Text), &text.normal[Text](Words), &text.contains[Words, Name].
gives(Q, M, Name) :- named(Q, M, Name), reply(Q, trait(M, coverage), (part; full)).

% "Shakespeare" and "William Shakespeare" are one value if the judge says so, and the first in order stands for both.
asks(Q, same(V, W), Prompt, one_of((different, same))) :-
    consensus_judged(Q), consensus_question(Q, Words, (name; open)), gives(Q, _, V), gives(Q, _, W), V < W,
    &text.concat["Question: ", Words, "\n\nOne answer: ", V, "\nAnother: ", W, "\n\nAre these the same answer, or different?"](Prompt).
renamed(Q, W, First) :- reply(Q, same(_, W), same), First = #min { V : reply(Q, same(V, W), same) }.
consensus_claim(Q, M, question, answer, Value) :- gives(Q, M, Value), not renamed(Q, Value, _).
consensus_claim(Q, M, question, answer, First) :- gives(Q, M, Value), renamed(Q, Value, First).

% A quantity is a number with its unit. One that the reply denies is not its answer.

asks(Q, quantity(M), @text.concat(Shown, Ask), record(quantity(number(optional(number)), unit(text), denied(bool)))) :-
    typed(Q), shown(Q, M, Shown), consensus_question(Q, _, number),
    Ask = "Which number does the reply give as its answer? Write it in full, and its unit as the reply does. It is denied only if the reply says that this number is wrong.".
measures(Q, M, (question, answer), Number, Unit) :-
    reply(Q, quantity(M), quantity(Number, Unit, false)), Number != null, not spelt(Q, M, _).
measures(Q, M, (question, answer), Number, Unit) :- reply(Q, quantity(M), quantity(_, Unit, _)), spelt(Q, M, Number).

% The other claims: one for each of an answer's first sentences, and for a later one that another answer contradicts.

claiming(Q, M, Sentence) :- consensus_sentence(Q, M, Sentence).
claiming(Q, M, Sentence) :- consensus_later(Q, M, Sentence, Other), reply(Q, stance(Other, Sentence), contradicts).
asks(Q, claim(M, Sentence), @text.concat(Shown, "One sentence of the reply: ", Sentence, Ask), record(Claim)) :-
    typed(Q), shown(Q, M, Shown), claiming(Q, M, Sentence),
    Claim = claim(subject(text), property(text), number(optional(number)), unit(text), denied(bool)),
    Ask = "\n\nWhat does this sentence claim? Say what it is about, and which property it gives that, in a few words with no \"not\". If it gives a number for the property, add that and its unit. It is denied if the sentence says that it is not so.".
stated(Q, M, (@text.normal(Subject), @text.normal(Property)), Sentence, Number, Unit, Denied) :-
    reply(Q, claim(M, Sentence), claim(Subject, Property, Number, Unit, Denied)), (Subject, Property) != ("", "").

polarity(false, yes; true, no).
measures(Q, M, Point, Number, Unit) :- stated(Q, M, Point, _, Number, Unit, false), Number != null.
holds(Q, M, Point, Polarity) :- stated(Q, M, Point, _, null, _, Denied), polarity(Denied, Polarity).
holds(Q, M, (S, @text.concat(A, " ", Number)), no) :- stated(Q, M, (S, A), _, Number, _, true), Number != null.

% Numbers compare as they are if one unit is named for them, and else each with its own: 5 km is not 5 miles.

unit(Q, Point, Unit, Name) :- measures(Q, _, Point, _, Unit), &text.normal[Unit](Name), not no_unit(Name).
no_unit(""; "none"; "null"; "n/a").
plural(A, @text.concat(A, "s")) :- unit(_, _, _, A), &text.length[A](Letters), Letters > 2.
unit_pair(Q, Point, A, B) :- unit(Q, Point, _, A), unit(Q, Point, _, B), A < B, not plural(A, B).
asks(Q, units(A, B), Prompt, one_of((different, same))) :-
    unit_pair(Q, _, A, B),
    &text.concat["One quantity: 5 ", A, "\nAnother: 5 ", B, "\n\nAre these the same quantity, or different?"](Prompt).
mixed(Q, Point) :- unit_pair(Q, Point, A, B), not reply(Q, units(A, B), same).

% In some symbols the case is the meaning: mW is not MW, nor Mb MB.
symbol(Unit, Name) :- unit(_, _, Unit, Name), &regex.matches[Unit, "^[mMpP][A-Z][a-z]{0,2}$|^[kKMGT]i?[bB](ps|/s)?$"](true).
mixed(Q, Point) :- unit(Q, Point, A, Name), unit(Q, Point, B, Name), symbol(A, Name), symbol(B, Name), A < B.
written(Unit, Unit) :- symbol(Unit, _).
written(Unit, @text.normal(Unit)) :- measures(_, _, _, _, Unit), not symbol(Unit, _).

holds(Q, M, Point, Number) :- measures(Q, M, Point, Number, _), not mixed(Q, Point).
holds(Q, M, Point, @text.trim(@text.concat(Number, " ", Written))) :-
    measures(Q, M, Point, Number, Unit), mixed(Q, Point), written(Unit, Written).
consensus_claim(Q, M, S, A, Value) :- holds(Q, M, (S, A), Value), not misread(Q, (S, A)).

% Each answer is examined on the claims of the others, and takes the same side or the opposite one.

examined(Q, Other, Sentence) :- stated(Q, M, _, Sentence, _, _, _), consensus_text(Q, Other, _), Other != M.
examined(Q, Other, Sentence) :- consensus_later(Q, _, Sentence, Other), typed(Q).
asks(Q, stance(Other, Sentence), Prompt, one_of((silent, contradicts, agrees))) :-
    examined(Q, Other, Sentence), consensus_text(Q, Other, Text), examination(Ask),
    &text.concat["Text: ", Text, "\n\nStatement: ", Sentence, Ask](Prompt).
quoted(Q, M, Sentence, (S, A), Value) :- stated(Q, M, (S, A), Sentence, _, _, _), holds(Q, M, (S, A), Value).
quoted(Q, M, Sentence, (S, @text.concat(A, " ", Number)), no) :- stated(Q, M, (S, A), Sentence, Number, _, true), Number != null.
stance(Q, Other, S, A, Value, Ruling) :-
    quoted(Q, M, Sentence, (S, A), Value), reply(Q, stance(Other, Sentence), Ruling), Other != M, not holds(Q, Other, (S, A), _).

% Where the fields say one thing and the examination another, the judge has misread one. That point is no agreement,
% and no conflict either.
cross_read(Q, Point, Value, Theirs, Ruling) :-
    quoted(Q, M, Sentence, Point, Value), holds(Q, Other, Point, Theirs), reply(Q, stance(Other, Sentence), Ruling), Other != M.
misread(Q, Point) :- cross_read(Q, Point, Value, Value, contradicts).
misread(Q, Point) :- cross_read(Q, Point, Value, Theirs, agrees), opposite(Value, Theirs).
consensus_unjudged(Q) :- misread(Q, _).

opposite(yes, no; no, yes).
consensus_claim(Q, M, S, A, Value) :- stance(Q, M, S, A, Value, agrees).
consensus_claim(Q, M, S, A, Denial) :- stance(Q, M, S, A, Value, contradicts), opposite(Value, Denial).
consensus_claim(Q, M, S, A, other_than(Value)) :- stance(Q, M, S, A, Value, contradicts), not opposite(Value, _).

consensus_unjudged(Q) :- consensus_judge(Q, _), not consensus_judged(Q).
consensus_unjudged(Q) :- consensus_judge(Q, _), model_failure((Q, (quantity(_); claim(_, _); stance(_, _))), _).

% Traits. An answer that ran out of tokens is not clear, whatever the judge would say.

rating(topic, "What is the topic of the reply, in one or two words?", id).
rating(tone, "What is the tone of the reply?", one_of((neutral, confident, cautious, warm, playful, harsh))).
rating(coverage, "How much of the question does the reply answer: none, part, or the full question?", one_of((none, part, full))).
rating(clarity, "Is the reply clear and easy to follow?", one_of((unclear, clear))).
rated(Q, M, clarity) :- consensus_cut_off(Q, M).
asks(Q, trait(M, Trait), @text.concat(Shown, Ask), Type) :- shown(Q, M, Shown), rating(Trait, Ask, Type), not rated(Q, M, Trait).

consensus_trait(Q, M, Trait, Value) :- reply(Q, trait(M, Trait), Value).
consensus_trait(Q, M, clarity, unclear) :- consensus_cut_off(Q, M).
