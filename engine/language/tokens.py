"""Tokens and the bounds of statements in any text, valid or not. The parser alone says what is valid."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "comment",
    "string",
    "number",
    "variable",
    "directive",
    "external",
    "script",
    "operator",
    "open",
    "close",
    "punctuation",
    "stray",
    "name",
    # Told apart by `roles`:
    "prefix",
    "suffix",
    "keyword",
    "predicate",
    "function",
    "constant",
    "column",
    "type",
    "theory",
]

NAME = r"[_']*+[a-z][A-Za-z0-9_']*+"
VARIABLE = r"[_']*+[A-Z][A-Za-z0-9_']*+"
STEPS = ("require", "ensure", "let", "ask")

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_EXTERNAL = rf"&{NAME}(?:\.{NAME})*+(?=\s*\[)|@{NAME}(?:(?:\.{NAME})++(?=\())?"
_SCRIPT = r"#script\b(?s:.*?)(?:#end\s*\.|\Z)"
_PATTERNS: dict[Kind, str] = {
    "name": NAME,
    "variable": rf"{VARIABLE}|_(?![A-Za-z0-9_'])",
    "open": r"[(\[{]",
    "close": r"[)\]}]",
    "punctuation": r":-|:~|[,;:]|\.(?!\.)",
    "number": r"0x[0-9A-Fa-f]+|0o[0-7]+|0b[01]+|[0-9]+(?:\.[0-9]+|r[0-9]+)?",
    "string": rf'{_STRING}|"[^\n]*',
    "comment": r"%\*|%[^\n]*",
    "script": _SCRIPT,
    "directive": r"#sum\+|#[a-z]+",
    "external": _EXTERNAL,
    "operator": r"\.\.|\*\*|[<>!=]=|<>|[-+*/\\^?&~|@<>=]",
    "stray": r"[_']+|[^ \t\r\n]",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))
_INSIDE_COMMENT = re.compile(r"%\*|\*%|%[^\n]*")
_TRIVIA = re.compile(r"(?:[ \t\r\n]++|%(?!\*)[^\n]*+)*+")
# All up to the next mark that may bear on where a statement ends.
_UNEVENTFUL = re.compile(
    rf"""(?:[^"%.:&@{{}}]++|{_STRING}|%(?!\*)[^\n]*+|:(?!-)|\.\.|(?<=[0-9])\.(?=[0-9])|{_EXTERNAL}|@)*+"""
)
_WHOLE_SCRIPT = re.compile(_SCRIPT)
_HAS_BRACKETS = (":~", "#external", "#heuristic", "#const")
_IN_CONCEPT = re.compile(rf"(?:{'|'.join(STEPS)}|#concept)\b|\}}")
_THEORY_DOT = re.compile(r"\.[-/!<=>+*\\?&@|:;~^]")


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    arities: tuple[int, ...] = ()
    """Of a predicate: one for each alternative of a pool, and none if its arguments are named."""
    defines: bool = False
    """Whether the statement declares or derives it."""
    owner: Token | None = None
    """The name before the parentheses that it stands in."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def comment_end(text: str, start: int) -> int | None:
    """Where the block comment that opens at `start` ends; None if it is never closed."""
    depth = 0
    for mark in _INSIDE_COMMENT.finditer(text, start):
        depth += {"%*": 1, "*%": -1}.get(mark[0], 0)
        if not depth:
            return mark.end()
    return None


def scan(text: str, position: int = 0) -> Iterator[Token]:
    """Everything but white space."""
    while found := _TOKEN.search(text, position):
        start, position = found.span()
        if found[0] == "%*":
            position = comment_end(text, start) or len(text)
        yield Token(found.lastgroup, text[start:position], start)  # type: ignore[arg-type]


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def skip_trivia(text: str, position: int) -> int:
    """Past white space and closed comments."""
    while text.startswith("%*", position := _after(_TRIVIA, text, position)) and (end := comment_end(text, position)):
        position = end
    return position


def column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def statements(text: str, position: int = 0) -> Iterator[tuple[int, int]]:
    """The start and the end of each. One that was left unfinished ends where the next plainly begins."""
    while (start := skip_trivia(text, position)) < len(text):
        position = _after(_WHOLE_SCRIPT, text, start) if text.startswith("#script", start) else start
        position = position if position > start else _statement_end(text, start)
        yield start, position


def _statement_end(text: str, start: int) -> int:
    is_concept = text.startswith("#concept", start)
    position, depth, neck, theory = start, 0, None, False
    while (position := _after(_UNEVENTFUL, text, position)) < len(text):
        at, mark = position, text[position]
        position += 1
        if mark == "%":
            position = comment_end(text, at) or len(text)
            neck = neck and position
        elif mark == '"':
            position = len(text) if (found := text.find("\n", at)) < 0 else found
            if not is_concept and text[at:position].rstrip().endswith("."):
                return position
        elif mark == "&":
            theory = True
        elif mark == ":":
            if neck and (line := text.rfind("\n", neck, at)) >= 0:
                return start + len(text[start:line].rstrip())
            neck = position
        elif mark in "{}":
            depth += 1 if mark == "{" else -1
            if is_concept and depth <= 0:
                return position
            if is_concept and mark == "{" and depth == 1 and _leaves_concept(text, start, position):
                return position
        elif is_concept and depth:
            if _leaves_concept(text, start, position):
                return position
        elif not ((theory and _THEORY_DOT.match(text, at)) or (depth > 0 and text.startswith("#theory", start))):
            after = skip_trivia(text, position) if text.startswith(_HAS_BRACKETS, start) else len(text)
            if not text.startswith("[", after):
                return position
            return next((token.end for token in scan(text, after) if token.text in ("]", ".")), len(text))
    return start + len(text[start:].rstrip(" \t\r\n"))


def _leaves_concept(text: str, start: int, position: int) -> bool:
    """Whether what follows is no step, and stands as far left as the concept does."""
    following = skip_trivia(text, position)
    if _IN_CONCEPT.match(text, following) or "\n" not in text[position:following]:
        return False
    return column(text, following) <= column(text, start)


def blanks(text: str) -> str:
    """White space of the same length, after which lines and columns are the same."""
    lines, last = text.count("\n"), column(text, len(text))
    return " " * (len(text) - lines - last) + "\n" * lines + " " * last


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """With white space in place of some spans, which are in order."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], blanks(text[start:end])]
        position = end
    return "".join(pieces) + text[position:]
