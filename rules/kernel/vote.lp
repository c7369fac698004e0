% A vote with a margin.
%
% The caller writes
%   vote_cast(Run, Voter, Answer)      or `abstain`. It overrules vote_read, and a new one corrects the last
%
% A strategy offers the setting `margin`, and derives
%   vote_voter(Run, Voter)             who may vote
%   vote_read(Run, Voter, Answer)      what it reads as that voter's answer, or `abstain`
%
% Both read
%   vote_of(Run, Voter, Answer)        the vote that counts
%   vote_tally(Run, Answer, Votes)     answers that differ only in spelling are one
%   vote_lead(Run, Lead)               of the first answer over the second
%   vote_needed(Run, Voter)            this vote will be needed, however those before it fall
%   vote_winner(Run, Answer)           it keeps the margin whatever the rest do
%   vote_deadlock(Run)                 no answer can reach the margin

#relation vote_cast(run: id, voter: id, answer: id) key(run, voter).

vote_of(Run, Voter, Answer) :- vote_voter(Run, Voter), vote_cast(Run, Voter, Answer).
vote_of(Run, Voter, Answer) :- vote_voter(Run, Voter), vote_read(Run, Voter, Answer), not vote_cast(Run, Voter, _).
backs(Run, Voter, Choice) :- vote_of(Run, Voter, Answer), Answer != abstain, &text.normal[Answer](Choice).

% A choice is spelt as its first voter spelt it.
spelt(Run, Choice, @text.of(Answer)) :-
    backs(Run, Voter, Choice), vote_of(Run, Voter, Answer), #count { V : backs(Run, V, Choice), V < Voter } = 0.
vote_tally(Run, Answer, Votes) :- spelt(Run, Choice, Answer), Votes = #count { Voter : backs(Run, Voter, Choice) }.

ahead(Run, Answer, Votes - Rival) :-
    vote_tally(Run, Answer, Votes), Rival = #max { N : vote_tally(Run, Other, N), Other != Answer; 0 }.
vote_lead(Run, Lead) :- vote_voter(Run, _), Lead = #max { N : ahead(Run, _, N); 0 }.

awaited(Run, Voter) :- vote_voter(Run, Voter), not vote_of(Run, Voter, _).
standing(Run, Lead, Left, Margin) :-
    vote_lead(Run, Lead), reason_option(Run, margin, Margin), Left = #count { Voter : awaited(Run, Voter) }.

vote_winner(Run, Answer) :- standing(Run, Lead, Left, Margin), ahead(Run, Answer, Lead), Lead - Left >= Margin.
vote_deadlock(Run) :- standing(Run, Lead, Left, Margin), Lead + Left < Margin.

% The votes before this one can neither secure the margin nor put it out of reach.
queued(Run, Voter, Before) :- awaited(Run, Voter), Before = #count { V : awaited(Run, V), V < Voter }.
vote_needed(Run, Voter) :-
    queued(Run, Voter, Before), standing(Run, Lead, Left, Margin),
    (Lead + Before) - (Left - Before) < Margin, #max { Lead - Before; 0 } >= Margin - (Left - Before).
