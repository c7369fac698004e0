"""The ground atoms worth trying for a pattern."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from engine.errors import InputError, Source
from engine.explain.candidates import Candidates
from engine.explain.terms import is_ground, match, values
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.parser import parse_query
from engine.terms.values import Atom, read_atom, read_value, signature_of, term_order
from engine.view.evaluation import compound, number, parts


def fillings(workspace: Workspace, text: str, near: Sequence[str]) -> Iterator[Atom]:
    """All that needs the workspace is done before this returns."""
    program, body = workspace.program, parse_query(Source("<pattern>", text))
    pattern = program.constants.apply(program.columns.positional(body[0]))
    if len(body) > 1 or not isinstance(pattern, s.Pred) or pattern.sign or next(s.find(s.Apply, pattern), None):
        raise InputError("a pattern is one atom", body[-1].at, "write variables for what is open: `assign(t1, Who)`")
    relation = program.relations.get(pattern.signature.removeprefix("-"))
    given = [values(term, {}) if is_ground(term, {}) else None for term in pattern.args]
    hoped = {(pattern.signature, place): texts for place, texts in enumerate(given) if texts}
    # A sum has one gap to its limit with the facts of `near`, and another if they give way.
    sources = [Candidates(workspace, focus, hoped) for focus in dict.fromkeys([tuple(near), ()])]
    model = next((parts(atom)[1] for atom in near if signature_of(atom) == pattern.signature), None)
    domains = []
    for place, texts in enumerate(given):
        if texts is None:
            kind = relation.columns[place].type if relation else None
            texts = list({text: None for each in sources for text in each.domain(pattern.signature, place, kind)})
            if not (kind and kind.options):
                texts.sort(key=lambda text: term_order(read_value(text)))
            if model and (wish := number(model[place])) is not None:
                texts.sort(key=lambda text: (1, 0) if (value := number(text)) is None else (0, abs(value - wish)))
        domains.append(texts)
    rows = (row for row in itertools.product(*domains) if match(pattern.args, row, {}) is not None)
    return (read_atom(compound(pattern.name, row)) for row in rows)
