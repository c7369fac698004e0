"""The change that loads rule files, texts and data files."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import InputError, LimitError, Source
from engine.files import read_bytes
from engine.history import recordings
from engine.history.corrections import NO_FILE, Policy, digest
from engine.history.sections import ANSWERS, CONSTANTS, FACTS, PINNED, RULES
from engine.history.slips import check_copies
from engine.language.modules import Module, Unsaved, reachable, read_modules
from engine.language.pitfalls import check_hyphens, check_spellings
from engine.language.program import declared_relations
from engine.tables.suffixes import DATABASE_SUFFIXES, is_data_file
from engine.terms.schema import Relation

if TYPE_CHECKING:
    from engine.history.draft import Draft


@dataclass
class Load:
    draft: Draft
    options: Mapping[str, Any]
    policy: Policy = None
    instead_of: str | None = None
    """A source that the one origin takes the place of."""
    only_changed: bool = False
    """Whether to pass over each file that is as it was last loaded, whatever has become of its rules and facts."""

    def __post_init__(self) -> None:
        self._limits = self.draft.workspace.limits
        self._names: dict[Path, str] = {}
        if self.options:
            from engine.tables.options import TableOptions

            TableOptions(**self.options)  # An unknown one is a TypeError, also where there is no data file.

    def run(self, origins: Sequence[Path | Source], constants: Mapping[str, str | None]) -> None:
        """Rule files and texts come first, so that data files are read by the relations that those declare."""
        draft = self.draft
        if self.instead_of is not None:
            origins = [self._standing_in(origins, draft.source_named(self.instead_of))]
        relation = self.options.get("relation")
        data = [origin for origin in origins if isinstance(origin, Path) and is_data_file(origin, relation)]
        current = draft.program.modules
        loaded, digests = self._read_rules([origin for origin in origins if origin not in data])
        for name, value in constants.items():
            draft.put(CONSTANTS, name, value)
        rows, changed = {}, dict(loaded)
        for path in data:
            name, declared = self._name(path), declared_relations(reachable({**current, **loaded}))
            if found := self._read_data(path, declared, bool(loaded)):
                rows[path], changed[name], digests[name] = found
        draft.set_modules({**current, **changed}, changed)

        reader = draft.program.reader(self._limits)
        for name, module in loaded.items():
            atoms = [atom for fact in module.facts for atom in reader.atoms(fact)]
            draft.corrections.load(name, atoms, digests[name], self.policy)
            draft.locators.append(functools.partial(reader.locate, statements=module.facts))
            self._take_recordings(module.source)
            draft.warnings += check_hyphens(module.facts)
        draft.warnings += reader.warnings
        for path, atoms in rows.items():
            draft.warnings += check_spellings(draft.program.written, atoms, path.name)
            if FACTS + (name := self._name(path)) not in draft.workspace.state:
                draft.warnings += check_copies(name, atoms, draft.workspace.state, draft.has_facts)
            draft.corrections.load(name, atoms, digests[name], self.policy or "keep")

    def _name(self, path: Path) -> str:
        return self._names.get(path) or self.draft.name_of(path)

    def _standing_in(self, origins: Sequence[Path | Source], name: str) -> Path | Source:
        match origins:
            case [Source() as text]:
                return Source(name, text.text)
            case [Path() as path] if is_data_file(path) == is_data_file(Path(name)) or not Path(name).suffix:
                self._names[path] = name
                return path
            case [path]:
                raise InputError(f"{path} cannot take the place of {name}: one holds rules, and the other data")
        raise InputError(f"one file can take the place of {name}, and {len(origins)} are given")

    def _read_rules(self, origins: Sequence[Path | Source]) -> tuple[dict[str, Module], dict[str, str]]:
        """The modules with all that they include, and the digest of each."""
        limits, current = self._limits, self.draft.program.modules
        for origin in origins:
            if isinstance(origin, Source) and len(origin.text) > limits.file_mb * 2**20:
                raise LimitError(f"the text is larger than {limits.file_mb} MB", hint="raise the limit `file_mb`")
        if origins and RULES not in self.draft.workspace.state:
            self.draft.workspace.solver.start()  # It loads clingo while this process reads the rules.
        loaded = read_modules(origins, self._name, limits)
        texts = {each.name for each in origins if isinstance(each, Source) and not isinstance(each, Unsaved)}
        digests = {}
        for name, module in loaded.items():
            if name in current:
                module.root = current[name].root or (module.root and self.instead_of is None)
            digests[name] = NO_FILE if name in texts else digest(module.source.text.encode(errors="replace"))
        if self.only_changed:
            names = [name for name, module in loaded.items() if not self._is_unchanged(name, module, digests[name])]
            # A changed file needs those that it includes, and those that include it, if a rollback took them away.
            for name in names:
                near = (other for other in loaded if other in loaded[name].includes or name in loaded[other].includes)
                names += [other for other in near if other not in current and other not in names]
            loaded = {name: module for name, module in loaded.items() if name in names}
        return loaded, digests

    def _is_unchanged(self, name: str, module: Module, digest: str) -> bool:
        def is_what_it_said(rules: object, facts: set[str]) -> bool:
            program = self.draft.program
            module.note_constants(program.constants.values.keys())
            if rules != (module.stored() if module.statements or module.relations or module.dependent else None):
                return False
            try:
                reader = program.reader(self._limits)
                return facts == {atom for fact in module.facts for atom in reader.atoms(fact)}
            except InputError:  # Its facts need declarations that are not loaded now.
                return False

        known = self.draft.program.modules.get(name)
        if known and module.root and not known.root:
            return False
        return self.draft.corrections.is_as_last_loaded(name, digest, is_what_it_said)

    def _read_data(
        self, path: Path, declared: Mapping[str, Relation], new_rules: bool
    ) -> tuple[list[str], Module, str] | None:
        """The facts, the names of their columns and the digest. None if there is nothing new in the file."""
        from engine import tables

        draft, name, corrections = self.draft, self._name(path), self.draft.corrections
        options = tables.TableOptions(**self.options, named=Path(name).stem if path in self._names else None)

        def take_digest() -> str:
            # A pipe can be read only once, and a database may have its newest rows in another file.
            if not path.is_file() or path.suffix.lower() in DATABASE_SUFFIXES:
                return NO_FILE
            return digest(read_bytes(path, self._limits), path.name, sorted(declared.items()), options)

        @functools.cache
        def read() -> tables.Contents:
            return tables.read_contents(path, declared, options, self._limits, draft.warnings)

        def is_what_it_said(_: object, facts: set[str]) -> bool:
            return not new_rules and bool(facts) and facts == set(read().facts)

        before = take_digest()
        alike = self.only_changed and declared == draft.program.relations
        if alike and corrections.is_as_last_loaded(name, before, is_what_it_said):
            return None
        if self.policy != "reset" and corrections.is_current(name, before):
            draft.restated.add(FACTS + name)
            return None
        facts, inferred = read()
        return facts, Module.of_header(name, inferred), before if take_digest() == before else NO_FILE

    def _take_recordings(self, source: Source) -> None:
        draft, found = self.draft, recordings.read(source)
        draft.caller.record.record_calls(found.calls)
        for section, entries in ((ANSWERS, found.answers), (PINNED, found.pinned)):
            for name, call in entries.items():
                draft.put(section, name, call.to_json())
        if found.choice is not None:
            draft.move.former = found.choice
