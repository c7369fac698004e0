"""The edits that the hints of diagnostics spell out."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from bridges.lsp.document import Edit
from engine.errors import Diagnostic
from engine.language.mistakes import NO_FINAL_DOT
from engine.language.tokens import NAME, skip_trivia

_MEANT = re.compile(r"did you mean `-?([^`/]+)`\?")
_WORD = re.compile(rf'"[^"]*"|#?[\w\']+(?:\.{NAME})*')
# Hints that give what the whole span should read.
_WHOLE = re.compile(
    r"(?:write|type) `(not|[-=]|[<!]=)`$|for (?:its value|the fraction), write `(.+)`$"
    r'|(?:write|.*(?:in double quotes|make it text):) ("(?!\.\.\.")[^"\\]*")$|write (0\.\d+)$'
    r"|write this name without quotes: (\w+)$"
)
_DEFINED = re.compile(r"`(#defined \S+\.)`")


def fixes(diagnostic: Diagnostic) -> Iterator[tuple[str, Edit]]:
    """Each with its title."""
    if not (at := diagnostic.location):
        return
    hint, text = diagnostic.hint or "", at.source.text
    if diagnostic.message == NO_FINAL_DOT:
        yield "Add `.`", Edit(at.start, at.start, ".")
    elif meant := _MEANT.match(hint):
        blamed = [word for word in _WORD.finditer(at.text) if word[0] in diagnostic.message and word[0] != meant[1]]
        if blamed:
            word = max(blamed, key=lambda word: difflib.SequenceMatcher(None, word[0].lower(), meant[1]).ratio())
            yield f"Change to `{meant[1]}`", Edit(at.start + word.start(), at.start + word.end(), meant[1])
    elif (whole := _WHOLE.match(hint)) and "compared with" not in diagnostic.message:
        new = whole[whole.lastindex or 0]
        yield (
            f"Change to `{new}`",
            Edit(at.start, at.end, new + " " * (new == "not" and text[at.end : at.end + 1] != " ")),
        )
    elif defined := _DEFINED.search(hint):
        first = skip_trivia(text, 0)
        # Above the comment of the first statement, unless a blank line makes that the file's heading.
        start = heading + 2 if (heading := text.find("\n\n", 0, first)) >= 0 and "%*" not in text[:first] else first
        yield f"Add `{defined[1]}`", Edit(start, start, defined[1] + "\n")
