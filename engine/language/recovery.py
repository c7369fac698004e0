"""Read on after a mistake, by leaving out the statement that has it."""

from __future__ import annotations

import dataclasses
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.errors import Diagnostic, InputError, Location, Source
from engine.language import tokens
from engine.language.concepts import UNMET
from engine.language.mistakes import NO_FINAL_DOT
from engine.language.modules import NeedsSteps, Unsaved, read_modules, read_source
from engine.language.parser import parse
from engine.language.parts import Parts
from engine.limits import Limits

MAX_ERRORS = 100

_BATCH = 64
_NAME = re.compile(rf"(?<![\w']){tokens.NAME}")
_DECLARED = re.compile(rf"(?:#relation|#columns|#const|#theory|\bdef)\s+({tokens.NAME})")
"""With the functions of a script."""
_UNDECODED = re.compile("[\ud800-\udfff]")


def _error_in(source: Source, start: int, end: int) -> Diagnostic | None:
    try:
        parse(Source(source.name, source.text[start:end]))
    except InputError as error:
        _, first, last = error.location or (source, 0, end - start)
        return Diagnostic(error.message, Location(source, start + first, start + last), error.hint)
    return None


def _broken(source: Source) -> Iterator[tuple[Location, Diagnostic]]:
    """The statements that do not parse."""
    text, spans = source.text, tokens.statements(source.text)
    # Tried many at a time, since a run of facts is read much faster than each by itself.
    while batch := list(itertools.islice(spans, _BATCH)):
        if not _error_in(source, batch[0][0], batch[-1][1]):
            continue
        for start, end in batch:
            while error := _error_in(source, start, end):
                # Where the statement is unfinished, what comes next tells why.
                following, horizon = next(tokens.statements(text, end), (end, end))
                if error.location and error.location.end >= end and not text.startswith("%*", following):
                    error = _error_in(source, start, horizon) or error
                assert error.location
                resume = tokens.skip_trivia(text, error.location.start) if error.message == NO_FINAL_DOT else end
                if not start < resume < end or tokens.column(text, resume) > tokens.column(text, start):
                    resume = end
                yield Location(source, start, resume), error
                start = resume


def syntax_errors(source: Source) -> tuple[list[Diagnostic], list[Location]]:
    """At most one for each line, and what must be left out for the rest to parse."""
    errors: dict[int, Diagnostic] = {}
    skipped = []
    for count, (statement, error) in enumerate(_broken(source)):
        if len(errors) == MAX_ERRORS or count == 10 * MAX_ERRORS:
            skipped.append(Location(source, statement.start, len(source.text)))
            break
        assert error.location
        errors.setdefault(source.text.rfind("\n", 0, error.location.start), error)
        skipped.append(statement)
    return list(errors.values()), skipped


class Recovery:
    """The modules of some files without their faulty statements, and the errors that those had."""

    def __init__(self, roots: Sequence[Path | Source], limits: Limits) -> None:
        self.errors: list[Diagnostic] = []
        self.complete = True
        """False if a file could not be read, so that nothing can be said of what it gives."""
        self._written: dict[str, Source] = {}
        self._mentioned: set[str] = set()
        self._undeclared: set[str] = set()
        self.parts: Parts | None = None
        """For a program that is solved step by step, which is checked with all its parts."""
        sources, stepwise = list(self._read(roots, limits)), False
        while True:
            try:
                self.parts = Parts(sources, os.path.realpath, limits, allow_scripts=False) if stepwise else None
                self.modules = self.parts.modules if self.parts else read_modules(sources, os.path.realpath, limits)
                return
            except NeedsSteps:
                stepwise = True
            except InputError as error:
                if not error.location:
                    raise
                name, text = self._without(error, error.location)
                # An included file comes first, so that it is not read from disk again.
                others = sources if any(each.name == name for each in sources) else [Unsaved(name, text), *sources]
                sources = [type(each)(name, text) if each.name == name else each for each in others]

    def _read(self, roots: Sequence[Path | Source], limits: Limits) -> Iterator[Source]:
        for root in roots:
            try:
                yield root if isinstance(root, Source) else Unsaved(*read_source(root, limits))
            except InputError as error:
                self.errors += error.diagnostics
                self.complete = False

    def _without(self, error: InputError, at: Location) -> Source:
        source = at.source
        self._written.setdefault(source.name, source)
        errors, skipped = ([], []) if _UNDECODED.search(at.text) else syntax_errors(source)
        if not errors:
            is_include = at.text.startswith("#include") and len(self.errors) < MAX_ERRORS
            errors, skipped = error.diagnostics, [at if is_include else Location(source, 0, len(source.text))]
            self.complete = False
        self.errors += errors
        self._note(skipped)
        return Source(source.name, tokens.blanked(source.text, [each[1:] for each in skipped]))

    def _note(self, skipped: Iterable[Location]) -> None:
        for at in skipped:
            self._mentioned.update(_NAME.findall(at.text), [UNMET] if "#concept" in at.text else [])
            self._undeclared.update(_DECLARED.findall(at.text))
            self.complete &= "#include" not in at.text

    def leave_out(self, errors: Sequence[Diagnostic]) -> bool:
        """Take these errors, and drop their statements. False if there is none to drop."""
        self.errors += self.own(errors)
        places = [error.location for error in errors if error.location]

        def is_faulty(at: Location | None) -> bool:
            return at is not None and any(at.start <= each.start < at.end and each.file == at.file for each in places)

        dropped: list[Location] = []
        for module in self.modules.values():
            for nodes in (module.statements, module.facts):
                dropped += [node.at for node in nodes if is_faulty(node.at)]
                nodes[:] = [node for node in nodes if not is_faulty(node.at)]
            dropped += [each.location for each in module.relations if each.location and is_faulty(each.location)]
            module.relations = [each for each in module.relations if not is_faulty(each.location)]
        self._note(dropped)
        return bool(dropped)

    def may_give(self, signature: str) -> bool:
        """Whether a statement that was left out may give this predicate."""
        return not self.complete or signature.lstrip("-").partition("/")[0] in self._mentioned

    def own(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Without those that may only follow from a declaration that was left out."""
        return [
            each
            for each in found
            if not (self._undeclared and each.location and self._undeclared & set(_NAME.findall(each.location.text)))
        ]

    def as_written(self, found: Diagnostic) -> Diagnostic:
        """Pointing into the text that has all its statements."""
        at = found.location
        if not at or at.file not in self._written:
            return found
        return dataclasses.replace(found, location=at._replace(source=self._written[at.file]))
