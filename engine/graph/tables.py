"""The methods that take rows from a program's own tables, and that export beliefs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.graph.arguments import File
from engine.graph.reading import Reading
from engine.history import queries
from engine.history.change import Change
from engine.history.corrections import Policy, checked


class Tables(Reading):
    def tell_rows(
        self, relation: str, rows: Any, *, source: str | None = None, corrections: Policy = None, message: str = ""
    ) -> Change:
        """Tell a fact for each row, finding the relation's columns by name.

        `rows` is a pandas, Polars or Arrow frame, a DB-API cursor, or dicts, dataclasses, pydantic models or tuples.
        With a `source`, they replace the rows of this relation that the source told before, as `load` does for a
        data file, and with the same `corrections`.
        """
        from engine.history.frames import telling_rows
        from engine.tables.frames import read_frame

        if not isinstance(relation, str):
            raise InputError("the relation's name comes first", hint='write tell_rows("person", rows)')
        if not isinstance(source, str | None):
            raise InputError(f"{source!r} cannot name a source", hint='give text, such as source="lab"')
        return self._commit(telling_rows(relation, read_frame(rows), source, checked(corrections)), message)

    def export(self, path: File, *patterns: str) -> list[Path]:
        """Write what the patterns match, or else all beliefs, and return the files written.

        A pattern is a query, or a predicate such as `award` or `award/2`. The path is that of a `.csv`, `.tsv`,
        `.xlsx`, `.json` or `.jsonl` file, or of a folder for CSV files.
        """
        from engine.tables import write_results

        target = Path(path)
        with self._branch as branch:
            if (ledger := branch.ledger.path) and ledger.resolve() == target.resolve():
                raise InputError(f"writing to {target} would overwrite the ledger", hint="choose another name")
            atoms = [] if patterns else self.atoms()
            relations = {each.signature: each for each in branch.workspace.program.columns.relations}
            for number, pattern in enumerate(patterns, 1):
                name = target.stem if len(patterns) == 1 else f"result{number}"
                for text in self._as_queries(pattern):
                    found, named = queries.as_facts(text, self.query, relations, name)
                    atoms += found
                    relations |= named
        return write_results(target, dict.fromkeys(atoms) if len(patterns) > 1 else atoms, relations)

    def _as_queries(self, pattern: str) -> list[str]:
        signatures = [each.partition("/") for each in self.predicates if pattern in (each, each.partition("/")[0])]
        whole = [f"{name}({','.join('_' * int(arity))})".removesuffix("()") for name, _, arity in signatures]
        if not whole and (warnings := self.query(pattern).warnings):
            raise InputError(warnings[0].message, warnings[0].location, warnings[0].hint)
        return whole or [pattern]
