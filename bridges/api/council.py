"""The council. Its seats, constitution and embeddings are those of the server's tenet.toml."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from bridges.api.frame import PAGE, Branch, Limit, Offset, Operation, Result
from bridges.api.session import Session
from bridges.embeddings import OnnxEmbedder
from engine.operations.council import (
    Claim,
    Deliberation,
    Forecast,
    Observed,
    Outcome,
    Question,
    Quorum,
    Text,
    Today,
    Topic,
)
from engine.reasoning.council import Council, Matter, audit, mind, read_seats, receipts, reputation
from engine.reasoning.council import results as r
from engine.reasoning.council.council import read_day
from engine.reasoning.council.matter import MAX_ITEMS
from engine.reasoning.council.record import Record
from engine.reasoning.council.settings import read_profile, read_settings

Texts = Annotated[list[Text] | None, Field(max_length=MAX_ITEMS)]


class CouncilVerdict(Result, r.Asked):
    """A deliberation that was just held."""


class CouncilDeliberation(Result, r.Deliberation):
    """A deliberation as it stands now."""


class CouncilReceipt(Result, receipts.Receipt):
    """Who stands behind a claim, on what, and with what record."""


class CouncilGraded(Result, r.Graded):
    """The forecasts that were graded, and what followed."""


class CouncilJudgments(Result, r.Judgments):
    """The forecasts and reviews that are open."""


class CouncilAudit(Result, audit.Audit):
    """The vital signs."""


class CouncilMind(Result, mind.Mind):
    """What is known, unknown and believed, why, and what changed it."""


class CouncilListing(Result):
    deliberations: list[r.Precedent]
    total: int


class CouncilPrecedents(Result):
    precedents: list[r.Precedent]


class CouncilNotes(Result):
    notes: dict[str, str]
    """Markdown, by file name."""
    total: int


class CouncilStandings(Result):
    reputation: list[r.Reputation]
    calibration: list[r.Bin]
    """Of all seats together."""
    calibration_by_seat: dict[str, list[r.Bin]]


_embedder = functools.lru_cache(maxsize=1)(OnnxEmbedder)


@contextlib.contextmanager
def _council(session: Session, branch: str | None) -> Iterator[Council]:
    spec = read_settings().embeddings
    with (
        session.writing(branch) as graph,
        Council(graph, session.path, embedder=_embedder(spec) if spec else None) as council,
    ):
        yield council


def council_ask(
    session: Session,
    question: Question,
    facts: Annotated[Texts, Field(description="Sentences that seats may cite as evidence.")] = None,
    evidence: Annotated[
        Texts, Field(description="Believed atoms that seats may cite; by default, the closest.")
    ] = None,
    options: Annotated[Texts, Field(description="The positions; by default, a seat frames them.")] = None,
    bench: Annotated[Texts, Field(description="Only these seats, such as analyst, skeptic, forecaster.")] = None,
    profile: Annotated[Text | None, Field(description="Who the user is.")] = None,
    quorum: Quorum = None,
    waive: Annotated[
        dict[Text, Text] | None, Field(max_length=MAX_ITEMS, description="A reason for each article to waive.")
    ] = None,
    by: Annotated[Text, Field(description="Who asks and waives, and is to grade the forecasts.")] = "user",
    replay: Annotated[
        bool, Field(description="Hold the latest deliberation on this matter again, at no call.")
    ] = False,
    today: Today = None,
    branch: Branch = None,
) -> CouncilVerdict:
    """Put a question to the council. A verdict needs evidence, so give facts. Fourteen seats make about 90 calls."""
    settings, day = read_settings(), read_day(today)
    seats, profile = read_seats(settings.seats, bench or ()), profile or read_profile(settings.profile)
    matter = Matter(question, facts or (), evidence or (), options or (), seats, profile, quorum, by)
    if not (replay := replay or session.replay or not session.models):
        matter.require_models(session.models)
    spec = settings.embeddings
    # A graph of its own, as the calls may take minutes.
    with (
        session.open(branch) as graph,
        Council(graph, session.path, embedder=_embedder(spec) if spec else None) as council,
    ):
        if not replay:
            council.found(settings.constitution)
            council.tick(day)
        return CouncilVerdict(**vars(council.ask(matter, waive=waive, by=by, replay=replay)))


def council_prove(
    session: Session,
    claim: Claim,
    today: Today = None,
    branch: Branch = None,
) -> CouncilReceipt:
    """Give the receipt for a claim: its asserters, their evidence and record, the dissent, what would falsify it."""
    with _council(session, branch) as council:
        council.tick(today)
        return CouncilReceipt(**vars(council.prove(claim)))


def council_grade(
    session: Session,
    forecast: Forecast,
    outcome: Outcome,
    evidence: Observed,
    by: Annotated[Text, Field(description="The person or oracle that grades.")] = "user",
    today: Today = None,
    branch: Branch = None,
) -> CouncilGraded:
    """Grade a forecast, replacing any earlier grade. An incorrect one withdraws the verdicts that rested on it."""
    with _council(session, branch) as council:
        council.tick(today)
        return CouncilGraded(**vars(council.grade(forecast, outcome, evidence, by=by)))


def council_judgments(
    session: Session, today: Today = None, branch: Branch = None, limit: Limit = PAGE, offset: Offset = 0
) -> CouncilJudgments:
    """Tell the clock the day, and list the forecasts and reviews that are open, with whom each waits on."""
    with _council(session, branch) as council:
        council.tick(today)
        return CouncilJudgments(**vars(council.judgments(limit, offset)))


def council_audit(session: Session, today: Today = None, branch: Branch = None) -> CouncilAudit:
    """Give the council's vital signs: grading, calibration, dissent, absences, breaches and waivers."""
    with _council(session, branch) as council:
        council.tick(today)
        return CouncilAudit(**vars(council.audit()))


def council_mind(
    session: Session,
    topic: Topic = None,
    today: Today = None,
    branch: Branch = None,
    limit: Limit = 20,
) -> CouncilMind:
    """Say what the council knows, does not know and believes, why, and what changed it."""
    with _council(session, branch) as council:
        council.tick(today)
        return CouncilMind(**vars(council.mind(topic, limit)))


def council_export(
    session: Session, today: Today = None, branch: Branch = None, limit: Limit = PAGE, offset: Offset = 0
) -> CouncilNotes:
    """Give the deliberations, with dissent and later grades, as Markdown notes for Obsidian. No file is written."""
    with _council(session, branch) as council:
        council.tick(today)
        notes = council.notes()
    return CouncilNotes(notes=dict(list(notes.items())[offset : offset + limit]), total=len(notes))


def council_recall(session: Session, question: Question, branch: Branch = None, limit: Limit = 5) -> CouncilPrecedents:
    """Find earlier deliberations that are like a question. One whose `use` is `warning` was disproven."""
    with _council(session, branch) as council:
        return CouncilPrecedents(precedents=council.recall(question, limit))


def council_list(session: Session, branch: Branch = None, limit: Limit = 50, offset: Offset = 0) -> CouncilListing:
    """List the council's deliberations, newest first."""
    with _council(session, branch) as council:
        found, total = council.deliberations(limit, offset)
    return CouncilListing(deliberations=found, total=total)


def council_show(session: Session, deliberation: Deliberation, branch: Branch = None) -> CouncilDeliberation:
    """Show one deliberation as it stands now, with its claims, objections, dissent and forecasts."""
    with _council(session, branch) as council:
        return CouncilDeliberation(**vars(council.deliberation(deliberation)))


def council_reputation(session: Session, branch: Branch = None) -> CouncilStandings:
    """Give each seat's reputation with its sample size and interval, and the bins of a calibration plot."""
    with session.reading(branch) as graph:
        record, seats = Record(graph), reputation.reputations(graph)
        by_seat = {each.seat: reputation.calibration(record, each.seat) for each in seats}
        return CouncilStandings(
            reputation=seats, calibration=reputation.calibration(record), calibration_by_seat=by_seat
        )


OPERATIONS = [
    Operation(council_ask, uses_model=True),
    Operation(council_grade, destructive=True),
    # These tell the clock the day, which can be a revision.
    Operation(council_prove),
    Operation(council_judgments),
    Operation(council_audit),
    Operation(council_mind),
    Operation(council_export),
    Operation(council_recall, read_only=True),
    Operation(council_list, read_only=True),
    Operation(council_show, read_only=True),
    Operation(council_reputation, read_only=True),
]
