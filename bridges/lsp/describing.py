"""What a hover and an outline show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bridges.lsp import symbols
from bridges.lsp.document import Document, Place, Statement
from bridges.lsp.project import Project
from engine.language.roles import clauses
from engine.language.tokens import Token

_MAX_DEFINITIONS = 3
_MAX_LINES = 25
_MAX_WIDTH = 200
_TRAILING = re.compile(r"[ \t]*%(?!\*)[^\n]*")


def fenced(text: str) -> str:
    """Markdown in which the text stays text."""
    lines = [line if len(line) <= _MAX_WIDTH else line[:_MAX_WIDTH] + " ..." for line in text.split("\n")]
    text = "\n".join(lines[:_MAX_LINES] + ["..."] * (len(lines) > _MAX_LINES))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}tenet\n{text}\n{fence}"


def with_comment(place: Place) -> str:
    """Its statement, with the comment directly above it and the one at its end."""
    statement, text = place.statement, place.document.text
    start, end = place.offset + statement.code[0].start, place.offset + statement.code[-1].end
    for comment in reversed([token for token in statement.tokens if token.start < statement.code[0].start]):
        first, last = place.offset + comment.start, place.offset + comment.end
        if text.count("\n", last, start) > 1 or text[text.rfind("\n", 0, first) + 1 : first].strip():
            break
        start = first
    trailing = _TRAILING.match(text, end)
    return text[start : trailing.end() if trailing else end]


def hover(project: Project, place: Place) -> str:
    """Markdown; empty if there is nothing to say."""
    token = place.token
    if token.kind == "external":
        external = project.programs(place.document)[0].packs.registry.get(token.text[1:])
        return fenced(f"% {external.doc}\n" * bool(external.doc) + str(external)) if external else ""
    if token.kind == "variable":
        return _columns_of(project, place)
    found = symbols.definitions(project, place)
    declared = [each for each in found if each.statement.lead in symbols.DECLARATIONS]
    texts = list(dict.fromkeys(map(with_comment, declared or found[:_MAX_DEFINITIONS])))
    more = 0 if declared else len(found) - _MAX_DEFINITIONS
    return fenced("\n".join([*texts, *[f"% and {more} more"] * (more > 0)])) if texts else ""


def _columns_of(project: Project, place: Place) -> str:
    """The declared columns that a variable stands in."""
    documents, code, lines = symbols.readable(project, project.programs(place.document)[0]), place.statement.code, []
    for each in symbols.occurrences([], place):
        owner, index = each.token.owner, place.statement.index(each.token)
        if not owner or code[index - 1].text not in "(,:" or "".join(t.text for t in code[index + 1 :][:1]) not in ",)":
            continue
        position = sum(token.text == "," and token.owner is owner for token in code[:index])
        for declaration in symbols.declarations(documents, owner.text):
            for number, column in enumerate(symbols.columns(declaration.statement)):
                is_named = not owner.arities and column.text == code[index - 2].text
                if is_named or (owner.arities == declaration.token.arities and number == position):
                    lines.append(f"{owner.text}({column_text(declaration.statement, column)})")
    return fenced("\n".join(dict.fromkeys(lines))) if lines else ""


def column_text(declaration: Statement, column: Token) -> str:
    """With its type."""
    end, depth = column.end, 0
    for token in declaration.code[declaration.index(column) + 1 :]:
        depth += (token.kind == "open") - (token.kind == "close")
        if depth < 0 or (token.text == "," and not depth):
            break
        end = token.end
    return " ".join(declaration.text[column.start : end].split())


@dataclass
class Entry:
    name: str
    kind: Literal["relation", "column", "constant", "concept", "predicate", "constraint"]
    span: tuple[int, int]
    name_span: tuple[int, int]
    children: list[Entry] = field(default_factory=list)


def outline(document: Document) -> list[Entry]:
    """Consecutive facts and rules of a predicate are one entry."""
    entries: list[Entry] = []
    for offset, statement in document:
        for entry in _entries(offset, statement):
            if entries and entry.kind == entries[-1].kind == "predicate" and entry.name == entries[-1].name:
                entries[-1].span = entries[-1].span[0], entry.span[1]
            else:
                entries.append(entry)
    return entries


def _entries(offset: int, statement: Statement) -> Iterator[Entry]:
    def span(tokens: Sequence[Token]) -> tuple[int, int]:
        return offset + tokens[0].start, offset + tokens[-1].end

    def label(name: Token) -> str:
        return statement.sign(name) + name.text + "".join(f"/{arity}" for arity in name.arities[:1])

    code, names = statement.code, statement.defined
    if statement.lead == "#concept":
        opened: list[Entry] = []
        for clause in clauses(code):
            if heads := [token for token in clause if token.defines]:
                entry = Entry(label(heads[0]), "concept", span([clause[0], code[-1]]), span(heads[:1]))
                if opened:
                    opened[-1].children.append(entry)
                else:
                    yield entry
                opened.append(entry)
            elif clause[0].text == "}" and opened:
                entry = opened.pop()
                entry.span = entry.span[0], span(clause)[1]
    elif statement.lead in (":-", ":~"):
        yield Entry(" ".join(statement.written[:_MAX_WIDTH].split())[:60], "constraint", span(code), span(code[:1]))
    elif names and statement.lead in symbols.DECLARATIONS:
        inside = [Entry(column_text(statement, each), "column", span([each]), span([each])) for each in names[1:]]
        yield Entry(label(names[0]), "relation", span(code), span(names[:1]), inside)
    elif names:
        yield Entry(
            label(names[0]), "constant" if statement.lead == "#const" else "predicate", span(code), span(names[:1])
        )
