"""Rule files: reading them with what they include, and the form in which a ledger keeps them."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import InputError, Location, Source
from engine.files import read_bytes
from engine.language import syntax as s
from engine.language.columns import write_header
from engine.language.facts import is_fact
from engine.language.parser import parse_file
from engine.language.sentences import Sentence
from engine.limits import Limits
from engine.terms.schema import Relation
from engine.terms.values import IDENTIFIER

NEEDS_STEPS = "`<incmode>` solves step by step, which only a one-shot `tenet solve` does"


class NeedsSteps(InputError):
    """The files include `<incmode>`, so they have to be read as `Parts`."""


class Unsaved(Source):
    """A file's text as an editor has it. The name is the file's path, and it loads as that file would."""

    __slots__ = ()


@dataclass
class Module:
    """One file. Only its `base` part counts, as in a plain run of clingo."""

    source: Source
    statements: list[s.Node] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    facts: list[s.Node] = field(default_factory=list)
    dependent: list[s.Node] = field(default_factory=list)
    """The facts that use a constant. They are stored as text too, so that they can follow it."""
    includes: list[str] = field(default_factory=list)
    """The names of the modules that it includes."""
    root: bool = True
    """Whether the user loaded it. Any other module lasts only while a module includes it."""
    starts_in_base: bool = True
    """As in clingo, an included file starts in the part where its `#include` stands, and `base` resumes after it."""
    included_in_base: list[bool] = field(default_factory=list)
    """For each `#include`, in order."""
    header: bool = False
    """Whether it stands for a data file, and holds only the `#columns` that the file's header gives."""

    @classmethod
    def of_header(cls, name: str, relations: Iterable[Relation]) -> Module:
        lines = [write_header(each) for each in relations if each.columns and IDENTIFIER.fullmatch(each.name)]
        return replace(cls.parse(Source(name, "\n".join(dict.fromkeys(lines)))), header=True)

    @classmethod
    def parse(cls, source: Source, in_base: bool = True) -> Module:
        module = cls(source, starts_in_base=in_base)
        for statement in parse_file(source):
            if isinstance(statement, Relation):
                module.relations.append(statement)
            elif isinstance(statement, s.Part):
                in_base = statement.name == "base" and not statement.parameters
                module.statements.append(statement)
            elif isinstance(statement, s.Include):
                module.statements.append(statement)
                module.included_in_base.append(in_base)
                in_base = True
            elif in_base or isinstance(statement, s.Const | s.Declaration | s.Header | s.TheoryDefinition):
                (module.facts if is_fact(statement) else module.statements).append(statement)
        return module

    def note_constants(self, names: Collection[str]) -> None:
        used = re.compile(rf"(?<![\w'])(?:{'|'.join(map(re.escape, names))})(?![\w'])")
        self.dependent = [fact for fact in self.facts if names and used.search(fact.at.text)]

    def stored(self) -> str:
        """Everything but the facts, as pieces of text that know their line and column.

        Facts are stored one by one, so that editing one of many does not store the rest again.
        """
        kept = set(map(id, self.dependent))
        return self._without(fact for fact in self.facts if id(fact) not in kept)

    def declarations(self) -> str | None:
        """As `stored`, without the rules. None if that leaves nothing."""
        rules = [statement for statement in self.statements if isinstance(statement, s.Rule | s.Concept | Sentence)]
        if self.relations or any(isinstance(statement, s.Const | s.Header) for statement in self.statements):
            return self._without([*self.facts, *rules])
        return None

    def _without(self, statements: Iterable[s.Node]) -> str:
        text, pieces, position, line = self.source.text, [], 0, 0
        for start, end in [*sorted(statement.at[1:] for statement in statements), (len(text), len(text))]:
            if text[position:start].strip():
                pieces.append([line, position - text.rfind("\n", 0, position) - 1, text[position:start]])
            line += text.count("\n", position, end)
            position = end
        entry = {"pieces": pieces, "includes": self.includes, "root": self.root, "base": self.starts_in_base}
        entry |= {"pieces": [], "header": text} if self.header else {}
        return json.dumps(entry, ensure_ascii=False)

    @classmethod
    def restore(cls, name: str, stored: str) -> Module:
        entry = json.loads(stored)
        if "header" in entry:
            return replace(cls.parse(Source(name, entry["header"])), header=True)
        module = cls.parse(Source(name, stored_text(stored)), entry["base"])
        module.includes, module.root = entry["includes"], entry["root"]
        module.dependent = module.facts
        return module


def is_header(stored: str) -> bool:
    return "header" in json.loads(stored)


def stored_text(stored: str) -> str:
    """A stored module's text, with blanks where its facts were."""
    parts, at_line, at_column = [], 0, 0
    for line, column, text in json.loads(stored)["pieces"]:
        parts += ["\n" * (line - at_line), " " * (column - at_column * (line == at_line)), text]
        at_line = line + text.count("\n")
        at_column = len(text) - text.rfind("\n") - 1 + column * ("\n" not in text)
    return "".join(parts)


def read_source(path: Path, limits: Limits) -> Source:
    return decode_source(str(path), read_bytes(path, limits))


def decode_source(name: str, data: bytes) -> Source:
    """Rule files are Unicode in any of its encodings, like JSON, whose way to tell them apart costs nothing."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="surrogateescape")
    try:
        source = Source(name, text.read())
        source.text.encode()
    except UnicodeDecodeError:
        raise InputError(f"{name} is not text", hint="save it as UTF-8") from None
    except UnicodeEncodeError as error:
        raise InputError(
            "this is not UTF-8", Location(source, error.start, error.end), "save the file as UTF-8"
        ) from None
    return source


def read_modules(
    roots: Iterable[Path | Source],
    name_of: Callable[[Path], str],
    limits: Limits,
    parse: Callable[[Source, bool], Module] = Module.parse,
) -> dict[str, Module]:
    """Files and texts with all that they include, each once, by name."""
    modules: dict[str, Module] = {}
    queue: list[tuple[Path | Source, Location | None, bool]] = [(root, None, True) for root in roots]
    for origin, included_at, in_base in queue:
        path = Path(origin.name) if isinstance(origin, Unsaved) else origin
        name = path.name if isinstance(path, Source) else name_of(path)
        if name in modules:
            continue
        try:
            source = origin if isinstance(origin, Source) else read_source(origin, limits)
        except InputError as error:
            if included_at is None or error.location:
                raise
            raise InputError(error.message, included_at, "the path is relative to the including file") from None
        module = modules[name] = parse(source, in_base)
        module.root = included_at is None
        includes = [statement for statement in module.statements if isinstance(statement, s.Include)]
        for include, from_base in zip(includes, module.included_in_base, strict=True):
            if include.system and include.path == "incmode":
                hint = "leave out --db, --pack and the like, or bound the steps with a constant, as in `step(1..n).`"
                raise NeedsSteps(NEEDS_STEPS, include.at, hint)
            if include.system:
                raise InputError(f"there is no `<{include.path}>`", include.at, "a file's name stands in double quotes")
            folder = Path() if isinstance(path, Source) else path.parent
            target = Path(os.path.normpath(folder / include.path))
            module.includes.append(name_of(target))
            queue.append((target, include.at, from_base))
    return modules


def reachable(modules: dict[str, Module]) -> dict[str, Module]:
    """Without the modules that were neither loaded nor are still included. Sorted, so that load order is moot."""
    names = [name for name, module in modules.items() if module.root]
    for name in names:
        names += [included for included in modules[name].includes if included in modules and included not in names]
    return {name: modules[name] for name in sorted(names)}
