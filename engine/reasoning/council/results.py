"""What the council's commands return. `dataclasses.asdict` gives the JSON form, and dates are ISO strings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["correct", "partial", "incorrect"]
Validity = Literal["validated", "partly valid", "unknown", "outdated", "disproven"]


@dataclass
class Evidence:
    reference: str
    """`given(D,N)`, `belief(Atom)` or `precedent(D,Position)`."""
    text: str
    exists: bool
    """Whether the ledger still has it."""


@dataclass
class Claim:
    id: str
    seat: str
    position: str
    text: str
    confidence: float | None
    evidence: list[Evidence]
    standing: str


@dataclass
class Answer:
    seat: str
    text: str
    evidence: list[Evidence]


@dataclass
class Objection:
    seat: str
    position: str
    text: str
    evidence: list[Evidence]
    answers: list[Answer]
    defeats: bool


@dataclass
class Grade:
    outcome: Outcome
    date: str
    by: str
    evidence: str


@dataclass
class Forecast:
    id: str
    """`d1/analyst`, which `grade` takes."""
    deliberation: str
    seat: str
    question: str
    position: str
    """The position that it says will prove right."""
    probability: float | None
    horizon_days: int | None
    due: str | None
    falsifier: str | None
    state: Literal["incomplete", "open", "due", "graded"]
    reviews_due: list[int]
    """The reviews, in days after the deliberation, that have come and are not settled."""
    waits_on: str | None
    """A judge's name, or `clock`."""
    grade: Grade | None


@dataclass
class Dissent:
    seat: str
    position: str
    opinion: str | None
    ended: str
    """`vindicated`, `partly_vindicated`, `not_vindicated`, `open` or `unstaked`."""


@dataclass
class Remark:
    deliberation: str
    seat: str
    text: str


@dataclass
class Position:
    id: str
    text: str
    share: float
    """Of the weight of the seats that were present."""
    seats: list[str]


@dataclass
class Attendance:
    seat: str
    weight: float
    present: bool
    first_stance: str | None
    stance: str | None
    absent_because: str | None


@dataclass
class Breach:
    article: str
    text: str
    subjects: list[str]
    waived: bool


@dataclass
class Waiver:
    article: str
    by: str
    reason: str


@dataclass
class Recalled:
    id: str
    similarity: float
    validity: str
    """As it was when it was recalled."""


@dataclass
class Deliberation:
    id: str
    question: str
    date: str
    verdict: str
    """The position that is believed, or `UNDECIDED`."""
    status: str
    """`believed`, `undecided`, `rejected`, `withdrawn`, `disproven` or `sitting`."""
    reason: str
    leading: str | None
    """The position with the most weight, believed or not."""
    validity: Validity
    trust_basis: Literal["earned", "unearned"]
    quorum: int | None
    positions: list[Position]
    seats: list[Attendance]
    claims: list[Claim]
    objections: list[Objection]
    dissent: list[Dissent]
    forecasts: list[Forecast]
    unknowns: list[Remark]
    actions: list[Remark]
    breaches: list[Breach]
    waivers: list[Waiver]
    exhibits: list[Evidence]
    precedents: list[Recalled]
    briefing: dict[str, list[str]]


@dataclass
class Calls:
    live: int
    recorded: int


@dataclass
class Asked(Deliberation):
    calls: Calls
    revision: int


@dataclass
class Precedent:
    id: str
    question: str
    date: str
    verdict: str
    status: str
    conclusion: str | None
    """The words of the leading position."""
    validity: Validity
    use: Literal["authority", "context", "warning"]
    outcome: Outcome | None
    """The worst grade of the forecasts for the conclusion."""
    accuracy: float | None
    """Their mean score."""
    calibration: float | None
    """One minus their Brier score."""
    dissenters: list[str]
    similarity: float | None = None


@dataclass
class Event:
    revision: int
    time: str
    author: str
    subject: str
    """A deliberation, whose status changed, or a forecast, whose grade did."""
    before: str | None
    after: str | None
    because: str


@dataclass
class Reputation:
    seat: str
    reputation: float
    """The seat's weight in the next vote: its skill, lowered for a poor Brier score."""
    skill: float
    interval: list[float]
    """The central 95% of the Beta estimate of skill."""
    graded: int
    effective_sample: float
    """The number of grades, each weighed by its age."""
    accuracy: float | None
    brier: float | None
    proven: bool
    """Whether it has enough grades, and did better than chance."""


@dataclass
class Bin:
    low: float
    high: float
    count: int
    forecast: float
    """The mean probability that was stated."""
    observed: float
    """The mean score."""


@dataclass
class Graded:
    forecasts: list[Forecast]
    withdrawn: list[str]
    """The deliberations whose verdicts fell."""
    restored: list[str]
    dissent: list[Dissent]
    reputation: list[Reputation]
    revision: int


@dataclass
class Judgments:
    today: str | None
    judgments: list[Forecast]
    """Those that wait on a judge, and then those that wait on the clock, each by the day that they are due."""
    waiting_on: dict[str, int]
    total: int
