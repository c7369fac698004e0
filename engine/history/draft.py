"""Gather what a user asks for into the edits of one revision."""

from __future__ import annotations

import itertools
import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from engine.beliefs.integrity import Keys, Types, WrongType
from engine.errors import Diagnostic, InputError, Location, Source
from engine.externals.caller import Caller
from engine.files import Upload
from engine.history.cells import Cells
from engine.history.corrections import Corrections
from engine.history.loading import Load
from engine.history.namesakes import left_behind
from engine.history.sections import CONSTANTS, FACTS, LOADED, OVERRULED, RULES, fact_sections, texts
from engine.history.slips import check_derived, check_typos, unquoted
from engine.history.widening import widen
from engine.history.workspace import Move, Workspace
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.language.constants import Constants
from engine.language.facts import FactReader
from engine.language.modules import Module, reachable
from engine.language.program import Program
from engine.ledger import Edits, Entry, Revision
from engine.limits import MAX_DEPTH
from engine.terms.columns import by_signature
from engine.terms.values import IDENTIFIER, RESERVED, Atom, depth_of, signature_of, write_value

Fact: TypeAlias = str | Atom

_SAMPLE = 500
"""How many stored facts of each predicate are looked at for warnings about new rules."""

_CHECKED = 100


def source_name(path: Path, base: Path) -> str:
    """Relative to the ledger's folder, so that a file keeps its name wherever the project is run from or moved to."""
    if isinstance(path, Upload):
        return path.source
    try:
        return Path(os.path.relpath(os.path.realpath(path), base)).as_posix()
    except ValueError:  # On another drive.
        return path.resolve().as_posix()


def read_facts(facts: Iterable[Fact], program: Program, reader: FactReader) -> list[str]:
    atoms = []
    for fact in facts:
        if isinstance(fact, str):
            atoms += reader.typed(fact)
            continue
        if not isinstance(fact, Atom):
            hint = 'give text, "level(7,3)", or values, Atom("level", 7, 3); for rows, use `tell_rows`'
            raise InputError(f"{fact!r} is not a fact", hint=hint)
        if relation := program.relations.get(f"{str(fact.name).lstrip('-')}/{len(fact.args)}"):
            fact = Atom(
                fact.name, *(c.type.from_python(arg) for c, arg in zip(relation.columns, fact.args, strict=True))
            )
        atoms.append(text := write_value(fact))
        if len(text) > 2 * MAX_DEPTH and depth_of(text) > MAX_DEPTH + 1:
            raise InputError(f"a term may nest at most {MAX_DEPTH} deep")
        if not IDENTIFIER.match(text.removeprefix("-")) or text.lstrip("-").startswith(RESERVED):
            raise InputError(f"`{fact.name}` cannot name a predicate", hint="start it with a lower-case letter")
    return atoms


def one_atom(fact: Fact, workspace: Workspace) -> str:
    program = workspace.declarations
    reader = program.reader(workspace.limits, lambda atom: Cells(workspace, program, (), bool).held(atom))
    atoms = read_facts([fact], program, reader)
    if len(atoms) != 1:
        raise InputError(f"`{fact}` is not one atom", hint="ask about one at a time, or use `query`")
    return atoms[0]


def constant_texts(constants: Mapping[str, object] | None) -> dict[str, str | None]:
    """A string is read as a term, as after `-c`; any other value stands for itself."""
    given = (constants or {}).items()
    return {name: value if value is None or isinstance(value, str) else write_value(value) for name, value in given}


class Draft:
    def __init__(
        self,
        workspace: Workspace,
        caller: Caller,
        number: int,
        base: Path,
        move: Move,
        history: Callable[[str], Iterable[Revision]] = lambda _: (),
    ) -> None:
        """`history` gives the revisions that may have changed a source, oldest first."""
        self.workspace = workspace
        self.caller = caller
        self.move = move
        self.edits: Edits = {}
        self.warnings: list[Diagnostic] = []
        self.merged: int | None = None
        """The second parent, if this is a merge."""
        self.only_headers = False
        """Whether the program differs only in what data files call their columns, so that no rule is new."""
        self.earlier: Mapping[str, Module] = {}
        """The rules before the change, once it is finished."""
        self.corrections = Corrections(weakref.proxy(self), history)  # A cycle would keep the edits in memory.
        self.restated: set[str] = set()
        """The sections of the sources that were loaded again. Their unchanged facts may not be superseded."""
        self._number = number
        self._base = base
        self._told: dict[str, None] = {}
        self._typed: list[str] = []
        self._cells: Cells | None = None
        self.locators: list[Callable[[str], Location | None]] = []

    @property
    def program(self) -> Program:
        return self.move.program or self.workspace.program

    def entry(self, section: str, key: str) -> Entry | None:
        """With the edits so far."""
        changes = self.edits.get(section, {})
        return changes[key] if key in changes else self.workspace.state.get(section, {}).get(key)

    def section(self, name: str) -> dict[str, Entry]:
        """With the edits so far."""
        entries = self.workspace.view.state[name].whole()
        if changes := self.edits.get(name):
            return {key: value for key, value in (entries | changes).items() if value is not None}
        return entries

    def put(self, section: str, key: str, value: Entry | None) -> None:
        if value == self.workspace.state.get(section, {}).get(key):
            self.edits.get(section, {}).pop(key, None)
        else:
            self.edits.setdefault(section, {})[key] = value

    def atoms(self, facts: Iterable[Fact]) -> list[str]:
        reader = self.reader()
        atoms = read_facts(facts, self.program, reader)
        self.warnings += reader.slips
        self._typed += atoms[:_CHECKED]
        return atoms

    def reader(self) -> FactReader:
        """For facts to tell or retract: one that names a row's key takes the cells that it leaves out from that row."""
        return self.program.reader(self.workspace.limits, self._complete)

    def _complete(self, atom: s.Pred) -> str | None:
        if not self._cells or self._cells.program is not self.program:
            self._cells = Cells(self.workspace, self.program, self._told, self.stays)
        return self._cells.complete(atom)

    def tell(self, atoms: Sequence[str], source: str) -> None:
        if atoms:
            self.corrections.disturb(source, atoms)
        self._tell(atoms, source)

    def _tell(self, atoms: Sequence[str], source: str) -> None:
        if self._cells:
            atoms, corrected = self._cells.telling(atoms)
            self.retract(corrected)
        name = FACTS + source
        known, changes = self.workspace.state.get(name, {}), self.edits.setdefault(name, {})
        if len(atoms) > len(known) // 16 > 0:  # One pass over the table then costs less than looking each up.
            known = self.workspace.view.state[name].whole()
        changes |= dict.fromkeys(atoms, self._number)
        for atom in atoms if known else ():
            if atom in known:
                changes.pop(atom, None)
        self._told |= dict.fromkeys(atoms)

    def retract(self, atoms: Iterable[str], successors: Mapping[str, str] | None = None) -> None:
        for atom in atoms:
            sections = self.workspace.sources.get(atom, ())
            if atom in self._told:
                del self._told[atom]
                sections = (*sections, *(name for name, changes in fact_sections(self.edits) if atom in changes))
            elif not sections:
                hint = "only told facts can be retracted; `why` shows the facts behind a derived atom"
                if (spelt := unquoted(atom)) in self.workspace.sources:
                    hint = f"a string does not match the constant of the same name: write {spelt}"
                self.warnings.append(Diagnostic(f"{atom} was not told", None, hint, severity="warning"))
            for name in sections:
                self.corrections.overrule(name, atom, successors.get(atom) if successors else None)
                self.put(name, atom, None)

    def replace(self, source: str, atoms: Sequence[str]) -> None:
        """Make these the facts that a source supports."""
        name = FACTS + source
        earlier = self.edits.pop(name, {})
        if known := self.workspace.state.get(name):
            self.edits[name] = dict.fromkeys(sorted(set(known).difference(atoms)))
        self._forget([*earlier, *self.edits.get(name, ())])
        self._tell(atoms, source)

    def amend(self, source: str, gone: Sequence[str], new: Sequence[str]) -> None:
        """As `replace`, given the difference, so that the facts that stay are not checked again."""
        self.edits[FACTS + source] = dict.fromkeys(gone)
        self.restated.add(FACTS + source)
        self._forget(gone)
        self._tell(new, source)

    def _forget(self, atoms: Iterable[str]) -> None:
        """An earlier step may have told these. They still count as told if another source supports them."""
        for atom in self._told.keys() & atoms:
            told = any(changes.get(atom) is not None for _, changes in fact_sections(self.edits))
            if not told and not (atom in self.workspace.sources and self.stays(atom)):
                del self._told[atom]

    def has_facts(self, section: str) -> bool:
        changes = self.edits.get(section, {})
        kept = (atom not in changes for atom in self.workspace.state.get(section, ()))
        return any(by is not None for by in changes.values()) or any(kept)

    def load(
        self, origins: Sequence[Path | Source], constants: Mapping[str, str | None], options: Mapping[str, Any]
    ) -> None:
        Load(self, options).run(origins, constants)

    def name_of(self, path: Path) -> str:
        return source_name(path, self._base)

    def source_names(self) -> list[str]:
        sections = {name for held in (self.workspace.state, self.edits) for name, _ in fact_sections(held)}
        told = (name.removeprefix(FACTS) for name in sections if self.has_facts(name))
        overruled = (name for name in self.section(LOADED) if self.section(OVERRULED + name))
        return sorted({*self.program.modules, *told, *overruled})

    def source_named(self, given: str) -> str:
        """The source that a path or a name stands for."""
        known = self.source_names()
        for name in (self.name_of(Path(given)), given):
            if name in known:
                return name
        raise InputError(f"nothing was loaded as `{given}`", hint=f"the sources are: {', '.join(known) or 'none'}")

    def unload(self, given: str) -> None:
        name = self.source_named(given)
        modules = {other: module for other, module in self.program.modules.items() if other != name}
        if including := [other for other, module in reachable(modules).items() if name in module.includes]:
            raise InputError(f"`{name}` is included by `{including[0]}`", hint="unload that, or edit its `#include`")
        self.replace(name, [])
        self.corrections.forget(name)
        self.set_modules(modules, {})

    def set_modules(self, modules: dict[str, Module], changed: Mapping[str, Module]) -> None:
        """Compile the rules again if they differ. A file that holds only facts needs no entry of its own."""
        modules, before = reachable(modules), self.program.modules
        for name in before.keys() - modules.keys():
            self.put(RULES, name, None)
            self.replace(name, [])
            self.corrections.forget(name)
        included = {name for module in modules.values() for name in module.includes}
        statements = (statement for module in modules.values() for statement in module.statements)
        names = {*self._constants(), *(statement.name for statement in statements if isinstance(statement, s.Const))}
        for name, module in changed.items():
            module.note_constants(names)
            if module.statements or module.relations or module.dependent or name in included:
                self.put(RULES, name, module.stored())
            else:
                self.put(RULES, name, None)
                del modules[name]
        old, self.move.program = self.program.constants, None
        if self.edits.get(RULES) or self.edits.get(CONSTANTS):
            edited = (modules.get(name) or before.get(name) for name in self.edits.get(RULES, ()))
            self.only_headers = not self.edits.get(CONSTANTS) and all(module and module.header for module in edited)
            self.compile(modules)
        if old.values != self.program.constants.values:
            for name in modules.keys() - changed.keys():
                self.follow_constants(name, modules[name], old)

    def follow_constants(self, source: str, module: Module, old: Constants) -> None:
        limits, columns = self.workspace.limits, self.program.columns
        readers = (FactReader(constants, limits, columns) for constants in (old, self.program.constants))
        before, after = ({atom for fact in module.dependent for atom in reader.atoms(fact)} for reader in readers)
        for atom in sorted(before - after):
            self.put(FACTS + source, atom, None)
        self._forget(before - after)
        self.tell(sorted(after - before), source)

    def _constants(self) -> dict[str, str]:
        given = {**texts(self.workspace.state, CONSTANTS), **self.edits.get(CONSTANTS, {})}
        return {name: str(value) for name, value in given.items() if value is not None}

    def compile(self, modules: Mapping[str, Module]) -> None:
        self.move.program = Program(modules, self._constants(), None if self.only_headers else self.caller.registry)

    def finish(self) -> Edits:
        """Check the new facts, and let each supersede the told value that held its key."""
        program, self.earlier = self.program, self.workspace.program.modules
        if program.relations:
            widen(self, self._told)
            told = by_signature(self._told)
            self._supersede(Keys(program.relations), told)
            try:
                types = Types(program.relations)
                for signature, atoms in [*told.items(), *self._declared_anew()]:
                    types.check_all(signature, atoms)
            except WrongType as error:
                at = next(filter(None, (locate(error.atom) for locate in self.locators)), error.location)
                raise InputError(error.message, at, error.hint) from None
        for atom in self._told if program.derives_unmet else ():
            if atom.startswith(UNMET) and signature_of(atom) == f"{UNMET}/2":
                raise InputError(f"{atom} cannot be told", hint="`unmet/2` follows from the `ensure` steps of concepts")
        if self.move.program:
            new = program.constants.values.keys() - self.workspace.program.constants.values.keys()
            self.warnings += left_behind(self.workspace.state, self.edits, new)
        if program.rules:
            new_rules = self.move.program and not self.only_headers
            if not new_rules:
                self.warnings += check_typos(self._told, program, self.workspace.view.beliefs)
            stored = self.workspace.view.told
            sample = (atom for table in stored.values() for atom in table.some(_SAMPLE))
            older = filter(self.stays, sample) if new_rules else ()
            self.warnings += program.flow.check_facts(itertools.chain(self._told, older))
            typed = self._told.keys() & self._typed
            loaded = (atom for atom in self._told if atom not in typed) if new_rules else ()
            known = (atom for table in stored.values() for atom in table.some(1)[:1])
            self.warnings += check_derived(typed, program, itertools.chain(known, loaded))
        self.corrections.finish()
        return {name: changes for name, changes in self.edits.items() if changes}

    def stays(self, atom: str) -> bool:
        return any(self.edits.get(name, {}).get(atom, 1) is not None for name in self.workspace.sources[atom])

    def _declared_anew(self) -> Iterator[tuple[str, list[str]]]:
        """The facts that stay, of the relations that new rules declare in another way."""
        if self.move.program:
            old = self.workspace.declarations.relations
            names = {new.name for signature, new in self.program.relations.items() if old.get(signature) != new}
            for signature, table in self.workspace.view.told.items():
                if signature.lstrip("-").rpartition("/")[0] in names:
                    yield signature, list(filter(self.stays, table))

    def _supersede(self, keys: Keys, told: Mapping[str, list[str]]) -> None:
        for signature, atoms in told.items():
            if clashes := keys.clashes_among(signature, atoms):
                raise keys.error(clashes[:1])
            rivals = dict(sorted(keys.rivals(atoms, self.workspace.view.told[signature])))
            for holder, atom in rivals.items() if self.restated else ():
                if any(self.entry(name, holder) is not None for name in self.restated):
                    raise keys.error([(holder, atom)])
            self.retract(rivals, rivals)
