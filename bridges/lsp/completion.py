"""What can be written at the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from bridges.lsp import symbols
from bridges.lsp.describing import column_text
from bridges.lsp.document import Document, Statement
from bridges.lsp.project import Program, Project
from engine.language.mistakes import DIRECTIVES
from engine.language.roles import clauses
from engine.language.tokens import NAME, STEPS, VARIABLE, Token, statements
from engine.terms.schema import TypeName

_TYPED = re.compile(rf"(?:[&@](?:{NAME}\.)*|#)?[A-Za-z0-9_']*\Z")
_PROBE = "x"


class Item(NamedTuple):
    label: str
    kind: Literal["predicate", "column", "constant", "variable", "external", "type", "keyword"]
    detail: str = ""
    snippet: str = ""
    """With `${1:Name}` for what is left to fill in; empty if the label is all."""


def complete(project: Project, document: Document, offset: int) -> tuple[int, list[Item]]:
    """Where the word starts that an item would replace, and the items."""
    text = document.text
    typed = _TYPED.search(text, max(text.rfind("\n", 0, offset) + 1, offset - 200), offset)
    if not typed or not document.statements:
        return offset, []
    # A name in place of the typed word shows what kind of name belongs there.
    index = document.index_at(typed.start())
    before = text[document.offsets[max(index - 1, 0)] : typed.start()] + _PROBE
    start = max((first for first, _ in statements(before)), default=0)
    statement = Statement(before[start:])
    probe = statement.tokens[-1]
    if probe.text != _PROBE or typed[0][:1].isdigit():
        return offset, []
    program, has_arguments = project.programs(document)[0], text.startswith(("(", "["), offset)
    if typed[0].startswith("#"):
        return typed.start(), [Item(name, "keyword") for name in DIRECTIVES]
    if typed[0].startswith(("&", "@")):
        start, items = typed.start() + 1, list(_externals(program, typed[0][0]))
    else:
        after = document.statements[index].text[offset - document.offsets[index] :]
        whole = f"{statement.text.removesuffix(_PROBE)} {after}"
        start, items = typed.start(), list(_names(project, program, statement, whole))
    return start, [item._replace(snippet="") if has_arguments else item for item in items]


def _holes(names: list[str], first: int = 1) -> str:
    return ", ".join(f"${{{number}:{name}}}" for number, name in enumerate(names, first))


def _externals(program: Program, sigil: str) -> Iterator[Item]:
    registry = program.packs.registry
    for external in filter(None, map(registry.get, registry.names())):
        inputs = _holes([kind.name for kind in external.inputs[: external.required]])
        outputs = _holes([kind.name for kind in external.outputs], external.required + 1)
        if sigil == "&" or len(external.outputs) == 1:
            snippet = external.name + (f"[{inputs}]({outputs})" if sigil == "&" else f"({inputs})")
            yield Item(external.name, "external", f"{external}  {external.doc}".strip(), snippet)


def _names(project: Project, program: Program, statement: Statement, whole: str) -> Iterator[Item]:
    probe, documents = statement.code[-1], symbols.readable(project, program)
    if probe.kind == "type":
        yield from (Item(name, "type") for name in get_args(TypeName) if name != "any")
    elif statement.lead in symbols.DECLARATIONS:
        in_key = probe.kind == "column" and not probe.defines
        yield from (Item(each.text, "column") for each in symbols.columns(statement) if in_key)
        yield from (Item(word, "keyword") for word in ("key", "open") if probe.kind == "keyword")
    elif statement.lead == "#concept" and len(list(clauses(statement.code))[-1]) == 1:
        yield from (Item(word, "keyword") for word in STEPS)
    else:
        yield from _columns(documents, statement, probe)
        if probe.kind == "predicate" or (statement.lead == "#show" and len(statement.code) == 2):
            as_signature = statement.lead in ("#show", "#defined", "#project") and len(statement.code) == 2
            yield from _predicates(program, documents, as_signature)
        yield from (Item(name, "variable") for name in dict.fromkeys(re.findall(rf"(?<![\w'\"]){VARIABLE}", whole)))
        for document in program.documents:
            for _, each in document.containing("#const"):
                yield from (Item(name.text, "constant", each.written) for name in each.defined if each.lead == "#const")


def _columns(documents: list[Document], statement: Statement, probe: Token) -> Iterator[Item]:
    """Those not yet named, where an argument starts and all before it are named."""
    owner, code = probe.owner, statement.code
    if not owner or code[-2].text not in ("(", ",") or (owner.arities and code[-3] is not owner):
        return
    used = {token.text for token in code if token.kind == "column" and token.owner is owner}
    for place in symbols.declarations(documents, owner.text)[:1]:
        for column in symbols.columns(place.statement):
            if column.text not in used:
                snippet = f"{column.text}: {_holes([_as_variable(column.text)])}"
                yield Item(f"{column.text}:", "column", column_text(place.statement, column), snippet)


def _as_variable(column: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in re.split("[_']", column))


def _predicates(program: Program, documents: list[Document], as_signature: bool) -> Iterator[Item]:
    best: dict[str, Item] = {}
    for document in documents:
        for statement in document.statements:
            is_declaration = statement.lead in symbols.DECLARATIONS
            for name in statement.defined:
                signature = f"{name.text}/{name.arities[0]}" if name.arities else ""
                is_hidden = document.name in program.packs.files and signature not in program.packs.public
                if signature and not is_hidden and (is_declaration or signature not in best):
                    holes = _holes(_arguments(statement, name))
                    snippet = f"{name.text}({holes})" if holes and not as_signature else ""
                    detail = " ".join(statement.written.split()) if is_declaration else signature
                    best[signature] = Item(signature if as_signature else name.text, "predicate", detail, snippet)
    return iter(best.values())


def _arguments(statement: Statement, name: Token) -> list[str]:
    """What to call them: after the columns, or the variables of the head."""
    if statement.lead in symbols.DECLARATIONS:
        return [_as_variable(column.text) for column in symbols.columns(statement)]
    variables = [token.text for token in statement.code if token.owner is name and token.kind == "variable"]
    return variables if len(variables) == name.arities[0] else ["_"] * min(name.arities[0], 20)
