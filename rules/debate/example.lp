% Four witnesses against one. The last point for the tram rests on a statement of the other side.
% Try: tenet solve example.lp --pack debate

reason_task(tram, debate, "Should the town build a tram?").
thought(tram, viewpoint(1), host, "Build it").  thought(tram, viewpoint(2), host, "Do not build it").

thought(tram, pool(1), survey, "The buses are full by seven.").
thought(tram, pool(2), survey, "Bus journeys doubled in ten years.").
thought(tram, pool(3), survey, "The high street breaks the limit on fumes.").
thought(tram, pool(4), survey, "The state pays for the track.").
thought(tram, pool(5), survey, "The works would close the bridge for a year.").
debate_side(tram, pool(1..4), viewpoint(1)).  debate_side(tram, pool(5), viewpoint(2)).

thought(tram, point(1, 1), ayes, "There is demand.").     debate_cites(tram, point(1, 1), pool(1..2)).
thought(tram, point(1, 2), ayes, "The air is bad.").      debate_cites(tram, point(1, 2), pool(3)).
thought(tram, point(1, 3), ayes, "It costs us little.").  debate_cites(tram, point(1, 3), pool(4)).
thought(tram, point(1, 4), ayes, "It makes work.").       debate_cites(tram, point(1, 4), pool(5)).
thought(tram, point(2, 1), noes, "It disrupts trade.").   debate_cites(tram, point(2, 1), pool(5)).

thought_check(tram, backing(point(1, 1), pool(1..2)), judge, true).
thought_check(tram, backing(point(1, 2), pool(3)), judge, true).
thought_check(tram, backing(point(1, 3), pool(4)), judge, true).
thought_check(tram, backing((point(1, 4); point(2, 1)), pool(5)), judge, true).

#show debate_admitted/2.  #show debate_refused/3.  #show debate_count/4.  #show reason_answer/2.
