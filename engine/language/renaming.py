"""Put a prefix before some names in the text of a rule file. Comments, layout and line numbers stay."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from engine.errors import InputError, Location
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.terms.schema import Relation
from engine.terms.values import STRING, signature_of

_BEFORE_NAME = re.compile(r"(?:[\s(-]|#\w+|not(?![\w'])|%\*.*?\*%|%[^\n]*)*", re.DOTALL)
_FACT = re.compile(rf'[a-z](?:[^."]++|{STRING}|\.(?=[0-9]))*+(?=\.)')
_ARGUMENT = re.compile(rf"{STRING}|(?<=[(, ])([a-z]\w*)(?=[,)])")

Statement = s.Node | Relation


class Mention(NamedTuple):
    """A predicate, without the sign of classical negation, and the place of its name."""

    signature: str
    at: Location


def _name_at(at: Location) -> Location:
    skipped = _BEFORE_NAME.match(at.source.text, at.start)
    start = skipped.end() if skipped else at.start
    return Location(at.source, start, at.end)


def facts_in(run: s.Facts) -> Iterator[Mention]:
    for fact in _FACT.finditer(run.text):
        start = run.at.start
        yield Mention(signature_of(fact[0]), Location(run.at.source, start + fact.start(), start + fact.end()))


def mentions(statements: Iterable[Statement], known: Collection[str] = ()) -> Iterator[Mention]:
    """Every place that names a predicate, apart from the conditions of theory atoms.

    An atom that names its columns has the signature that the statements declare, or else one that is `known`.
    """
    statements = list(statements)
    declared = [_signature(each) for each in statements if isinstance(each, Relation | s.Header)]
    by_name = {signature.partition("/")[0]: signature for signature in [*sorted(known), *declared]}
    for statement in statements:
        if isinstance(statement, Relation):
            assert statement.location
            yield Mention(statement.signature, _name_at(statement.location))
        elif isinstance(statement, s.Header):
            yield Mention(_signature(statement), _name_at(statement.at))
        elif isinstance(statement, s.Facts):
            yield from facts_in(statement)
        elif isinstance(statement, s.Declaration) and statement.signature:
            yield Mention(statement.signature.lstrip("-"), _name_at(statement.at))
        else:
            for atom in s.find(s.Pred, statement):
                signature = by_name.get(atom.name.lstrip("-")) if atom.named else None
                yield Mention(signature or atom.signature.lstrip("-"), _name_at(atom.at))


def _signature(declaration: Relation | s.Header) -> str:
    return f"{declaration.name}/{len(declaration.columns)}"


def places_to_rename(
    statements: Collection[Statement], public: Collection[str], concepts: Collection[str], constants: Collection[str]
) -> list[int]:
    """The offsets of the predicates that are not `public`, of `constants`, and of `concepts` as `unmet` names them."""
    private: dict[int, bool] = {}
    for signature, at in mentions(statements, public):
        if private.setdefault(at.start, signature not in public) != (signature not in public):
            raise InputError("this pool mixes a public and a private predicate", at, "write each atom by itself")
    places = {start for start, is_private in private.items() if is_private}
    for statement in statements:
        if isinstance(statement, s.Facts):
            found = _ARGUMENT.finditer(statement.text) if constants else ()
            places.update(statement.at.start + argument.start() for argument in found if argument[1] in constants)
        elif isinstance(statement, s.Node):
            for node in s.find(s.Node, statement):
                places.update(_name_at(at).start for at in _terms(node, public, concepts, constants))
    return sorted(places)


def _terms(
    node: s.Node, public: Collection[str], concepts: Collection[str], constants: Collection[str]
) -> Iterator[Location]:
    match node:
        case s.Const(name) | s.Fun(name, ()) if name.lstrip("-") in constants:
            yield node.at
        case s.Pred(name, (s.Fun() as subject, _)) if name == UNMET and subject.name.lstrip("-") in concepts:
            yield subject.at
        case s.Theory(_, reads) if hidden := [each for each in reads if each.lstrip("-") not in public]:
            raise InputError(f"a theory atom reads the private `{hidden[0]}`", node.at, "list it under `provides`")


def with_prefix(text: str, places: Iterable[int], prefix: str) -> str:
    bounds = [0, *places, len(text)]
    return prefix.join(text[start:end] for start, end in itertools.pairwise(bounds))
