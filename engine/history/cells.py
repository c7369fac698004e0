"""A fact that names the key of its row, and only some other cells, takes the rest from the row that holds that key."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from engine.beliefs.integrity import Keys
from engine.errors import InputError
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.columns import left_out
from engine.language.program import Program
from engine.terms.schema import NULL, Relation
from engine.terms.values import split_atom


class _Partial(NamedTuple):
    written: s.Pred
    relation: Relation
    cells: dict[int, str]
    holder: str | None = None


class Cells:
    """For one change. `pending` are the facts that it has told so far, and `stays` says if it has left an older one."""

    def __init__(
        self, workspace: Workspace, program: Program, pending: Collection[str], stays: Callable[[str], bool]
    ) -> None:
        self.program = program
        self._workspace = workspace
        self._pending = pending
        self._stays = stays
        self._keys = Keys(program.relations)
        self._holders: dict[str, str] | None = None
        """The holders that the beliefs do not know."""
        self._partial: dict[str, tuple[str, _Partial]] = {}

    def held(self, atom: s.Pred) -> str | None:
        """As `complete`, and None if no row has the key."""
        text = self.complete(atom)
        return text if text and self._partial[text][1].holder else None

    def complete(self, atom: s.Pred) -> str | None:
        """None unless the atom names a key. If it can mean no row, this is the atom as written, which never holds."""
        relation, terms = self.program.columns.cells(atom)
        cells = {place: str(term) for place, term in enumerate(terms) if term}
        if relation.key is None or atom.name != relation.name or not cells.keys() >= set(relation.key):
            return None
        partial = _Partial(atom, relation, cells)
        key = self._keys.key(_write(partial)) or ""
        partial = partial._replace(holder=self._holder(key))
        text = _write(partial) if partial.holder or not self._required(partial) else str(atom)
        self._partial[text] = key, partial
        return text

    def telling(self, atoms: Sequence[str]) -> tuple[Sequence[str], list[str]]:
        """The atoms with the corrections of one row joined, and the pending facts that those take the place of."""
        corrected: list[str] = []
        if self._partial:
            rows: dict[str, _Partial] = {}
            whole = []
            for atom in atoms:
                if found := self._partial.get(atom):
                    rows[found[0]] = _joined(rows.get(found[0]), found[1])
                else:
                    whole.append(atom)
            for partial in rows.values():
                if not (holder := partial.holder) and (names := self._required(partial)):
                    hint = "no row has this key yet, and a new one needs every column that is not optional"
                    raise left_out(partial.written, names, hint)
                whole.append(_write(partial))
                corrected += [holder] if holder and holder in self._pending and holder != whole[-1] else []
            atoms, self._partial = whole, {}
        if self._holders is not None:
            self._holders.update(self._keys.keyed(atoms))
        return atoms, corrected

    def _required(self, partial: _Partial) -> list[str]:
        cells = map(partial.cells.get, range(len(partial.relation.columns)))
        return self.program.columns.required(partial.relation, cells)

    def _holder(self, key: str) -> str | None:
        workspace = self._workspace
        same_keys = self.program is workspace.program
        if self._holders is None:
            older: Iterable[str] = () if same_keys else filter(self._stays, workspace.sources)
            self._holders = dict(self._keys.keyed([*older, *self._pending]))
        if (holder := self._holders.get(key)) in self._pending:
            return holder
        if same_keys:
            holder = workspace.beliefs.keys.holder(key)
            if holder and holder not in workspace.sources:
                return holder
        return holder if holder and holder in workspace.sources and self._stays(holder) else None


def _write(partial: _Partial) -> str:
    others = split_atom(partial.holder)[1] if partial.holder else [str(NULL)] * len(partial.relation.columns)
    return f"{partial.relation.name}({','.join(partial.cells.get(i, other) for i, other in enumerate(others))})"


def _joined(earlier: _Partial | None, later: _Partial) -> _Partial:
    if earlier is None:
        return later
    for place, text in later.cells.items():
        if (other := earlier.cells.get(place, text)) != text:
            message = f"two values for `{later.relation.columns[place].name}` of one row: {other} and {text}"
            raise InputError(message, later.written.at, "keep one of them")
    return later._replace(cells=earlier.cells | later.cells)
