% The kernel alone: thoughts that rest on each other, scores that count and one that does not, and a vote.
% Try: tenet solve example.lp --pack kernel

reason_task(trip, by_hand, "Which way shall we go?").

thought(trip, ferry, planner, "The ferry runs today.").
thought(trip, coast, planner, "Take the coast road.").
thought_link(trip, coast, rests_on, ferry).

thought_score(trip, coast, planner, 1).
thought_score(trip, coast, judge, 0.6).
thought_check(trip, ferry, oracle(timetable), true).

reason_setting(trip, margin, 2).
vote_voter(trip, 1..4).
vote_cast(trip, 1..3, coast).

#show thought_stands/2.  #show thought_band/3.  #show thought_verdict/3.  #show thought_ignored/4.  #show vote_winner/2.
