"""Programs that are grounded part by part, as `#include <incmode>` or a `#script` directs.

Only a one-shot solve reads files this way. Everywhere else both are refused, and `base` is the only part.
"""

from __future__ import annotations

import bisect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import Diagnostic, InputError, Location, Source
from engine.language import syntax as s
from engine.language.closed import Compiled, compile_closed, write_facts
from engine.language.constants import Constants
from engine.language.exact import FAULT
from engine.language.facts import FactReader, is_fact
from engine.language.magnitudes import WIDE, magnitude
from engine.language.modules import Module, read_modules
from engine.language.parser import parse, parse_file
from engine.language.program import Program
from engine.limits import Limits
from engine.terms.schema import Relation
from engine.terms.values import RESERVED, STRING

_OUTSIDE = re.compile(rf"{STRING}|(?P<open>%\*)|%[^\n]*|(?P<script>#script\b)")
_INSIDE = re.compile(r"(?P<open>%\*)|(?P<close>\*%)|%[^\n]*")
_SCRIPT = re.compile(r"#script\s*\(\s*(?P<language>\w+)\s*\)[ \t]*(?P<code>.*?)#end\s*\.", re.DOTALL)
_QUERY = Source("<incmode>", "#program check(t).\n#external query(t).\n")
_BASE = s.Part("base", (), at=Location(_QUERY, 0, 0))
_SITE = f"{RESERVED}site"
_STEPS = {("base", 0), ("step", 1), ("check", 1)}
_LARGEST_PARAMETER = 2**20
"""Arithmetic on a parameter is exact up to this value, which no run of steps reaches."""


@dataclass
class Parameter(s.Node):
    """The `t` of `#program step(t).`, which clingo replaces. `largest` tells the compiler how large it may be."""

    name: str
    largest: s.Num

    def __str__(self) -> str:
        return self.name


class Parts:
    """Reads files into modules that hold the statements of every part, and knows which part each stands in."""

    def __init__(
        self, origins: Sequence[Path | Source], name_of: Callable[[Path], str], limits: Limits, allow_scripts: bool
    ) -> None:
        self.incremental = False
        self.scripts: list[Location] = []
        """The code of each."""
        self._limits, self._allow_scripts = limits, allow_scripts
        self._parsed: dict[Source, Sequence[s.Node | Relation]] = {}
        self._starts: dict[Source, list[tuple[int, s.Part]]] = {}
        self.modules = read_modules(origins, name_of, limits, self._includes)
        if self.incremental:
            self.modules[_QUERY.name] = self._includes(_QUERY, True)
        first: dict[str, s.Part] = {}
        for name, module in self.modules.items():
            includers = self._fill(module, _BASE if module.root else first[name])
            first = dict(reversed(list(zip(module.includes, includers, strict=True)))) | first

    def _includes(self, source: Source, in_base: bool) -> Module:
        """A module with nothing but the files that it includes."""
        source = self._without_scripts(source) if self._allow_scripts else source
        statements = self._parsed[source] = parse_file(source)
        includes = [one for one in statements if isinstance(one, s.Include)]
        others: list[s.Node] = [one for one in includes if not (one.system and one.path == "incmode")]
        self.incremental |= len(others) < len(includes)
        return Module(source, others, included_in_base=[True] * len(others))

    def _without_scripts(self, source: Source) -> Source:
        """The text with blanks in their place, so that offsets and lines stay."""
        text, position, depth = source.text, 0, 0
        while "#script" in source.text and (found := (_INSIDE if depth else _OUTSIDE).search(text, position)):
            position = found.end()
            depth += {"open": 1, "close": -1}.get(found.lastgroup or "", 0)
            if found.lastgroup == "script":
                at = Location(source, *found.span())
                if not (script := _SCRIPT.match(text, found.start())):
                    raise InputError("this script is not complete", at, "write `#script (python)`, code, and `#end.`")
                if script["language"] != "python":
                    raise InputError(f"a script in {script['language']} cannot run", at, "write it in Python")
                self.scripts.append(Location(source, *script.span("code")))
                position = script.end()
                text = text[: found.start()] + re.sub(r"[^\n]", " ", script[0]) + text[position:]
        return Source(source.name, text)

    def _fill(self, module: Module, part: s.Part) -> list[s.Part]:
        """Returns the part in which each included file starts. As in clingo, `base` resumes after one."""
        starts = self._starts[module.source] = [(0, part)]
        module.statements, includers = [], []
        for statement in self._parsed[module.source]:
            if isinstance(statement, Relation):
                module.relations.append(statement)
            elif isinstance(statement, s.Part):
                starts.append((statement.at.start, part := statement))
            elif isinstance(statement, s.Include):
                if not statement.system:
                    includers.append(part)
                    starts.append((statement.at.end, part := _BASE))
            else:
                for each in self._placed(statement, part):
                    is_plain = is_fact(each) and not any(isinstance(n, Parameter | s.Builtin) for n in each.below())
                    (module.facts if is_plain else module.statements).append(each)
        return includers

    def _placed(self, statement: s.Node, part: s.Part) -> list[s.Node]:
        """A statement with its part's parameters, and its calls of the scripts' functions, made known."""

        def change(node: s.Node) -> s.Node:
            if isinstance(node, s.Apply) and self.scripts and "." not in node.name:
                return s.Builtin(RESERVED + node.name, node.args, at=node.at)
            if isinstance(node, s.Fun) and not node.args and node.name.lstrip("-") in part.parameters:
                parameter = Parameter(node.name.lstrip("-"), s.Num(_LARGEST_PARAMETER, at=node.at), at=node.at)
                return s.Operation("-", (parameter,), at=node.at) if node.name.startswith("-") else parameter
            return node

        if isinstance(statement, s.Rule | s.Concept):
            return [s.rewrite(statement, change)]
        if not isinstance(statement, s.Facts) or set(part.parameters).isdisjoint(re.findall(r"\w+", statement.text)):
            return [statement]
        atoms = FactReader(Constants((), {}), self._limits).atoms(statement)
        rules = parse(Source(statement.at.file, "".join(f"{atom} :- .\n" for atom in atoms)))
        return [s.rewrite(rule, lambda n: change(n.but(at=statement.at))) for rule in rules if isinstance(rule, s.Rule)]

    def of(self, node: s.Node) -> s.Part:
        starts = self._starts.get(node.at.source, [(0, _BASE)])
        return starts[bisect.bisect_right(starts, node.at.start, key=lambda start: start[0]) - 1][1]

    def unused(self) -> Iterator[Diagnostic]:
        """Of the parts that are never grounded, unless a script's `main` asks for them."""
        used = _STEPS if self.incremental else {("base", 0)}
        for part in {part.at: part for starts in self._starts.values() for _, part in starts}.values():
            if (part.name, len(part.parameters)) not in used:
                hint = "only `base` is grounded" + ", with `step(t)` and `check(t)`" * self.incremental
                yield Diagnostic(f"the part `{part.name}` is never used", part.at, hint, severity="warning")

    def compile(
        self, program: Program, computed: Sequence[s.Rule], facts: Sequence[tuple[s.Part | None, list[str]]]
    ) -> Compiled:
        """The constraints of keys go into each part, and the facts of no part into `base`."""
        failing: list[Location] = []
        rules = [_as_fault(rule, program.failures, failing) for rule in (*computed, *program.rules)]
        verbatim, constants = [*program.theories, *program.declarations], program.constants
        parts = {_header(part): part for starts in self._starts.values() for _, part in starts}
        repeated = [(rule.but(), part) for rule in program.key_constraints for part in parts.values()]
        placed = {id(rule): part for rule, part in repeated}
        atoms = [atom for _, some in facts for atom in some]
        compiled = compile_closed([*rules, *(rule for rule, _ in repeated)], atoms, verbatim)
        lines, current = compiled.text.split("\n", len(compiled.lines))[:-1], _header(_BASE)
        for number, (line, origin) in enumerate(zip(lines, compiled.lines, strict=True)):
            if line.startswith(f"{FAULT}("):  # Two steps may have one fault, and only an external can be given twice.
                lines[number] = f"#external {line.replace(' :- ', ' : ', 1)}"
            if (header := _header(placed.get(id(origin)) or self.of(origin))) != current:
                lines[number], current = f"{header} {lines[number]}", header
        lines += [f"{_header(part or _BASE)}\n{write_facts(some)}" for part, some in facts]
        # For a script's `get_const`, and for the text that it adds.
        lines += [f"#const {name} = {term}." for name, term in constants.values.items() if magnitude(term, {}) < WIDE]
        lines += [f"#const {_SITE}{number} = {len(compiled.sites) + number}." for number in range(len(failing))]
        return compiled._replace(text="\n".join(lines) + "\n", sites=compiled.sites + failing)

    def steps(self, constants: Mapping[str, s.Node]) -> dict[str, Any] | None:
        """For incmode, the values of `imin`, `imax` and `istop`."""
        if not self.incremental:
            return None
        steps: dict[str, Any] = {"imin": 0, "imax": None, "istop": "SAT"}
        for name in steps.keys() & constants.keys():
            match name, constants[name]:
                case "imin" | "imax", s.Num(int(number)):
                    steps[name] = number
                case "istop", s.Str("SAT" | "UNSAT" | "UNKNOWN" as stop):
                    steps[name] = stop
                case _, term:
                    hint = 'write "SAT", "UNSAT" or "UNKNOWN"' if name == "istop" else "write a whole number"
                    raise InputError(f"`{name}` cannot be `{term}`", term.at, hint)
        return steps


def _as_fault(rule: s.Rule, failures: Mapping[str, s.External], sites: list[Location]) -> s.Rule:
    """No Graph watches the helper that holds the inputs on which a built-in fails, so it becomes an error here."""
    if not (isinstance(head := rule.head, s.Pred) and (external := failures.get(head.signature))):
        return rule
    at = external.at
    inputs = [piece for term in head.args for piece in (s.Str(",", at=at), term)][1:]
    message = s.Builtin("format", (s.Str(f"&{external.name}[", at=at), *inputs, s.Str("] failed", at=at)), at=at)
    fault = s.Fun("", (s.Str("error", at=at), message, s.Str("test its inputs before the call", at=at)), at=at)
    sites.append(at)
    return rule.but(head=s.Pred(FAULT, (s.Fun(f"{_SITE}{len(sites) - 1}", at=at), fault), at=at))


def _header(part: s.Part) -> str:
    return f"#program {part.name}({','.join(part.parameters)})." if part.parameters else f"#program {part.name}."
