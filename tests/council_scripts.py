"""A scripted bench, and contributions written as facts."""

from engine import Atom, Completion, Id
from engine.reasoning.council import Matter, read_seats
from engine.terms.values import read_value

BENCH = read_seats(bench=["analyst,skeptic,forecaster"])
SHIP = Matter("Should we ship the release on Friday?", facts=["All tests pass."], seats=BENCH)


class Bench:
    """Takes the first choice, except that the skeptic is for `no` and objects to `yes`. `says` overrides by cue."""

    concurrency = 4

    def __init__(self, says=None, name="bench"):
        self.name, self.settings, self.says, self.prompts = name, {}, says or {}, []

    def complete(self, question):
        self.prompts.append(question.prompt)
        own = question.prompt.rpartition("You are the ")[2]
        for (seat, cue), reply in self.says.items():
            if own.startswith(seat) and cue in own:
                if isinstance(reply, BaseException):
                    raise reply
                return Completion(reply)
        if question.answer.name == "text":
            return Completion(f"Words of the {own.split()[0]}.")
        options = question.answer.options
        if own.startswith("skeptic") and "do you take" in own:
            return Completion(options[1])
        return Completion("percent_80" if "percent_80" in options else options[0])


def argue(d, seat, position, evidence=None, probability=0.8, words=None):
    rows = [
        ("stance", Id(position)),
        ("claim", Id(position), words or f"The case of {seat} in {d}."),
        ("confidence", probability),
        ("cites", Id("claim"), read_value(evidence or f"given({d},1)")),
        ("forecast", Id(position)),
        ("probability", probability),
        ("horizon", 30),
        ("falsifier", "It goes otherwise."),
    ]
    return [Atom(f"council_{name}", Id(d), Id(seat), *args) for name, *args in rows]


def decide(council, question, stances=("yes", "no", "yes"), evidence=None, words=None, **matter):
    """The analyst, the skeptic and the forecaster take these stances."""
    d = council.convene(Matter(question, **{"facts": ["A fact."], **matter}, options=["yes", "no"], seats=BENCH)).id
    said = [argue(d, seat.name, side, evidence, words=words) for seat, side in zip(BENCH, stances, strict=True)]
    return council.adjourn(d, [fact for facts in said for fact in facts])
