% Three mined templates, of which one is admitted.
#include "admission.lp".

support_needed(3).
tried(growth, 40, 1).   corrupted(growth, swapped, 30, 0).
tried(rare, 2, 0).      corrupted(rare, swapped, 2, 0).
tried(times_one, 5, 0). corrupted(times_one, divided, 5, 5).

#show admitted/1.
#show refused_shape/2.
