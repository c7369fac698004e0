"""Deliberate, remember, and be graded.

Seats give typed contributions, rules find the verdict, and forecasts come due and are graded. Only `ask` needs a model.
"""

import contextlib
import dataclasses
import getpass
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Author, Bounds, Branch, Db, Json, Running
from engine.errors import InputError
from engine.operations.council import Claim, Deliberation, Forecast, Observed, Outcome, Question, Quorum, Today, Topic

if TYPE_CHECKING:
    from engine.reasoning.council import Council

Limit = Annotated[int, Option("--limit", metavar="N", min=1, max=10**9, help="The most items in a list.")]
Embeddings = Annotated[
    str | None, Option("--embeddings", metavar="SPEC", help="Also recall by meaning: hf:owner/repo, or a folder.")
]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Place:
    """Where the council is, and how its answer is printed."""

    db: Db
    branch: Branch = "main"
    as_json: Json = False

    @contextlib.contextmanager
    def council(
        self, bounds: Bounds, *, author: str | None = None, embeddings: str | None = None
    ) -> Iterator["Council"]:
        """A ledger that does not exist reads as an empty one, and is not created."""
        from engine.reasoning.council import Council

        if not (exists := self.db.exists()):
            output.note(f"% {self.db} does not exist yet")
        with (
            bounds.writing(self.db, self.branch, author) if exists else bounds.open() as graph,
            Council(graph, self.db if exists else None, embedder=_embedder(embeddings)) as council,
        ):
            yield council

    def show(self, result: Any, first: str, sections: Mapping[str, Sequence[str]]) -> None:
        if self.as_json:
            return output.print_json(result if isinstance(result, dict) else dataclasses.asdict(result))
        lines = [" ".join(first.split())]
        for heading, items in sections.items():
            lines += ["", heading, *(f"  {' '.join(item.split())}" for item in items)] if items else []
        return output.print_lines(lines)


def _embedder(spec: str | None) -> Any:
    from engine.reasoning.council.settings import read_settings

    if not (spec := spec or read_settings().embeddings):
        return None
    from bridges.embeddings import OnnxEmbedder

    return OnnxEmbedder(spec)


def _user(author: str | None) -> str:
    with contextlib.suppress(OSError, KeyError, ImportError):
        return author or getpass.getuser()
    return "user"


def _many(flag: str, metavar: str, help: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{help} Repeat it for more.")


def ask(
    question: Question,
    *,
    place: Place,
    fact: Annotated[list[str] | None, _many("--fact", "TEXT", "A fact that seats may cite.")] = None,
    evidence: Annotated[list[str] | None, _many("--evidence", "ATOM", "A belief that seats may cite.")] = None,
    option: Annotated[list[str] | None, _many("--option", "TEXT", "A position; else a seat frames them.")] = None,
    bench: Annotated[list[str] | None, Option("--bench", metavar="SEAT,SEAT", help="Only these seats.")] = None,
    seats: Annotated[Path | None, Option("--seats", metavar="FILE", help="Your own seats.")] = None,
    constitution: Annotated[
        Path | None, Option("--constitution", metavar="FILE", help="Put your own constitution in force.")
    ] = None,
    profile: Annotated[Path | None, Option("--profile", metavar="FILE", help="A text about the user.")] = None,
    quorum: Quorum = None,
    waive: Annotated[list[str] | None, _many("--waive", "ARTICLE=REASON", "Waive an article, on record.")] = None,
    judge: Annotated[str | None, Option("--judge", metavar="NAME", help="Who is to grade; by default, you.")] = None,
    today: Today = None,
    embeddings: Embeddings = None,
    author: Author = None,
    run: Running,
) -> None:
    """Put a question to the council.

    The exit status is 0 for a verdict and for UNDECIDED. The same command resumes a deliberation that was interrupted.
    With --replay, or with no model, the latest deliberation on the same matter is held again from the record.
    """
    from engine.reasoning.council import Council, Matter, read_seats, sentences
    from engine.reasoning.council.council import read_day
    from engine.reasoning.council.settings import read_profile, read_settings

    settings, day = read_settings(), read_day(today)
    matter = Matter(
        question,
        facts=fact or (),
        evidence=evidence or (),
        options=option or (),
        seats=read_seats(seats or settings.seats, bench or ()),
        profile=read_profile(profile or settings.profile),
        quorum=quorum,
        judge=judge or _user(author),
    )
    if any("=" not in each for each in waive or ()):
        raise InputError("a waiver needs its reason", hint='write --waive evidence="why it is waived"')
    waivers = dict(each.split("=", 1) for each in waive or ())
    models, embedder = run.models(), _embedder(embeddings)
    replay = run.replay or not models
    if not replay:
        matter.require_models(models)
    with (
        output.progress("deliberating") as report,
        run.whole_run() as limits,
        run.open(
            None if replay and not place.db.exists() else place.db, place.branch, limits=limits, author=author
        ) as g,
        Council(g, place.db, embedder=embedder) as council,
    ):
        if not replay or constitution:
            council.found(constitution or settings.constitution)
        if not replay or today:
            council.tick(day)
        asked = council.ask(matter, waive=waivers, by=_user(author), replay=replay, progress=report)
    place.show(asked, f"{asked.id}: {sentences.verdict(asked)}", sentences.deliberation(asked))
    if not place.as_json:
        output.write(
            f"\n% trust {asked.trust_basis}; calls: {asked.calls.live} live, {asked.calls.recorded} recorded\n"
        )
    if not any(seat.present for seat in asked.seats):
        output.note("% no seat gave usable replies; check the model, or name another with --llm, and ask again")


def prove(
    claim: Claim,
    *,
    place: Place,
    today: Today = None,
    bounds: Bounds,
) -> None:
    """Give the receipt for a claim: who asserted it, on what, who dissented, and with what record."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds) as council:
        council.tick(today)
        receipt = council.prove(claim)
        others = [] if place.as_json else list(map(council.deliberation, receipt.see_also))
    question = f"{receipt.deliberation}: {receipt.question} {receipt.position or ''}"
    sections = {
        "Deliberation": [line for line in (question, receipt.reason) if line and receipt.deliberation],
        "Asserted by": list(map(say.claim, receipt.asserted_by)),
        "Evidence": list(map(say.exhibit, receipt.evidence)),
        "Objections": list(map(say.objection, receipt.objections)),
        "Dissent": list(map(say.dissent, receipt.dissent)),
        "Would be falsified by": list(map(say.forecast, receipt.falsifiers)),
        "The asserters' record": list(map(say.reputation, receipt.record)),
        "Waivers": list(map(say.waiver, receipt.waivers)),
        "History": list(map(say.event, receipt.history)),
        "See also": [f"{each.id}: {each.question}" for each in others],
    }
    place.show(receipt, f"standing: {receipt.standing}; trust_basis: {receipt.trust_basis}", sections)


def grade(
    forecast: Forecast,
    outcome: Outcome,
    *,
    evidence: Observed,
    by: Annotated[str | None, Option("--by", metavar="NAME", help="The person or oracle; by default, you.")] = None,
    place: Place,
    today: Today = None,
    bounds: Bounds,
) -> None:
    """Grade a forecast. A regrade replaces the earlier grade."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds, author=by) as council:
        council.tick(today)
        graded = council.grade(forecast, outcome, evidence, by=_user(by))
    sections = {
        "Verdicts withdrawn": graded.withdrawn,
        "Verdicts restored": graded.restored,
        "Dissent": list(map(say.dissent, graded.dissent)),
        "Reputation": list(map(say.reputation, graded.reputation)),
    }
    place.show(graded, f"{', '.join(each.id for each in graded.forecasts)}: {outcome.lower()}", sections)


def judgments(*, place: Place, today: Today = None, limit: Limit = 200, bounds: Bounds) -> None:
    """List the forecasts and reviews that are open, and on whom each waits."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds) as council:
        council.tick(today)
        found = council.judgments(limit)
    sections = {
        f"Waiting on {whom}": [say.forecast(each) for each in found.judgments if each.waits_on == whom]
        for whom in found.waiting_on
    }
    place.show(found, f"{found.total} open{f' on {found.today}' * bool(found.today)}", sections)


def audit(*, place: Place, today: Today = None, bounds: Bounds) -> None:
    """Give the vital signs of the loop of deliberating, forecasting and grading."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds) as council:
        council.tick(today)
        found = council.audit()
    signs = [
        f"{name.replace('_', ' ')}: {', '.join(map('{0[0]} {0[1]}'.format, v.items())) if isinstance(v, dict) else v}"
        for name, v in vars(found).items()
        if v not in (None, {}) and not isinstance(v, list) and name != "deliberations"
    ]
    sections = {
        "Concerns": found.concerns,
        "Signs": signs,
        "Calibration": [f"said {b.forecast:.0%}, saw {b.observed:.0%}, in {b.count}" for b in found.calibration],
        "Reputation": list(map(say.reputation, found.reputation)),
    }
    place.show(found, output.count(found.deliberations, "deliberation"), sections)


def mind(
    topic: Topic = None,
    *,
    place: Place,
    today: Today = None,
    limit: Limit = 20,
    embeddings: Embeddings = None,
    bounds: Bounds,
) -> None:
    """Say what is known, unknown and believed, why, and what changed it."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds, embeddings=embeddings) as council:
        council.tick(today)
        found = council.mind(topic, limit)
    sections = {
        "Known": list(map(say.precedent, found.known)),
        "Unknown": [f"{each.deliberation}, {each.seat}: {each.text}" for each in found.unknown],
        "Believed": list(map(say.precedent, found.believed)),
        "Why": [f"{grounds.deliberation}, {say.claim(claim)}" for grounds in found.why for claim in grounds.claims],
        "Disproven": list(map(say.precedent, found.disproven)),
        "Changed": list(map(say.event, found.changed)),
    }
    first = ", ".join(f"{len(sections[name])} {name.lower()}" for name in ("Known", "Unknown", "Believed"))
    place.show(found, first, sections)


def export(
    folder: Annotated[
        Path | None, Argument(metavar="FOLDER", help="By default NAME-notes, beside the ledger NAME.db.")
    ] = None,
    *,
    place: Place,
    today: Today = None,
    bounds: Bounds,
) -> None:
    """Write the deliberations, with dissent and later grades, as Markdown for Obsidian."""
    from engine.reasoning.council.notes import write_notes

    with place.council(bounds) as council:
        council.tick(today)
        notes = council.notes()
    folder = folder or place.db.parent / f"{place.db.stem}-notes"
    write_notes(folder, notes)
    place.show({"folder": str(folder), "files": list(notes)}, f"{output.count(len(notes), 'note')} in {folder}", {})


def recall(
    question: Question,
    *,
    place: Place,
    limit: Limit = 5,
    embeddings: Embeddings = None,
    bounds: Bounds,
) -> None:
    """Find earlier deliberations that are like a question, and say how each turned out."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds, embeddings=embeddings) as council:
        found = council.recall(question, limit)
    result = {"precedents": list(map(dataclasses.asdict, found))}
    place.show(result, output.count(len(found), "precedent"), {"Closest first": list(map(say.precedent, found))})


def list_(*, place: Place, limit: Limit = 50, bounds: Bounds) -> None:
    """List the deliberations."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds) as council:
        found, total = council.deliberations(limit)
    result = {"deliberations": list(map(dataclasses.asdict, found)), "total": total}
    place.show(result, output.count(total, "deliberation"), {"Newest first": list(map(say.precedent, found))})


def show(name: Deliberation, *, place: Place, bounds: Bounds) -> None:
    """Show one deliberation as it stands now."""
    from engine.reasoning.council import sentences as say

    with place.council(bounds) as council:
        held = council.deliberation(name)
    place.show(held, f"{held.id}: {held.question} {say.verdict(held)}", say.deliberation(held))


def init(folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write.")] = Path()) -> None:
    """Write copies of the seats and the constitution, to edit. If one of the names is taken, nothing is written."""
    from engine.reasoning.council.council import SHIPPED_CONSTITUTION
    from engine.reasoning.council.seats import SHIPPED_SEATS

    copies = {folder / shipped.name: shipped for shipped in (SHIPPED_SEATS, SHIPPED_CONSTITUTION)}
    try:
        if taken := next((path for path in copies if path.exists() or path.is_symlink()), None):
            raise InputError(f"{taken} already exists", hint="name another folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path, shipped in copies.items():
            path.write_bytes(shipped.read_bytes())
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None
    output.print_lines(f"created {path.as_posix()}" for path in copies)


SUBCOMMANDS = {
    **{each.__name__: each for each in (ask, prove, grade, judgments, audit, mind, export, recall, show, init)},
    "list": list_,
}
