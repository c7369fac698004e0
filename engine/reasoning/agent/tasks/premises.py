"""A step's premise as a term, and the rule that lets the pack see which beliefs match it."""

from __future__ import annotations

import difflib
from typing import NamedTuple

from engine import Atom, Graph, Id, InputError
from engine.graph.texts import read_premise
from engine.terms.values import Value, read_atom, write_value

_ANY = Id("agenda_any")
"""Stands in a pattern for a whole argument."""


def _is_any(term: Value) -> bool:
    return isinstance(term, Id) and term == _ANY


class Premise(NamedTuple):
    pattern: Atom
    present: bool = True

    @classmethod
    def read(cls, graph: Graph, premise: str | Atom) -> Premise:
        present = True
        if isinstance(premise, str):
            premise, present = read_premise(premise, _ANY)
        atoms = graph.parse(premise)
        if len(atoms) != 1:
            raise InputError(f"`{premise}` is not one atom", hint="give each premise separately")
        if atoms[0].name in ("agenda_done", "agenda_ready", "agenda_waits", "agenda_reopened", "agenda_matches"):
            raise InputError("a step cannot rest on the state of the plan", hint="name the other step in `after`")
        if not present:
            _refuse_misspelling(atoms[0], graph.predicates)
        return cls(atoms[0], present)

    @classmethod
    def of(cls, term: Value, present: bool = True) -> Premise:
        return cls(read_atom(write_value(term)), present)

    def __str__(self) -> str:
        name, args = self.pattern.name, ["_" if _is_any(arg) else write_value(arg) for arg in self.pattern.args]
        return "not " * (not self.present) + _written(name, args)

    def fits(self, atom: Atom) -> bool:
        pattern = self.pattern
        return (pattern.name, len(pattern.args)) == (atom.name, len(atom.args)) and all(
            _is_any(one) or write_value(one) == write_value(other)
            for one, other in zip(pattern.args, atom.args, strict=True)
        )

    def link(self) -> tuple[str, str]:
        """The name and the text of the rule. It holds no value, so it serves all premises of the same shape."""
        name, open_places = self.pattern.name, list(map(_is_any, self.pattern.args))
        variables = [f"A{place}" for place in range(len(open_places))]
        fact = _written(name, variables)
        pattern = _written(name, [_ANY if free else v for v, free in zip(variables, open_places, strict=True)])
        shape = "".join("_" if free else "x" for free in open_places)
        rule = f"agenda_matches({pattern}, {fact}) :- agenda_watched({pattern}), {fact}."
        return f"<premise {name}({shape})>", f"#defined {name}/{len(variables)}.\n{rule}\n"


def _refuse_misspelling(absent: Atom, known: list[str]) -> None:
    """Nothing would ever match it, so the step would never wait or reopen."""
    signature = f"{absent.name}/{len(absent.args)}"
    if signature in known:
        return
    # With another first letter it is more likely another word, as `unsafe` beside `safe`.
    names = {each.partition("/")[0]: each for each in known if each[0] == absent.name[0]}
    if close := difflib.get_close_matches(absent.name, names, n=1, cutoff=0.8):
        hint = f"did you mean `{names[close[0]]}`? If not, first declare `{absent.name}` with #relation"
        raise InputError(f"no fact or rule gives `{signature}`, so its absence would always hold", hint=hint)


def _written(name: str, args: list[str]) -> str:
    return f"{name}({','.join(args)})" if args else name
