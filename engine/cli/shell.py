"""The commands of `tenet repl`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.cli import output
from engine.errors import InputError, Source, did_you_mean
from engine.graph import Graph
from engine.history.change import Change
from engine.terms.values import STRING

_PROSE = re.compile(rf"{STRING}|%[^\n]*")
_RULE = re.compile(r":[-~]|^\s*#(?!count|sum|min\b|max\b|true|false)")
_TWO_WORDS = re.compile(r"(?!not\b)[a-z][\w-]*\s+[\w\"]")
_LOG_LENGTH = 10


class Command(NamedTuple):
    argument: str
    """In brackets if it is optional."""
    help: str


COMMANDS = {
    "tell": Command("FACTS", "Tell facts, with commas or dots between them."),
    "retract": Command("FACTS", "Take facts back."),
    "query": Command("BODY", "List the bindings of a rule body. The word `query` may be left out."),
    "show": Command("[NAME]", "List all beliefs, or those of one predicate."),
    "rule": Command("TEXT", "Add rules or declarations. The word `rule` may be left out before `:-` or a directive."),
    "why": Command("ATOM", "Show the proof of an atom."),
    "why-not": Command("ATOM", "Show what stops an atom."),
    "why-fell": Command("ATOM", "Show the change that took an atom away."),
    "what-if": Command("CHANGE", "Show what would follow, and change nothing: what-if tell a retract b."),
    "undo": Command("", "Take back your last change."),
    "log": Command("[COUNT]", "List the newest revisions."),
    "load": Command("[FILES]", "Load files, or with no name all the loaded ones again."),
    "unload": Command("SOURCE", "Remove a file or an added rule."),
    "help": Command("", "List the commands."),
    "quit": Command("", "Leave."),
}


def _code(text: str) -> str:
    """Strings and comments as blanks of the same length."""
    return _PROSE.sub(lambda found: ("_" if found[0][0] == '"' else " ") * len(found[0]), text)


def _split(text: str) -> tuple[str, str]:
    word, rest = [*text.split(None, 1), "", ""][:2]
    if word in COMMANDS or word == "exit":
        return word.replace("exit", "quit"), rest.strip()
    return "rule" if _RULE.search(_code(text)) else "query", text.strip()


def _facts(text: str) -> str:
    """With dots in place of the commas between facts."""
    letters, depth = list(text), 0
    for position, letter in enumerate(_code(text)):
        depth += (letter == "(") - (letter == ")")
        if letter == "," and not depth:
            letters[position] = "."
    return "".join(letters)


class Shell:
    def __init__(
        self, graph: Graph, files: Sequence[Path | Source], constants: Mapping[str, str], options: Mapping[str, Any]
    ) -> None:
        self.graph = graph
        self.done = False
        self._files = [file for file in files if isinstance(file, Path)]
        self._packs = [file for file in files if isinstance(file, Source)]
        self._constants = constants
        self._options = options
        self._earlier: list[int] = []
        """The revisions before this shell's changes, back to the last change by anyone else."""
        self._newest = 0

    def start(self) -> None:
        origins: list[Path | Source] = [*self._packs, *self._files]
        if origins or self._constants:
            with output.progress("loading"):
                change = self.graph.load(
                    *origins, constants=self._constants, corrections="keep", message="load", **self._options
                )
            output.print_warnings(change.warnings)

    def goes_on(self, text: str) -> bool:
        """A rule that only lacks its dot does not go on, or it would swallow the commands after it."""
        command, argument = _split(text)
        code = _code(argument).strip()
        unclosed = any(code.count(opening) > code.count(closing) for opening, closing in ("{}", "()", "[]"))
        return command == "rule" and (unclosed or code.endswith((*",;:=<>+-*/", ":~")))

    def run(self, text: str) -> None:
        if not _code(text).strip():
            return
        command, argument = _split(text)
        word, form = text.split()[0], COMMANDS[command].argument
        if word != command == "query" and _TWO_WORDS.match(argument):
            raise InputError(f"`{word}` is not a command", hint=did_you_mean(word, COMMANDS) or "`help` lists them")
        if not form.startswith("[") and bool(form) != bool(argument):
            raise InputError(f"write it as: {command} {form}".rstrip())
        getattr(self, f"_{command.replace('-', '_')}")(*[argument] * bool(form))

    def _change(self, make: Callable[[], Change]) -> None:
        before = self.graph.revision
        with output.progress() as report:
            self.graph.on_progress(report)
            change = make()
        if change.revision is not None:
            self._earlier = [*(self._earlier if before == self._newest else []), before]
            self._newest = change.revision
        output.print_change(change)

    def _tell(self, text: str) -> None:
        self._change(lambda: self.graph.tell(_facts(text), message=f"tell {text}"))

    def _retract(self, text: str) -> None:
        self._change(lambda: self.graph.retract(_facts(text), message=f"retract {text}"))

    def _rule(self, text: str) -> None:
        name = f"rule{max(self.graph.branches().values()) + 1}"
        self._change(lambda: self.graph.load_text(text, name, message=f"{name}: {text}"))

    def _load(self, text: str) -> None:
        files = [Path(quoted or bare).expanduser() for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', text)]
        if not (files := files or self._files):
            raise InputError("no file has been loaded", hint="name one: load rules.lp")
        message = f"load {' '.join(map(str, files))}"
        origins: list[Path | Source] = [*self._packs, *files]
        self._change(lambda: self.graph.load(*origins, constants=self._constants, message=message, **self._options))
        self._files = list(dict.fromkeys([*self._files, *files]))

    def _unload(self, text: str) -> None:
        name = text.strip('"')
        self._change(lambda: self.graph.unload(name, message=f"unload {name}"))
        self._files = [file for file in self._files if file.resolve() != Path(name).resolve()]

    def _undo(self) -> None:
        if not self._earlier:
            raise InputError("you have no change to undo", hint="`tenet rollback` goes further back in a ledger")
        if self.graph.revision != self._newest:
            raise InputError("another writer has changed the ledger since", hint="see `log`, and use `tenet rollback`")
        change = self.graph.rollback(self._earlier[-1], message="undo")
        self._earlier.pop()
        self._newest = change.revision or self._newest
        output.print_change(change)

    def _what_if(self, text: str) -> None:
        parts: dict[str, list[str]] = {"tell": [], "retract": []}
        verb, start = "tell", 0
        for found in re.finditer(r"(?<![^\s.,])(tell|retract)\s+(?=[-\w])|\Z", _code(text)):
            if facts := text[start : found.start()].strip(" ,"):
                parts[verb].append(_facts(facts))
            verb, start = found[1], found.end()
        output.print_change(self.graph.what_if(parts["tell"], parts["retract"]))

    def _query(self, text: str) -> None:
        rows = self.graph.query(text)
        output.print_rows(rows)
        if rows.columns and not rows and not output.on_terminal():
            output.print_lines(["% no rows"])

    def _show(self, name: str) -> None:
        names = {signature.partition("/")[0] for signature in self.graph.predicates}
        if name and name not in names:
            raise InputError(f"there is no predicate `{name}`", hint=did_you_mean(name, names))
        output.print_atoms([atom for atom in self.graph.atoms() if name in ("", atom.name)], self.graph.relations)

    def _why(self, atom: str) -> None:
        output.print_explanation(self.graph.why(atom))

    def _why_not(self, atom: str) -> None:
        output.print_explanation(self.graph.why_not(atom))

    def _why_fell(self, atom: str) -> None:
        output.print_explanation(self.graph.why_fell(atom))

    def _log(self, count: str) -> None:
        if count and not re.fullmatch(r"[0-9]{1,9}", count):
            raise InputError("write it as: log [COUNT]")
        rows = [
            [str(change.revision), f"+{len(change.added)} -{len(change.removed)}", " ".join(change.message.split())]
            for change in self.graph.log(int(count or _LOG_LENGTH))
        ]
        output.print_table(["Revision", "Beliefs", "Message"], rows)

    def _help(self) -> None:
        output.print_lines(f"{f'{name} {form}':16} {text}" for name, (form, text) in COMMANDS.items())

    def _quit(self) -> None:
        self.done = True
