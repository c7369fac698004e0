"""&regex: regular expressions in the syntax of RE2, which never backtracks."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from engine.externals.library.text import _check_length

_MAX_WORK = 10**9
"""A search takes at worst a step for each pair of a character and an instruction of the compiled pattern."""
_REFERENCE = re.compile(r"\\(\d|\\)")


@functools.lru_cache(maxsize=128)
def _compile(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise ValueError(f"this is no regular expression in RE2's syntax: {reason}") from None


def _matches(text: str, pattern: str) -> Iterator[Any]:
    """Each search may read to the end of the text, so many of them are charged as if each did."""
    compiled, work, last = _compile(pattern), len(text) * _compile(pattern).programsize, None
    found = compiled.finditer(text)
    while work <= _MAX_WORK:
        if (match := next(found, None)) is None:
            return
        if match.span() != last:  # The binding gives an empty match twice if it had to search for it.
            yield match
        last = match.span()
        work += len(text) - match.end()
    raise ValueError("the text is too long for this pattern; split it first")


def _group(match: Any, number: int) -> str | None:
    if not 0 <= number <= match.re.groups:
        raise ValueError(f"the pattern has no group {number}")
    part: str | None = match[number]
    return part


def matches(text: str, pattern: str) -> bool:
    """Whether the pattern occurs in the text; with `^` and `$`, whether it is all of it."""
    return next(_matches(text, pattern), None) is not None


def extract(text: str, pattern: str, group: int | None = None) -> str | None:
    """A group of the first match: by default the first, or all of it if there is none. No row without a match."""
    match = next(_matches(text, pattern), None)
    return None if match is None else _group(match, min(1, match.re.groups) if group is None else group)


def find_all(text: str, pattern: str) -> list[tuple[int, str]]:
    """Each match, after its number from 0."""
    return list(enumerate(match[0] for match in _matches(text, pattern)))


def replace(text: str, pattern: str, new: str) -> str:
    r"""The text with each match replaced. In the new text, `\1` to `\9` are the groups and `\0` is the match."""
    pieces, parts, position, length = _REFERENCE.split(new), [], 0, 0
    for match in _matches(text, pattern):
        parts.append(text[position : match.start()])
        for place, piece in enumerate(pieces):
            parts.append(_group(match, int(piece)) or "" if place % 2 and piece != "\\" else piece)
            _check_length(length := length + len(parts[-1]))
        position = match.end()
    return "".join(parts) + text[position:]
