"""Turn what the worker reports about generated text into messages about the author's text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from engine.errors import Diagnostic, InputError
from engine.language import syntax as s
from engine.language.checks import unsafe_variable
from engine.language.closed import Compiled

_MESSAGE = re.compile(r"<block>:(\d+):[\d:-]+: \w+: ([^\n]*?):?(?:\n\s*([^\n]*)|\n?$)")
_OPTION = re.compile(r"'([^']*)' invalid value for: '([\w-]+)'|Could not open config file '(.*)'")
_UNSAFE = re.compile(r"note: '([^\n]+)' is unsafe")


def _origin(found: re.Match[str], compiled: Compiled) -> s.Node | None:
    line = int(found[1]) - 1
    return compiled.lines[line] if line < len(compiled.lines) else None


def rejection(messages: list[str], compiled: Compiled) -> InputError:
    messages = [each for each in messages if ": info: " not in each.partition("\n")[0]] or messages
    if option := _OPTION.search(messages[0]):
        value, name = option[1] or option[3] or "", option[2] or "configuration"
        hint = "`python -m clingo --help=2` lists its values"
        return InputError(f"clingo does not take `{value}` for the option `{name}`", hint=hint)
    found = _MESSAGE.match(messages[0])
    if not found or not (origin := _origin(found, compiled)):
        return InputError(f"clingo refused the program: {messages[0].strip()}")
    if (names := _UNSAFE.findall(messages[0])) and isinstance(origin, s.Rule):
        variables = list(s.find(s.Var, origin))
        var = next((v for wanted in (names, ["_"]) for v in variables if v.name in wanted), None)
        if var and not var.name.startswith(s.FRESH):
            error = unsafe_variable(var, origin)
            return InputError(error.message, error.location, error.hint)
        return InputError("a variable in this rule is unsafe", origin.at, "bind each variable with a positive atom")
    return InputError(found[2], origin.at, "clingo refuses this statement; see its guide for the form")


def warnings(messages: Iterable[str], compiled: Compiled) -> list[Diagnostic]:
    """clingo's notes on undefined operations, one for each statement."""
    notes = {}
    for message in messages:
        if (found := _MESSAGE.match(message)) and (origin := _origin(found, compiled)):
            # The operation is named as compiled, so look for the one that reads the same.
            same = (op for op in s.find(s.Operation, origin) if str(op).replace(" ", "") == found[3])
            at = next(same, origin).at
            hint = "the rule does not apply there; check for a division by zero, or a term that is not a number"
            notes[at.file, at.start] = Diagnostic(f"{found[2]} for some values", at, hint, severity="warning")
    return list(notes.values())


def faults(found: Iterable[tuple[int, str, str, str]], compiled: Compiled) -> list[Diagnostic]:
    """Raise the first fault that is an error; return the others as warnings, one for each site."""
    notes = {}
    for site, severity, message, hint in found:
        at = compiled.sites[site]
        if severity == "error":
            raise InputError(message, at, hint)
        notes[at.file, at.start] = Diagnostic(message, at, hint, severity="warning")
    return list(notes.values())
