"""An entry that both sides of a merge changed: joined line by line if it can be, and else a conflict to settle."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from engine.errors import InputError, Source
from engine.history.ancestry import DISPUTED
from engine.history.diff3 import merge_texts
from engine.history.sections import CONSTANTS, PINNED, RULES
from engine.language import syntax as s
from engine.language.modules import Module, is_header, stored_text
from engine.ledger import Entry

Side: TypeAlias = Literal["mine", "theirs"]

_KINDS = {RULES: "the rules in", CONSTANTS: "the constant", PINNED: "the answer to"}


class Conflict(NamedTuple):
    """`mine` and `theirs` are what the entry would become. They are equal if the edits do not overlap after all."""

    section: str
    key: str
    mine: Entry | None
    theirs: Entry | None

    def __str__(self) -> str:
        return f"both branches changed {_KINDS[self.section]} {self.key}"


Settle: TypeAlias = Callable[[Conflict], Side | None]


def narrowed(whole: Conflict, base: Entry | None) -> Conflict:
    """With the edits to different lines of a rule file on both sides."""
    entries = [str(entry) for entry in (base, whole.mine, whole.theirs) if entry not in (None, DISPUTED)]
    if whole.section != RULES or len(entries) < 3 or any(map(is_header, entries)):
        return whole
    texts = [stored_text(entry).rstrip() + "\n" for entry in entries]
    merged = merge_texts(*texts)
    if merged.mine != merged.theirs:
        # Facts are merged on their own, and leave blank lines here, which may be all that is in conflict.
        dense = merge_texts(*("".join(f"{line}\n" for line in text.split("\n") if line.strip()) for text in texts))
        merged = dense if dense.mine == dense.theirs else merged
    sides = [Module.restore(whole.key, entry) for entry in entries]
    try:
        return whole._replace(mine=_stored(merged.mine, *sides), theirs=_stored(merged.theirs, *sides))
    except InputError:  # The lines do not fit together.
        return whole


def _stored(text: str, base: Module, mine: Module, theirs: Module) -> str:
    in_base = theirs.starts_in_base if mine.starts_in_base == base.starts_in_base else mine.starts_in_base
    module = Module.parse(Source(mine.source.name, text), in_base)
    names = {path: name for side in (theirs, mine) for path, name in zip(_paths(side), side.includes, strict=False)}
    module.includes = [names[path] for path in _paths(module) if path in names]
    module.root = theirs.root if mine.root == base.root else mine.root
    module.dependent = module.facts
    return module.stored()


def _paths(module: Module) -> list[str]:
    return [statement.path for statement in module.statements if isinstance(statement, s.Include)]


def merged_writing(base: Entry | None, mine: Entry | None, theirs: Entry | None, side: Side) -> Entry | None:
    """Of entries of the section `written`."""
    if mine is None or theirs is None:
        return mine or theirs
    ours, others = json.loads(str(mine)), json.loads(str(theirs))
    start = ours["first"] if base in (None, DISPUTED) else json.loads(str(base))["text"]
    text = getattr(merge_texts(start, ours["text"], others["text"]), side)
    return json.dumps(ours | {"text": text}, ensure_ascii=False)
