"""Changing, reading and explaining beliefs."""

from typing import Annotated, Any, Literal

from pydantic import Field, Json

from bridges.api.frame import PAGE, At, Branch, Limit, Message, Offset, Operation, Result, page
from bridges.api.refusals import Remark
from bridges.api.results import Changed, Compared, Explained, json_value
from bridges.api.session import Session
from bridges.api.spelling import warn_of_new_predicates
from engine.errors import InputError, Source
from engine.history import recordings
from engine.language import syntax
from engine.language.parser import parse
from engine.operations.arguments import Facts as Facts
from engine.operations.arguments import OneAtom as OneAtom
from engine.operations.arguments import Relations
from engine.operations.beliefs import FindRepairs, WhatIf, Why, WhyFell, WhyNot
from engine.operations.parameters import spread
from engine.reasoning import OWN_SOURCES

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Constant = Annotated[str, Field(pattern=r"^_*[a-z][A-Za-z0-9_']*$")]
Scalar = bool | int | float | str


class Found(Result):
    """The answer to a query."""

    columns: list[str]
    """The pattern's variables."""
    rows: list[dict[str, Any]]
    """A binding for each match. A pattern without variables gives one empty row if it holds, and none if not."""
    atoms: list[str]
    """Without a pattern, the beliefs."""
    total: int
    """How many rows or atoms there are, of which `limit` and `offset` chose a part."""
    revision: int
    warnings: list[Remark]
    """If there is no row: the predicates that are likely misspelt."""


class Mend(Result):
    tell: list[str]
    retract: list[str]


class Mends(Result):
    """Repairs, with the fewest changes first."""

    repairs: list[Mend]
    warnings: list[Remark]
    """Empty unless the search was cut short."""


def check_rules(text: str, name: str) -> None:
    """Refuse a client's rules if they would replace Tenet's own facts, read a file, or pass off answers as recorded."""
    if name in OWN_SOURCES:
        message = f"Tenet keeps facts of its own as `{name}`, and a text of that name would replace them"
        raise InputError(message, hint=f"choose another name, such as `{name}_rules`")
    source = Source(name, text.removeprefix("\ufeff"))
    for statement in parse(source):
        if isinstance(statement, syntax.Include):
            raise InputError("a request cannot name a file", statement.at, "send that file's text under its own name")
    if recordings.without_recordings(source.text) != source.text:
        raise InputError("a request cannot add to the record of calls", hint="remove the lines that start with %@")


def tell(
    session: Session,
    facts: Facts,
    source: Annotated[Name, Field(description="Who or what says so; proofs show it.")] = "told",
    message: Message = "",
    branch: Branch = None,
    limit: Limit = PAGE,
) -> Changed:
    """Tell facts, as one revision, and get the beliefs that came and went.

    A new value for the key of a declared relation supersedes the old one. If a constraint would be violated, nothing
    changes. Rules are not facts: give them to `load`.
    """
    with session.writing(branch) as graph:
        known = graph.predicates
        return Changed.of(warn_of_new_predicates(graph.tell(facts, source=source, message=message), known), limit)


def retract(
    session: Session, facts: Facts, message: Message = "", branch: Branch = None, limit: Limit = PAGE
) -> Changed:
    """Take back told facts, as one revision. All that rested on them falls too.

    A derived belief cannot be retracted: `why` shows the told facts behind it.
    """
    with session.writing(branch) as graph:
        return Changed.of(graph.retract(facts, message=message), limit)


def load(
    session: Session,
    text: Annotated[
        str,
        Field(
            description="Rules and facts in clingo's language. `#relation age(person: id, years: int) key(person).` "
            "declares types and a key. `#include` is refused.",
            examples=["adult(P) :- age(P, A), A >= 18."],
        ),
    ],
    name: Annotated[Name | None, Field(description="A label, not a file. It replaces the text of that name.")] = None,
    corrections: Annotated[
        Literal["keep", "reset"] | None,
        Field(description="`keep` leaves out the text's facts that were retracted or superseded since its last load."),
    ] = None,
    message: Message = "",
    branch: Branch = None,
    limit: Limit = PAGE,
) -> Changed:
    """Load rules and facts from text, as one revision.

    To edit them, load again under the same name. To remove them, load an empty text under it.
    """
    check_rules(text, name or "<text>")
    with session.writing(branch) as graph:
        return Changed.of(graph.load_text(text, name, corrections=corrections, message=message), limit)


def query(
    session: Session,
    pattern: Annotated[
        str | None,
        Field(
            description="A rule body, such as `age(P, A), A > 17`. Variables start with a capital. "
            "Leave it out to list all beliefs.",
            examples=["age(P, A)"],
        ),
    ] = None,
    mode: Annotated[
        Literal["believed", "cautious", "brave"],
        Field(description="`cautious` gives what holds in every optimal answer set, and `brave` what holds in some."),
    ] = "believed",
    params: Annotated[
        dict[str, Scalar | None] | Json[dict[str, Scalar | None]] | None,
        Field(
            description="Values for some variables. A string is text, or a name in an `id` or `enum` column.",
            examples=[{"P": "ann"}],
        ),
    ] = None,
    branch: Branch = None,
    at: At = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Found:
    """Find the bindings of a pattern among the beliefs, told and derived, or list all beliefs."""
    if pattern is None and params:
        raise InputError("`params` need a pattern", hint="give one, such as `age(P, A)`")
    if pattern is None and mode != "believed":
        raise InputError(f"the mode {mode} needs a pattern", hint="give one, such as `valid(X)`")
    with session.reading(branch, at) as graph:
        revision = graph.revision
        if pattern is None:
            atoms = graph.atoms()
            listed = list(map(str, page(atoms, limit, offset)))
            return Found(columns=[], rows=[], atoms=listed, total=len(atoms), revision=revision, warnings=[])
        found = graph.query(pattern, mode=mode, params=params)
    rows = [{name: json_value(value) for name, value in row.items()} for row in page(found, limit, offset)]
    warnings = list(map(Remark.about, found.warnings))
    return Found(columns=found.columns, rows=rows, atoms=[], total=len(found), revision=revision, warnings=warnings)


@spread
def why(
    session: Session, asked: Why, branch: Branch = None, at: At = None, limit: Limit = PAGE, offset: Offset = 0
) -> Explained:
    """Prove a belief, down to the told facts and the calls that it rests on."""
    with session.reading(branch, at) as graph:
        return Explained.of(asked.run(graph), graph.revision, limit, offset)


@spread
def why_not(
    session: Session, asked: WhyNot, branch: Branch = None, at: At = None, limit: Limit = PAGE, offset: Offset = 0
) -> Explained:
    """Show why an atom is not believed: for each rule that could derive it, the first premise that fails."""
    with session.reading(branch, at) as graph:
        return Explained.of(asked.run(graph), graph.revision, limit, offset)


@spread
def why_fell(
    session: Session, asked: WhyFell, branch: Branch = None, at: At = None, limit: Limit = PAGE, offset: Offset = 0
) -> Explained:
    """Show the revision that took a former belief away, and the premise that it lost."""
    with session.reading(branch, at) as graph:
        return Explained.of(asked.run(graph), graph.revision, limit, offset)


@spread
def repairs(
    session: Session,
    atom: Annotated[OneAtom | None, Field(description="The atom that should hold.")] = None,
    *,
    asked: FindRepairs,
    branch: Branch = None,
    at: At = None,
) -> Mends:
    """Find the smallest changes that make an atom hold, or a refused change pass. None is made.

    A repair tells and retracts only facts of relations that are declared `open`.
    """
    if not (atom or asked.tell or asked.retract):
        raise InputError("there is nothing to repair", hint="give `atom`, or a change as `tell` and `retract`")
    with session.reading(branch, at) as graph:
        found = asked.run(graph, atom)
    mends = [Mend(tell=list(map(str, one.tell)), retract=list(map(str, one.retract))) for one in found]
    return Mends(repairs=mends, warnings=list(map(Remark.about, found.warnings)))


@spread
def what_if(
    session: Session,
    asked: WhatIf,
    text: Annotated[str | None, Field(description="Rules and facts that the change loads, as for `load`.")] = None,
    name: Annotated[Name | None, Field(description="The loaded source whose place `text` takes.")] = None,
    constants: Annotated[dict[Constant, Scalar] | None, Field(description="New values for `#const`, as terms.")] = None,
    relation: Relations = None,
    branch: Branch = None,
    at: At = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Compared:
    """Show the beliefs that a change would bring and take away, without making it."""
    if not (asked.tell or asked.retract or constants) and text is None:
        raise InputError("there is no change to try", hint="give it as `tell`, `retract`, `text` or `constants`")
    texts = [] if text is None else [Source(name or "<text>", text.removeprefix("\ufeff"))]
    for each in texts:
        check_rules(each.text, each.name)
    with session.reading(branch, at) as graph:
        known = graph.predicates
        change = warn_of_new_predicates(asked.run(graph, texts, name, constants), known)
        return Compared.paired(change, relation, limit, offset)


# A change calls a model where a rule asks one, and a told value supersedes another.
OPERATIONS = [
    Operation(tell, destructive=True, uses_model=True),
    Operation(retract, destructive=True, uses_model=True),
    Operation(load, destructive=True, uses_model=True),
    Operation(query, read_only=True, cacheable=True),
    Operation(why, read_only=True, cacheable=True),
    Operation(why_not, read_only=True, cacheable=True),
    Operation(why_fell, read_only=True, cacheable=True),
    Operation(repairs, read_only=True, uses_model=True),
    Operation(what_if, read_only=True, uses_model=True),
]
