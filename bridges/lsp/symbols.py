"""Where a predicate, a column, a constant or a variable is defined and used, and how to rename it."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator

from bridges.lsp.document import Document, Edit, Place, Statement
from bridges.lsp.project import Program, Project
from engine.errors import InputError, Source
from engine.language.concepts import UNMET
from engine.language.recovery import syntax_errors
from engine.language.tokens import NAME, VARIABLE, Token

DECLARATIONS = ("#relation", "#columns")

_PLACEHOLDER = re.compile(rf"\{{\{{|\}}\}}|\{{({VARIABLE})\}}")
_NO_TERMS = (*DECLARATIONS, "#include", "#program", "#theory")


def readable(project: Project, program: Program) -> list[Document]:
    """Its files, those of its packs, and the declarations that have no file."""
    return [*program.documents, *filter(None, map(project.document, program.packs.files)), program.outside]


def named(documents: Iterable[Document], name: str) -> Iterator[Place]:
    for document in documents:
        for offset, statement in document.containing(name):
            yield from (Place(document, offset, statement, token) for token in statement.code if token.text == name)


def declarations(documents: Iterable[Document], name: str) -> list[Place]:
    places = named(documents, name)
    return [place for place in places if place.token.kind == "predicate" and place.statement.lead in DECLARATIONS]


def columns(declaration: Statement) -> list[Token]:
    return [token for token in declaration.code if token.kind == "column" and token.defines]


def arities(documents: Iterable[Document], predicate: Token) -> set[int]:
    """An atom that names its columns has those of its declaration."""
    tokens = [predicate] if predicate.arities else [place.token for place in declarations(documents, predicate.text)]
    return {arity for token in tokens for arity in token.arities}


def _variables(place: Place) -> list[Place]:
    """Those of its statement, with the `{Variable}` of prompts and reasons."""
    code = place.statement.code
    found = [token for token in code if token.kind == "variable" and token.text != "_"]
    for before, token in itertools.pairwise(code):
        if token.kind == "string" and before.kind == "keyword" and before.text in ("else", "from"):
            filled = (each for each in _PLACEHOLDER.finditer(token.text) if each[1])
            found += [Token("variable", each[1], token.start + each.start(1)) for each in filled]
    return [place._replace(token=token) for token in sorted(found, key=lambda token: token.start)]


def symbol_at(document: Document, offset: int) -> Place | None:
    place = document.place_at(offset)
    if place and place.token.kind == "string":
        return next((each for each in _variables(place) if each.span[0] <= offset <= each.span[1]), place)
    if place and _is_subject(place):
        return place._replace(token=dataclasses.replace(place.token, kind="predicate"))
    return place


def _is_subject(place: Place) -> bool:
    """Whether it is the concept in `unmet(concept(...), Reason)`."""
    token = place.token
    if token.kind not in ("function", "constant") or not token.owner or token.owner.text != UNMET:
        return False
    return place.statement.index(token) == place.statement.index(token.owner) + 2


def occurrences(documents: list[Document], place: Place) -> list[Place]:
    token = place.token
    if token.kind == "variable":
        return [each for each in _variables(place) if each.token.text == token.text]
    same = list(named(documents, token.text))
    if token.kind == "predicate":
        declared = arities(documents, dataclasses.replace(token, arities=()))
        wanted = set(token.arities) or declared
        atoms = [each for each in same if each.token.kind == "predicate"]
        atoms = [each for each in atoms if not wanted or wanted & (set(each.token.arities) or declared or wanted)]
        is_concept = any(each.token.defines and each.statement.lead == "#concept" for each in atoms)
        return atoms + [each for each in same if is_concept and _is_subject(each)]
    if token.kind == "column":
        owner = token.owner and token.owner.text
        return [each for each in same if each.token.kind == "column" and getattr(each.token.owner, "text", 0) == owner]
    if token.kind == "external":
        spellings = (sigil + token.text[1:] for sigil in "&@")
        return [each for spelling in spellings for each in named(documents, spelling)]
    same = [each for each in same if each.token.kind == token.kind] if token.kind in ("constant", "function") else []
    is_set = any(each.token.defines for each in same)
    return [each for each in same if not (is_set and each.statement.lead in _NO_TERMS)]


def _in_program(project: Project, program: Program, place: Place) -> list[Place]:
    """Of a pack's rules, only the predicates that its manifest lists can be seen from outside."""
    name = place.token.text if place.token.kind != "column" else getattr(place.token.owner, "text", "")
    is_public = any(each.partition("/")[0] == name for each in program.packs.public)
    return occurrences(readable(project, program) if is_public else [*program.documents, program.outside], place)


def references(project: Project, place: Place) -> list[Place]:
    """In every program that shares the symbol, through whichever file."""
    found: dict[tuple[str, int], Place] = {}
    queue, seen = [place.document], set[Program]()
    for document in queue:
        for program in project.programs(document):
            if program not in seen:
                seen.add(program)
                for each in _in_program(project, program, place):
                    found[each.document.name, each.span[0]] = each
                    if each.document not in queue and each.document in program.documents:
                        queue.append(each.document)
    return [found[key] for key in sorted(found)]


def definitions(project: Project, place: Place) -> list[Place]:
    """The declaration, and then each rule that derives it; of its facts, the first in each file."""
    if place.token.kind == "variable":
        same = occurrences([], place)
        return [each for each in same if not _in_head(each)][:1] or same[:1]
    program = project.programs(place.document)[0]
    found = [each for each in _in_program(project, program, place) if each.token in each.statement.defined]
    found = [each for each in found if each.document is not program.outside or each.statement.lead != "#defined"]
    if not found and place.token.kind == "predicate":  # While it is typed, it has too few arguments.
        same = list(named(program.documents, place.token.text))
        found = [each for each in same if each.token.kind == "predicate" and each.token.defines]
    first: dict[object, Place] = {}
    for each in sorted(found, key=lambda each: each.statement.lead not in DECLARATIONS):
        first.setdefault(each.document if is_fact(each.statement) else (each.document, each.span), each)
    return list(first.values())


def is_fact(statement: Statement) -> bool:
    return not statement.lead.startswith("#") and not any(token.text in (":-", ":", "{") for token in statement.code)


def _in_head(place: Place) -> bool:
    neck = "{" if place.statement.lead == "#concept" else ":-"
    return place.token.start < next((token.start for token in place.statement.code if token.text == neck), 0)


def _programs(project: Project, places: list[Place]) -> set[Program]:
    documents = {each.document for each in places if project.document(each.document.name)}
    return {program for document in documents for program in project.programs(document)}


def renamable(project: Project, place: Place) -> list[Place]:
    """The places to change. Raises if they cannot all be known, or if changing them would change the meaning."""
    kind, name = place.token.kind, place.token.text
    project.look_again()
    found = references(project, place) if kind in ("predicate", "column", "constant", "variable") else []
    if not found or (kind == "constant" and not any(each.token.defines for each in found)):
        raise InputError("only a predicate, a column, a variable or a `#const` can be renamed")
    if kind == "variable":
        return found
    predicate = name if kind == "predicate" else getattr(place.token.owner, "text", "") if kind == "column" else ""
    for program in _programs(project, found):
        if predicate == UNMET or any(each.partition("/")[0] == predicate for each in program.packs.public):
            raise InputError(f"`{predicate}` is a name that the language or a pack's manifest gives")
        outside = [*named([program.outside], predicate)] if kind == "predicate" else []
        if outside or declarations([program.outside], predicate) or any(p.stem == predicate for p in program.data):
            raise InputError(f"`{predicate}` has facts in a data file or the ledger, which would keep the old name")
        for document in program.documents:
            if document.too_long and name in document.text:
                raise InputError(f"{document.name} is too long to rename in")
            for _, statement in document.containing(name):
                if errors := syntax_errors(Source(document.name, statement.text))[0]:
                    raise InputError(f"first mend the syntax error in {document.name}: {errors[0].message}")
    if any(len(each.token.arities) > 1 for each in found):
        raise InputError(f"a pool gives `{name}` two numbers of arguments; write each atom by itself")
    return found


def rename(project: Project, place: Place, new: str) -> dict[Document, list[Edit]]:
    found, is_variable = renamable(project, place), place.token.kind == "variable"
    if not re.fullmatch(VARIABLE if is_variable else NAME, new) or new == "not":
        start = "a capital" if is_variable else "a lower-case letter"
        raise InputError(f"`{new}` is not a valid name here: start with {start}, and use letters, digits and `_`")
    if new != place.token.text:
        renamed = place._replace(token=dataclasses.replace(place.token, text=new))
        if place.token.kind == "predicate":
            renamed.token.arities = tuple({arity for each in found for arity in each.token.arities})
        for program in _programs(project, found):
            if _in_program(project, program, renamed) or (
                place.token.kind == "predicate" and declarations(program.documents, new)
            ):
                raise InputError(f"`{new}` is taken, and the two would become one")
    edits: dict[Document, list[Edit]] = {}
    for each in found:
        edits.setdefault(each.document, []).append(Edit(*each.span, new))
    return edits
