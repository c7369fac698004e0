"""Say why an atom does not hold: for each rule that could derive it, the premise at which it stops."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

from engine.explain.captions import wording
from engine.explain.explanation import Explanation
from engine.explain.joins import Match
from engine.explain.premises import Cite, Prover, bindings, called, compared, written
from engine.explain.terms import Env, combinations, is_ground, known_arguments, match, show
from engine.explain.world import Way
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.terms.schema import NULL
from engine.terms.values import read_atom, read_value, signature_of, write_prose
from engine.view.evaluation import parts

DEPTH = 4
"""How many levels of missing premises are followed, unless the question says."""
DEEPEST = 50
"""And at most, since each takes stack."""
_MOST_NEAR = 3


class Absences:
    def __init__(self, proofs: Prover, cite: Cite | None = None) -> None:
        self._proofs = proofs
        self._world, self._joins = proofs.world, proofs.joins
        self._cite = cite or proofs.step
        self._done: dict[tuple[str, int], Explanation] = {}
        self._open: set[str] = set()

    def atom(self, atom: str, depth: int = DEPTH) -> Explanation:
        return self._missing(atom, signature_of(atom), dict(enumerate(parts(atom)[1])), depth)

    def _missing(self, text: str, signature: str, known: dict[int, str], depth: int) -> Explanation:
        """`known` has the arguments that have a value; the text has variables for the rest."""
        depth = int(max(0, min(depth, self._proofs.room)))
        if (text, depth) in self._done:
            return self._done[text, depth]
        ground = len(known) == int(signature.rpartition("/")[2])
        step = Explanation("missing", text, "does not hold" if ground else "has no match")
        step.atom = read_atom(text) if ground else None
        if text in self._open:
            step.note += ", and cannot support itself"
            return step
        self._done[text, depth] = step
        ways = self._world.ways_to(signature, known)
        if rival := self._world.rival(text) if ground else self._world.holder(signature, known):
            step.details["held_by"] = rival
            if not ground and (differences := ", and ".join(self._differences(rival, signature, known))):
                step.details["differs"] = differences
            step.note += ": " + step.details.get("differs", f"{rival} holds its key")
            step.children.append(self._cite(rival))
        elif not ways:
            step.note += ": it was not told, and no rule could derive it"
            if near := self._near(signature, known):
                step.note += f"; did you mean {' or '.join(near)}?"
                step.details["suggestions"] = near
        if depth:
            self._open.add(text)
            with self._proofs.below():
                step.children += [self._rule(way, env, known, depth - 1) for way, env in ways]
            self._open.remove(text)
        elif ways:
            step.details["folded"] = True
        return step

    def _differences(self, row: str, signature: str, known: dict[int, str]) -> Iterator[str]:
        for place, text in enumerate(parts(row)[1]):
            if known.get(place, text) != text:
                yield f"{self._world.column(signature, place)} is {text}, not {known[place]}"

    def _near(self, signature: str, known: dict[int, str]) -> list[str]:
        """Other predicates if this one is unknown; else, for a likely slip in a name, atoms that hold."""
        import difflib

        world, name = self._world, signature.partition("/")[0]
        used, table = world.program.signatures.union(world.workspace.view.signatures()), world.tables[signature]
        if not (signature in world.ways or signature in world.program.relations or table):
            others = sorted(other for other in used if other != signature and not other.startswith("__"))
            close = difflib.get_close_matches(name, {other.partition("/")[0] for other in others}, _MOST_NEAR, 0.75)
            return [other for other in others if other.partition("/")[0] in close][:_MOST_NEAR]
        names = {place: value for place, value in known.items() if not value.lstrip("-")[:1].isdigit()}
        atoms = table.some(1000) if names else ()
        return [
            atom
            for atom in atoms
            if (args := parts(atom)[1])
            and all(args[p] == value or (p in names and _alike(value, args[p])) for p, value in known.items())
            and any(args[p] != value for p, value in known.items())
        ][:_MOST_NEAR]

    def _rule(self, way: Way, env: Env, known: dict[int, str], depth: int) -> Explanation:
        assert way.head
        terms, wanted = [way.head.args[place] for place in known], list(known.values())
        best = None
        for attempt in self._joins.attempts(way.body, way.scope, env):
            if best is None or best.failed is not None or attempt.failed is None:
                best = attempt
            if attempt.failed is None and match(terms, wanted, attempt.env) is not None:
                break
        assert best
        step = Explanation("rule", "this rule", "stops at", location=way.rule.at)
        step.bindings = bindings(way.scope, best.env, way.head)
        if best.failed is not None:
            step.children.append(self.failure(best, way.scope, depth))
        elif way.mode != "rule" and match(terms, wanted, best.env) is not None:
            step.note, step.details = "permits it, but it was not chosen", {"permitted": True}
        else:
            step.note = f"gives {show(way.head, best.env)} instead"
        return step

    def failure(self, attempt: Match, scope: Scope, depth: int) -> Explanation:
        """The step for the premise that failed."""
        assert attempt.failed is not None
        literal, env = attempt.body[attempt.failed], attempt.env
        step = self._failed(literal, scope, env, depth)
        if isinstance(literal, s.Comparison):
            names = set(s.variables(literal))
            givers = (position for position in attempt.found if names.intersection(s.variables(attempt.body[position])))
            steps = (giver for position in givers for giver in self._proofs.premise(attempt, position, self._cite))
            step.children = [giver for giver in steps if giver.kind not in ("absent", "failed")]
        if (text := self._reason(attempt, literal, scope)) is not None:
            note = step.note if text == step.text else f"{step.note} (ensure: {text})".lstrip()
            details = {**step.details, "reason": text}
            step = Explanation(step.kind, step.text, note, step.atom, literal.at, {}, details, step.children)
        return step

    def _reason(self, attempt: Match, literal: s.Node, scope: Scope) -> str | None:
        """The words after `else`, if the premise is part of an `ensure` and they have their values."""
        reason, env = self._world.program.reasons.get((literal.at.file, literal.at.start)), attempt.env
        # The rule for `unmet` repeats the literal turned round, and for that one the reason does not apply.
        if not reason or self._is_turned(attempt.body, literal):
            return None
        if not is_ground(reason, env):
            # An external is tested last, so an earlier step may not have given its value yet.
            env = self._joins.furthest(attempt.body[: attempt.failed], scope, env).env
        return write_prose(read_value(show(reason, env))) if is_ground(reason, env) else None

    def _is_turned(self, body: tuple[s.Node, ...], literal: s.Node) -> bool:
        rules = (way.rule for way in self._world.ways.get("unmet/2", ()) if way.body is body)
        return any(rule.at.start <= literal.at.start < rule.at.end for rule in rules)

    def _failed(self, literal: s.Node, scope: Scope, env: Env, depth: int) -> Explanation:
        joins, step = self._joins, Explanation("failed", written(literal, env), "is false", location=literal.at)
        if isinstance(literal, s.Implied):
            step.text, step.note = literal.failure, ""
        elif isinstance(literal, s.Comparison):
            step = compared("failed", literal, env)
        elif isinstance(literal, s.Pred) and literal.internal:
            step.text, step.note = wording(literal.at), "is met"
            met = next(attempt for attempt in joins.ensure(literal, env) if attempt.failed is None)
            step.children = self._proofs.premises(met, self._cite)
        elif isinstance(literal, s.Pred) and literal.sign == 1:
            step.text = show(literal, env)
            step.children = [self._cite(atom) for atom in itertools.islice(joins.matching(literal, env), 1)]
            step.note = "is false" if step.children else "is undefined"
        elif isinstance(literal, s.Pred):
            return self.unmatched(literal, env, depth)
        elif isinstance(literal, s.External):
            step.text, step.note = show(literal, env), "has no answer, and was not asked"
            for inputs in combinations(literal.inputs, env):
                if call := self._world.call(literal, inputs):
                    rows = " and ".join(f"{call.request}({','.join(row)})" for row in call.rows[:_MOST_NEAR])
                    step.note = "is false"
                    step.children = [called(call, rows.replace("]()", "]") or f"not {call.request}", literal)]
        elif isinstance(literal, s.Aggregate):
            step = self._proofs.tallied("failed", literal, joins.tally(literal, scope, env), self._cite)
            step.note = f"is false: {step.note}"
        elif isinstance(literal, s.Element):
            case = next(case for case in joins.cases(literal, scope, env) if case.failed is not None)
            step.children = [*self._proofs.premises(case, self._cite), self.failure(case, scope, depth)]
        return step

    def unmatched(self, literal: s.Pred, env: Env, depth: int = DEPTH) -> Explanation:
        """As `pattern`, with the empty cells that are the cause."""
        step, gaps = self.pattern(literal, env, depth), list(self._gaps(literal, env))
        others = [child for child in step.children if not any(child in gap.children for gap in gaps)]
        return dataclasses.replace(step, children=[*gaps, *others]) if gaps else step

    def _gaps(self, literal: s.Pred, env: Env) -> Iterator[Explanation]:
        """For each optional column in which a value is asked for, a row that fits but for lacking it."""
        args = literal.args
        for place, column in self._world.program.columns.optional.get(literal.signature, {}).items():
            if is_ground(args[place], env):
                blank = literal.but(args=(*args[:place], s.Fun(str(NULL), at=literal.at), *args[place + 1 :]))
                if row := next(self._joins.matching(blank, env), None):
                    yield Explanation("failed", f"{column.name} is missing", children=[self._cite(row)])

    def pattern(self, literal: s.Pred, env: Env, depth: int) -> Explanation:
        """Why nothing fits a literal, whatever its sign."""
        if (known := known_arguments(literal, env)) is None:
            return Explanation("failed", show(literal.term, env), "is undefined", location=literal.at)
        args = tuple(s.Fun(known[i], at=term.at) if i in known else term for i, term in enumerate(literal.args))
        return self._missing(show(literal.term.but(args=args), env), literal.signature, known, depth)


def _alike(one: str, other: str) -> bool:
    import difflib

    return difflib.SequenceMatcher(None, one.strip('"').lower(), other.strip('"').lower()).ratio() > 0.84
