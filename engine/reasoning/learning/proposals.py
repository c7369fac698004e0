"""The driver of the rule-trials pack: it puts a model's rules through each stage, and merges those that are kept."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import ConstraintError, ExternalError, InputError, LimitError, Location, Source
from engine.graph.checking import check_files
from engine.graph.screening import rule_text, screen
from engine.packs import load_pack
from engine.terms.values import Atom
from engine.testing.runner import run_given
from engine.testing.trial import Given

if TYPE_CHECKING:
    from engine import Change
    from engine.graph import File, Graph
    from engine.testing import Report

_PREFIX = "learnt/"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_SHOWN = 6000
"""The most characters of the user's rules in a prompt. Past that it names their predicates instead."""
_WHERE_AND_WHEN = re.compile(r"(?<!\S)\S*[/\\](?=[^\s/\\]+\.(?:lp|test):\d)| \(revision \d+, [^)\n]*\)")
"""A file's folder and a fact's time are left out of a prompt, so that a run replays later and elsewhere."""
_QUOTED = 1000
_FORM = """Reply only with the new rules, each as `head :- body.`, and no facts or directives. Rules of another program:
cheap(X) :- price(X, P), budget(B), P <= B, not sold(X).
above(A, B) :- on(A, B).
above(A, C) :- on(A, B), above(B, C)."""


@dataclass(frozen=True)
class Attempt:
    text: str
    stage: str | None = None
    """The stage that refused it: `reply`, `screen`, `check`, `fork`, `tests` or `coverage`."""
    reason: str = ""


@dataclass(frozen=True)
class Proposal:
    name: str
    attempts: list[Attempt]
    change: Change | None
    """The revision that took in the last attempt's rules, if they were kept."""
    branch: str
    """Where the ledger has the prompts, the replies and the verdicts."""

    @property
    def kept(self) -> bool:
        return self.change is not None


class _Refused(Exception):
    pass


def learnt_rules(graph: Graph) -> dict[str, str]:
    """The text of each proposal that was kept, by name."""
    return {name.removeprefix(_PREFIX): text for name, text in graph.rules.items() if name.startswith(_PREFIX)}


def undo_rules(graph: Graph, name: str) -> Change:
    """Take out a proposal's rules, and with them all that they concluded. Later changes stay."""
    if name not in (kept := learnt_rules(graph)):
        raise InputError(f"no rules were learnt as {name!r}", hint=f"the names are: {', '.join(kept) or 'none'}")
    return graph.unload(_PREFIX + name, message=f"undo the learnt rules {name}")


def propose_rules(
    graph: Graph,
    goal: str,
    *tests: File,
    name: str | None = None,
    attempts: int = 3,
    seconds: float = 10,
    prepare: Callable[[Graph], object] | None = None,
) -> Proposal:
    """Ask the model for rules that meet a goal. The graph gains one revision if they are kept, and else none.

    `seconds` bounds each step of trying them. `prepare` gets each test's graph, as in `run_tests`.
    """
    earlier = learnt_rules(graph)
    name = (
        next(f"rules-{n}" for n in range(1, len(earlier) + 2) if f"rules-{n}" not in earlier) if name is None else name
    )
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name learnt rules", hint="use up to 64 letters, digits, - and _")
    if name in earlier:
        raise InputError(f"rules were already learnt as {name}", hint="undo those, or choose another name")
    if not goal.strip() or not tests or attempts < 1:
        raise InputError("a proposal needs a goal, tests, and at least one attempt")
    with contextlib.ExitStack() as forks:
        trial = _Trial(graph, _PREFIX + name, tests, seconds, prepare, forks)
        trial.run_tests()  # Tests that cannot be read are found before a model is called.
        minutes = forks.enter_context(forks.enter_context(graph.at(0)).fork(_free_branch(graph, f"{name}-trial")))
        load_pack(minutes, "rule-trials")
        minutes.tell(Atom("trial_attempts", attempts))
        made: list[Attempt] = []
        while due := minutes.query("trial_due(Attempt, Stage)"):
            number, stage = due[0]["Attempt"], due[0]["Stage"]
            if stage == "reply":
                made.append(_ask(minutes, _prompt(graph, goal, made), made, attempts))
            elif reason := trial.refusal(stage, made[-1].text):
                made[-1] = Attempt(made[-1].text, str(stage), reason)
            reason = made[-1].reason
            verdict = ("trial_failed", number, stage, reason) if reason else ("trial_passed", number, stage)
            minutes.tell(Atom(*verdict))
        change = None
        if minutes.query("trial_kept(_)"):
            change = graph.merge(trial.fork, message=f"learn the rules {name}: {goal}")
        return Proposal(name, made, change, str(minutes.branch))


def _ask(minutes: Graph, prompt: str, made: list[Attempt], attempts: int) -> Attempt:
    """A failed call, such as a reply that was cut off, costs an attempt. If no call gave a reply, that is an error."""
    number = len(made) + 1
    try:
        minutes.tell(Atom("trial_sent", number, prompt))
    except ExternalError as error:
        if error.request is None or (number == attempts and all(each.stage == "reply" for each in made)):
            raise
        return Attempt("", "reply", error.reason)
    text = rule_text(minutes.query(f"trial_reply({number}, Text)")[0]["Text"])
    # At the end of a field, a model tends to leave out the final stop.
    return Attempt(text if "." in text.rstrip()[-1:] or ":-" not in text.splitlines()[-1] else f"{text.rstrip()}.\n")


def _free_branch(graph: Graph, stem: str) -> str:
    taken = graph.branches()
    return next(name for n in range(1, len(taken) + 2) if (name := f"learn-{stem}-{n}") not in taken)


def _prompt(graph: Graph, goal: str, made: list[Attempt]) -> str:
    """The tests are not shown, so that a rule cannot be written to their examples."""
    rules = "\n".join(line.rstrip() for text in graph.rules.values() for line in text.splitlines() if line.strip())
    predicates = ", ".join(signature for signature in graph.predicates if "__" not in signature)
    parts = [f"These are the rules of a clingo program:\n{rules}"] if 0 < len(rules) <= _SHOWN else []
    parts += [f"The predicates in use are: {predicates}"] if predicates else []
    parts.append(f"Write new clingo rules for this: {goal}")
    if made and made[-1].text:
        reason = _WHERE_AND_WHEN.sub("", made[-1].reason)
        parts.append(f"These were refused:\n{made[-1].text[:_QUOTED]}\nThe reason: {reason[:_QUOTED]}")
    return "\n\n".join([*parts, _FORM])


class _Trial:
    """The stages. Each raises to refuse, and leaves what the next one needs."""

    fork: Graph
    _places: list[Location]
    _report: Report

    def __init__(
        self,
        graph: Graph,
        source: str,
        tests: Sequence[File],
        seconds: float,
        prepare: Callable[[Graph], object] | None,
        forks: contextlib.ExitStack,
    ) -> None:
        self._graph, self._source, self._paths, self._prepare, self._forks = graph, source, tests, prepare, forks
        self._limits = dataclasses.replace(graph.limits, seconds=min(seconds, graph.limits.seconds))

    def refusal(self, stage: str, text: str) -> str:
        try:
            getattr(self, f"_{stage}")(Source(self._source, text))
        except LimitError as error:
            return error.message  # Its hint is to raise the limit, which is not the model's to do.
        except (_Refused, InputError, ConstraintError, ExternalError) as error:
            return str(error).removeprefix("error: ")
        return ""

    def run_tests(self, *proposed: Source) -> Report:
        """As `tenet test` does, with all the learnt rules beside what each test loads."""
        texts = [Source(_PREFIX + name, text) for name, text in learnt_rules(self._graph).items()]
        given = Given(self._prepare, [*texts, *proposed], covered=self._source.__eq__)
        report = run_given(self._paths, given, "", self._limits, None)
        if report.errors:
            raise report.errors[0]
        return report

    def _screen(self, proposed: Source) -> None:
        self._places = screen(proposed, self._graph.rules)

    def _check(self, proposed: Source) -> None:
        """What shows only beside the user's rules, such as a wrong type, is found as the fork loads them."""
        if errors := [each for each in check_files([proposed], {}, self._limits, {}) if each.severity == "error"]:
            raise _Refused("\n".join(map(str, errors)))

    def _fork(self, proposed: Source) -> None:
        """With no budget of calls, so that the user's rules cannot call anything on the new ones' word either."""
        name = _free_branch(self._graph, self._source.removeprefix(_PREFIX))
        self.fork = self._forks.enter_context(self._graph.fork(name, limits=dataclasses.replace(self._limits, calls=0)))
        self.fork.load_text(proposed.text, proposed.name, message="try proposed rules")

    def _tests(self, proposed: Source) -> None:
        self._report = self.run_tests(proposed)
        if failed := [result for result in self._report.results if result.failures]:
            raise _Refused("\n".join(f'the test "{result.name}" fails: {result.failures[0]}' for result in failed))

    def _coverage(self, proposed: Source) -> None:
        """Tests that pass say nothing of a rule that they never made fire."""
        idle = {at.start for at in self._report.never_fired}
        if untested := [at for at in self._places if at.start in idle]:
            raise _Refused("\n".join(f"{at}: no test makes this rule fire: {at.text}" for at in untested))
