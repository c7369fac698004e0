"""The Python halves of the rule packs. They decide nothing: they tell a `Graph` facts and read what follows."""

OWN_SOURCES = frozenset(
    {"told", "proposed", "forced", "think", "plan", "planner", "reason", "model-requests", "tools", "run"}
    | {"chat", "council", "lattice", "methods"}
)
"""The sources under which facts are told by default, or by a driver. Loading a text of such a name replaces them."""
