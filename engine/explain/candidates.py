"""The facts that a repair may tell: for each column of an open relation, a finite list of values worth trying."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from engine.explain.joins import Joins
from engine.explain.terms import Env, Unbound, values
from engine.explain.world import World
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.binding import Scope, equation, is_positive, linear
from engine.terms.numbers import Number, write_number
from engine.terms.schema import Relation, Type
from engine.terms.values import read_value, signature_of
from engine.view.evaluation import compound, number, parts

_MOST_FACTS = 5000
"""For one relation."""
_MOST_MATCHES = 50
"""How many matches of a rule are searched for thresholds."""
_SAMPLES = (1009, 2003, 4001)
"""Values at which a comparison is tried, to find where it turns."""


class Candidates:
    """Columns and variables that the rules join form one family, and share their values.

    The `focus` is the goal and the facts of the change. Their values come first, and so survive a cut.
    `hoped` adds values to it, by signature and column.
    """

    def __init__(
        self, workspace: Workspace, focus: Sequence[str], hoped: Mapping[tuple[str, int], list[str]] | None = None
    ) -> None:
        self._world = World(workspace, focus)
        self._joins = Joins(self._world)
        self._rules = workspace.program.written
        self._parents: dict[Hashable, Hashable] = {}
        self._terms: list[tuple[Hashable, int, s.Node]] = []
        """What a rule puts in a column or compares with a variable, other than a variable."""
        for index, rule in enumerate(self._rules):
            pairs: list[tuple[Hashable, s.Node]] = [
                ((atom.signature, place), term) for atom in s.find(s.Pred, rule) for place, term in enumerate(atom.args)
            ]
            for test in s.find(s.Comparison, rule):
                for one, other in itertools.permutations(test.terms, 2):
                    if isinstance(one, s.Var) and (equation(test) or not s.variables(other)):
                        pairs.append(((index, one.name), other))
            for member, term in pairs:
                if not isinstance(term, s.Var):
                    self._terms.append((member, index, term))
                elif term.name != "_":
                    self._parents[self._family(member)] = self._family((index, term.name))
        self._focus: dict[Hashable, list[str]] = defaultdict(list)
        for atom in focus:
            for place, text in enumerate(parts(atom)[1]):
                self._focus[self._family((signature_of(atom), place))].append(text)
        for column, texts in (hoped or {}).items():
            self._focus[self._family(column)] += texts

    def _family(self, member: Hashable) -> Hashable:
        while (parent := self._parents.setdefault(member, member)) != member:
            self._parents[member] = member = self._parents[parent]
        return member

    def facts(self, relation: Relation) -> list[str]:
        domains = [self.domain(relation.signature, place, column.type) for place, column in enumerate(relation.columns)]
        edits, most, held = list[str](), _MOST_FACTS, set[tuple[str, ...]]()
        if (key := relation.key) is not None and math.prod(map(len, domains)) > _MOST_FACTS:
            # Of a cut product, what has a row's key would differ from that row in cells that do not matter.
            rows = [parts(atom)[1] for atom in self._world.atoms(relation.signature)]
            held = {tuple(row[place] for place in key) for row in rows}
            edits = list(itertools.islice(self._edits(relation, rows, domains), _MOST_FACTS // 2))
            most -= len(edits)
        while math.prod(map(len, domains)) > most:
            longest = max(domains, key=len)
            del longest[len(longest) * 3 // 4 :]
        new = (args for args in itertools.product(*domains) if tuple(args[place] for place in key or ()) not in held)
        return [*edits, *(compound(relation.name, args) for args in new)]

    def _edits(self, relation: Relation, rows: Sequence[Sequence[str]], domains: list[list[str]]) -> Iterator[str]:
        """Each row with one cell changed, the rows of the focus first."""
        key = relation.key or ()
        wanted = {place: self._focus[self._family((relation.signature, place))] for place in key}
        for row in sorted(rows, key=lambda row: sum(row[place] not in wanted[place] for place in key)):
            cells = [
                [(place, value) for value in domain if value != row[place]]
                for place, domain in enumerate(domains)
                if place not in key
            ]
            # Column by column in turn, so that a long one does not crowd out the others.
            for place, value in filter(None, itertools.chain(*itertools.zip_longest(*cells))):
                yield compound(relation.name, [*row[:place], value, *row[place + 1 :]])

    def domain(self, signature: str, place: int, kind: Type | None) -> list[str]:
        """The values for one column. One without a declared type may hold numbers too."""
        kind, family = kind or Type("any"), self._family((signature, place))
        if kind.name in ("enum", "bool"):
            return list(kind.options or ("true", "false"))
        found = list(self._focus[family])
        if kind.name in ("int", "number", "any"):
            for turn in [*self._thresholds(family), *self._shares(family)]:
                found += map(write_number, (turn, math.ceil(turn) - 1, math.floor(turn) + 1))
        for member, index, term in self._terms:
            if self._family(member) == family:
                # `revenue(C, Y-1, _)` asks for the year before each one in play.
                name = form.variable.name if (form := linear(term)) else ""
                for text in self._in_play(self._family((index, name))) if name else [""]:
                    with contextlib.suppress(Unbound):
                        found += values(term, {name: text})[:_MOST_FACTS]
        found += self._in_play(family)
        fitting = [text for text in dict.fromkeys(found) if kind.admits(read_value(text))]
        return fitting or (["0", "1"] if kind.name in ("int", "number") else [])

    def _in_play(self, family: Hashable) -> list[str]:
        found: set[str] = set()
        for member in list(self._parents):
            match member:
                case (str(signature), int(place)) if self._family(member) == family:
                    found.update(parts(atom)[1][place] for atom in self._world.atoms(signature))
        return [*self._focus[family], *sorted(found)]

    def _contexts(self, index: int, literals: Iterable[s.Node], names: Iterable[str], free: str = "") -> Iterator[Env]:
        """Some values that the rule's other atoms give to the names, those of the focus first."""
        scope = Scope(self._rules[index])
        usable = [part for part in literals if is_positive(part) or equation(part) or isinstance(part, s.Aggregate)]
        atoms = scope.usable(part for part in usable if free not in scope.mentioned(part))
        body = tuple(scope.connected(atoms, set(names) - {free}))
        seeds = [
            {name: text}
            for name in s.variables(*body)
            for text in self._focus[self._family((index, name))][:_MOST_MATCHES]
        ]
        for seed in [*seeds, {}]:
            yield from (found.env for found in itertools.islice(self._joins.solve(body, scope, seed), _MOST_MATCHES))

    def _thresholds(self, family: Hashable) -> list[Number]:
        """The values of a family's variables at which some comparison turns."""
        found: list[Number] = []
        for index, rule in enumerate(self._rules):
            for name in (name for name in s.variables(rule) if self._family((index, name)) == family):
                for test in s.find(s.Comparison, rule):
                    sides = [_expanded(side, rule, test, name) for side in (test.terms[0], test.terms[-1])]
                    if name in (names := s.variables(*sides)):
                        for env in self._contexts(index, rule.body, names, name):
                            found += _turning_point(s.Operation("-", tuple(sides), at=test.at), name, env)
        return list(dict.fromkeys(found))

    def _shares(self, family: Hashable) -> Iterator[Number]:
        """The weights that would bring a sum to one of its own thresholds, as a new member or in place of one."""
        for index, rule in enumerate(self._rules):
            for total in (part for part in rule.body if isinstance(part, s.Aggregate) and "sum" in part.function):
                weights = s.variables(*(element.terms[0] for element in total.elements if element.terms))
                if all(self._family((index, name)) != family for name in weights):
                    continue
                scope, others = Scope(rule), [part for part in rule.body if part is not total]
                for env in self._contexts(index, others, scope.mentioned(total)):
                    tally, targets = self._joins.tally(total, scope, env), list[Number | None]()
                    for guard in total.guards:
                        try:
                            targets += map(number, values(guard.term, env))
                        except Unbound:
                            targets += self._thresholds(self._family((index, str(guard.term))))
                    members = [
                        number(terms[0]) or 0 for terms in itertools.islice(tally.members, _MOST_MATCHES) if terms
                    ]
                    gaps = (target - (number(tally.value) or 0) for target in targets if target is not None)
                    yield from (gap + weight for gap in gaps for weight in (0, *members))


def _expanded(term: s.Node, rule: s.Rule, test: s.Comparison, kept: str) -> s.Node:
    """A term in which each variable that an equation computes is replaced by its formula."""
    formulas = {
        one.name: other
        for literal in rule.body
        if literal is not test and (sides := equation(literal))
        for one, other in (sides, sides[::-1])
        if isinstance(one, s.Var) and isinstance(other, s.Operation) and other.op != ".." and one.name != kept
    }
    while name := next((name for name in s.variables(term) if name in formulas), None):
        term = _replaced(term, name, formulas.pop(name))
    return term


def _replaced(term: s.Node, name: str, formula: s.Node) -> s.Node:
    return s.rewrite(term, lambda node: formula if isinstance(node, s.Var) and node.name == name else node)


def _turning_point(difference: s.Node, name: str, env: Env) -> list[Number]:
    """Where the difference is zero. Exact if it is linear in the variable, or a ratio of two such terms.

    Those functions keep the cross-ratio, so three samples fix the root. Integer division is sampled as exact division.
    """
    exact = s.rewrite(difference, lambda node: node.but(exact=True) if isinstance(node, s.Operation) else node)
    try:
        samples = [[number(text) for text in values(exact, {**env, name: str(x)})] for x in _SAMPLES]
    except Unbound:
        return []
    results = [sample[0] for sample in samples if len(sample) == 1 and sample[0] is not None]
    if len(set(results)) < len(_SAMPLES):
        return []
    (x1, x2, x3), (y1, y2, y3) = _SAMPLES, results
    left, right = (x2 - x3) * y3 * (y2 - y1), (x2 - x1) * y1 * (y2 - y3)
    return [Fraction(left * x1 - right * x3) / (left - right)] if left != right else []
