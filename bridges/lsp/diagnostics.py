"""What `tenet check` finds in a program, and a quick estimate of it after an edit."""

from __future__ import annotations

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from bridges.lsp.document import MAX_LENGTH, Document, Statement
from bridges.lsp.project import Program, header_of
from bridges.lsp.symbols import DECLARATIONS
from engine.errors import Diagnostic, EngineError, Location, Source, in_text_order
from engine.graph.checking import check_files
from engine.language.concepts import UNMET
from engine.language.tokens import blanked
from engine.limits import Limits

Key: TypeAlias = tuple[str, int]
"""A statement's text, and how many before it have the same."""
Checked: TypeAlias = dict[Key, list[Diagnostic]]
"""What a check found in each statement of a file, with offsets that count from the statement's start."""

_MAX_CHANGED = 200
_ALWAYS_READ = ("#const", "#theory", "#program", "#include", "#script")
_OF_OTHER_FILES = ("no fact or rule gives", "the columns of")


def check(program: Program, opened: Iterable[str] = ()) -> list[Diagnostic]:
    """An included file is read from disk, unless it is among the `opened`."""
    included = {name for document in program.documents for name in document.includes} - {*opened}
    sources = [each.source() for each in program.documents if each.name not in included or each is program.documents[0]]
    return _check(program, sources, None)


def _check(program: Program, sources: list[Source], rest: set[str] | None) -> list[Diagnostic]:
    packs = program.packs
    others: list[Path | Source] = [*packs.texts, Source("<ledger>", program.told), *program.data]
    if rest is not None:
        others = [*(Source(name, "") for name in packs.files), program.outside.source()]
    try:
        return [*packs.errors, *check_files([*sources, *others], {}, Limits(), {}, packs.registry, rest)]
    except EngineError as error:
        return error.diagnostics


def in_document(document: Document, found: Iterable[Diagnostic], program: Program) -> list[Diagnostic]:
    """Its own; at an `#include`, the errors of that file; and at its top, the errors that have no rule file."""
    if document.too_long:
        message = f"an editor gets no help with a file of more than {MAX_LENGTH:,} characters"
        return [Diagnostic(message, Location(document.source(), 0, 0), "run `tenet check`", severity="warning")]
    names, shown = {each.name for each in program.documents}, []
    for each in found:
        file = each.location.file if each.location else ""
        file = file if file in names else os.path.realpath(file)
        if file == document.name:
            shown.append(each)
        elif each.severity == "error" and (file in document.includes or file not in names):
            span = document.includes[file].span if file in document.includes else (0, 0)
            message = f"{each.location}: {each.message}" if each.location else each.message
            shown.append(Diagnostic(message, Location(document.source(), *span)))
    return shown


def _keys(document: Document) -> Iterator[Key]:
    seen = Counter[str]()
    for statement in document.statements:
        yield statement.text, seen[statement.text]
        seen[statement.text] += 1


def _moved(diagnostic: Diagnostic, document: Document, distance: int) -> Diagnostic:
    assert diagnostic.location
    _, start, end = diagnostic.location
    return dataclasses.replace(diagnostic, location=Location(document.source(), start + distance, end + distance))


def by_statement(document: Document, found: Iterable[Diagnostic]) -> Checked:
    keys = list(_keys(document))
    checked: Checked = {key: [] for key in keys}
    for each in found if keys else ():
        assert each.location
        # A missing dot is reported just past its statement.
        index = document.index_at(each.location.start + bool(each.location.text.strip()))
        checked[keys[index]].append(_moved(each, document, -document.offsets[index]))
    return checked


def estimate(document: Document, program: Program, earlier: Mapping[str, Checked]) -> list[Diagnostic]:
    """What was found earlier in the statements that are the same, and a check of the others among the declarations.

    It takes time for what changed, where `check` takes time for the whole program. What an edit does to other
    statements, it does not see.
    """
    known, keys = earlier.get(document.name, {}), list(_keys(document))
    kept = [
        _moved(each, document, offset)
        for offset, key in zip(document.offsets, keys, strict=True)
        for each in known.get(key, ())
    ]
    changed = {index for index, key in enumerate(keys) if key not in known}
    if not 0 < len(changed) <= _MAX_CHANGED:
        return kept
    words = {token.text for index in changed for token in document.statements[index].code}
    sources = [_part(each, changed if each is document else set(), words) for each in program.documents]
    rest = {
        signature
        for each in (*program.documents, program.outside)
        for one in each.statements
        for signature in one.signatures
    }
    if any("#concept" in each.text for each in program.documents):
        rest.add(f"{UNMET}/2")
    found = by_statement(document, in_document(document, _check(program, sources, rest), program))
    # What a pack or a large file gives is not known here.
    unread = program.packs.files or not all(map(header_of, program.data)) or any(d.too_long for d in program.documents)
    fresh = (_moved(each, document, document.offsets[index]) for index in changed for each in found[keys[index]])
    return in_text_order(
        [*kept, *(each for each in fresh if not (unread and each.message.startswith(_OF_OTHER_FILES)))]
    )


def _part(document: Document, chosen: set[int], words: set[str]) -> Source:
    """With blanks in place of all but some statements and the declarations that they may need."""

    def is_needed(statement: Statement) -> bool:
        if "#" not in statement.text:
            return False
        lead = statement.lead
        return lead in _ALWAYS_READ or (lead in DECLARATIONS and any(t.text in words for t in statement.code[1:2]))

    spans, position = [], 0
    for index, (offset, statement) in enumerate(document):
        if index in chosen or is_needed(statement):
            spans.append((position, offset))
            position = offset + len(statement.text)
    return document.source(blanked(document.text[:position], spans))
