% Three sources on whales. An oracle has checked each extraction against its passage, so no model is needed.
% Try: tenet solve example.lp --pack lattice

#include "../model-requests/requests.lp".
#include "lattice.lp".
#include "blame.lp".

lattice_passage(1, "atlas", "The orca, or killer whale, is a whale, and whales are mammals.").
lattice_passage(2, "guide", "Whales such as the killer whale (orca) are mammals.").
lattice_passage(3, "novel", "The whale is a fish.").

lattice_extracted((1; 2), (is_a("orca", "whale"); is_a("whale", "mammal"))).
lattice_extracted(1, alias("orca", "killer whale")).
lattice_extracted(2, alias("killer whale", "orca")).
lattice_extracted(3, is_a("whale", "fish")).

lattice_checked((1; 2), (is_a("orca", "whale"); is_a("whale", "mammal")), true).
lattice_checked(1, alias("orca", "killer whale"), true).
lattice_checked(2, alias("killer whale", "orca"), true).
lattice_checked(3, is_a("whale", "fish"), true).

#show lattice_status/2.
#show lattice_is_a/2.
