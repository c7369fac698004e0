"""A deliberation that was interrupted: what it was given, and taking it up again."""

from dataclasses import dataclass

from bridges.api.beliefs import Name
from bridges.api.frame import Branch, Result
from bridges.api.session import Session
from bridges.embeddings import OnnxEmbedder
from engine import Graph, InputError
from engine.reasoning.council import Council, Matter, read_seats
from engine.reasoning.council.record import Record, find, label
from engine.reasoning.council.settings import read_settings
from engine.terms.values import Value


class Given(Result):
    facts: list[str]


class Resumed(Result):
    id: str


@dataclass
class _Recorded(Matter):
    """The sitting's branch has all that the seats are asked, and the digest finds that branch."""

    recorded: str = ""

    @property
    def digest(self) -> str:
        return self.recorded


def _record(graph: Graph, deliberation: str) -> tuple[Record, Value]:
    if (d := find(graph, deliberation)) is None:
        raise InputError(f"there is no deliberation {deliberation!r}")
    return Record(graph, d), d


def studio_given(session: Session, deliberation: Name, branch: Branch = None) -> Given:
    """List the facts that were given with a question."""
    with session.reading(branch) as graph:
        _, d = _record(graph, deliberation)
        return Given(facts=[str(row["Fact"]) for row in graph.query(f"council_given({label(d)}, N, Fact)")])


def studio_resume(session: Session, deliberation: Name, branch: Branch = None) -> Resumed:
    """Go on with a deliberation that is still sitting. No answered call is repeated."""
    settings = read_settings()
    with session.open(branch) as graph:
        record, d = _record(graph, deliberation)
        if record.rows("closed", d) or not (digest := record.one("convened", d)):
            raise InputError(f"{deliberation} has no sitting to resume")
        seats = read_seats(settings.seats, [label(seat) for seat, _ in record.rows("seat", d)])
        matter = _Recorded(record.one("question", d), seats=seats, recorded=digest)
        matter.require_models(session.models)
        embedder = OnnxEmbedder(settings.embeddings) if settings.embeddings else None
        with Council(graph, session.path, embedder=embedder) as council:
            return Resumed(id=council.ask(matter).id)
