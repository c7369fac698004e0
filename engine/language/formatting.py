"""Lay out a rule file. Only white space changes, and lines break where the author broke them."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.errors import InputError, Source
from engine.language import syntax as s
from engine.language.facts import is_fact
from engine.language.parser import parse
from engine.language.recovery import syntax_errors
from engine.language.roles import clauses, read_statement
from engine.language.tokens import STEPS, Token, blanked, scan, statements

_INDENT = 4
_STEP_WIDTH = len("require ")
_CALLED = ("predicate", "function", "external", "type")
_TIGHT = ("..", "@")


@dataclass(slots=True, eq=False)
class _Piece:
    """A token, or text that must stay as it is, with the white space before it."""

    text: str
    breaks: int
    column: int
    """Where it stood. Each round of layout moves it."""
    wide: int
    """The spaces before it, while they may line it up with a neighbouring line."""
    gap: int = 1
    indent: int = 0
    """If it starts a line: how far right of the line of `inside`, or of the margin."""
    inside: _Piece | None = None
    continues: _Piece | None = None
    """The first piece of its statement or step, unless it is that."""
    line: list[_Piece] = field(default_factory=list)


def format_source(source: Source) -> str:
    """Raises the syntax errors of a text that has any. A byte order mark and the kind of line end stay."""
    mark = "\ufeff" * source.text.startswith("\ufeff")
    first_end = re.search(r"\r\n?|\n", source.text)
    source = Source(source.name, re.sub(r"\r\n?", "\n", source.text.removeprefix(mark)))
    try:
        meaning = _meaning(source)
    except InputError as error:
        first, *others = syntax_errors(_without_scripts(source))[0] or error.diagnostics
        raise InputError(first.message, first.location, first.hint, also=others) from None
    text = _lay_out(_pieces(source.text))
    if text != source.text and not _means(Source(source.name, text), meaning):
        raise InputError(f"{source.name} cannot be formatted without changing its meaning, and is left as it is")
    return mark + text.replace("\n", first_end[0] if first_end else "\n")


def _without_scripts(source: Source) -> Source:
    text = source.text
    tokens = scan(text) if "#script" in text else ()
    spans = [(each.start, each.end) for each in tokens if each.kind == "script" and each.text.endswith(".")]
    return Source(source.name, blanked(text, spans))


def _meaning(source: Source) -> list[object]:
    """The statements. Facts go by their tokens, since spacing decides whether the parser takes them as a run."""
    parts: list[object] = []
    for statement in parse(_without_scripts(source)):
        if isinstance(statement, s.Node) and is_fact(statement):
            parts += [token.text for token in scan(statement.at.text) if token.kind != "comment"]
        else:
            parts.append(statement)
    return parts


def _means(source: Source, meaning: list[object]) -> bool:
    try:
        return _meaning(source) == meaning
    except InputError:
        return False


def _gap(left: Token, right: Token, lead: str) -> int:
    """The spaces between two tokens of a clause."""
    if right.text in (",", ";", ".") or right.kind == "suffix" or left.kind == "prefix":
        return 0
    if right.kind == "close":
        return right.text == "}" and left.text != "{"
    if left.kind == "open":
        return left.text == "{"
    if right.text in _TIGHT or left.text in _TIGHT or (left.kind, left.text) == ("suffix", "/"):
        return 0
    if right.text == "(":
        return not (left.kind in _CALLED or left.text == "]" or (lead, left.text) == ("#relation", "key"))
    if right.text == ":":
        return not (left.kind == "column" or lead == "ask")
    if lead == "#include":
        return not (left.text == "<" or right.text == ">")
    return not (right.text == "[" and left.kind == "external")


def _fused(text: str, tokens: list[Token]) -> list[Token]:
    """With one token for what counts as it is written: a theory's text, and the condition that is its own reason."""
    code = [token for token in tokens if token.kind != "comment"]
    if code and (code[0].text == "#theory" or any(token.kind == "theory" for token in code)):
        spans = [(code[0].start, code[-1].end)]
    else:
        spans = [
            (clause[1].start, clause[-2].end)
            for clause in clauses(code)
            if (clause[0].kind, clause[0].text) == ("keyword", "ensure")
            and not any((token.kind, token.text) == ("keyword", "else") for token in clause)
        ]
    if not spans:
        return tokens
    kept = [token for token in tokens if not any(start <= token.start < end for start, end in spans)]
    return sorted([*kept, *(Token("stray", text[start:end], start) for start, end in spans)], key=lambda t: t.start)


def _pieces(text: str) -> list[_Piece]:
    pieces: list[_Piece] = []
    position = end_of_last = line_start = 0
    for _, end in [*statements(text), (len(text), len(text))]:
        tokens, made = _fused(text[position:end], read_statement(text[position:end])), {}
        for token in tokens:
            start = position + token.start
            space = text[end_of_last:start]
            line_start = end_of_last + space.rindex("\n") + 1 if "\n" in space else line_start
            is_remark = token.kind == "comment" and not token.text.startswith(("%*", "%@"))
            words = token.text.rstrip(" \t") if is_remark else token.text
            wide = len(space) * (len(space) > 1 and not space.strip(" "))
            made[token.start] = _Piece(words, min(space.count("\n"), 2), start - line_start, wide)
            end_of_last = position + token.end
            line_start = start + token.text.rindex("\n") + 1 if "\n" in token.text else line_start
        _arrange(tokens, made)
        pieces += made.values()
        position = end
    return pieces


def _arrange(tokens: Sequence[Token], pieces: dict[int, _Piece]) -> None:
    """Give the pieces of one statement their gaps and their indents."""
    code, depth = [token for token in tokens if token.kind != "comment"], 0
    for clause in clauses(code):
        lead, first = clause[0].text, pieces[clause[0].start]
        depth -= lead == "}"
        first.indent = depth * _INDENT
        opened: list[_Piece] = [first] if clause[0].kind == "open" else []
        for left, token in itertools.pairwise(clause):
            piece = pieces[token.start]
            piece.gap, piece.continues = int(_gap(left, token, lead)), first
            piece.inside, piece.indent = (opened[-1], _INDENT) if opened else (None, first.indent + _INDENT)
            if token.kind == "close" and opened:
                opened.pop()
                piece.indent = 0
            elif token.kind == "open":
                opened.append(piece)
            if left is clause[0] and left.kind == "keyword" and lead in STEPS and len(lead) + piece.wide == _STEP_WIDTH:
                piece.gap = piece.wide
        if lead == "#concept":
            pieces[clause[-1].start].indent = first.indent
            depth += 1
    if code:
        first = pieces[code[0].start]
        first.gap = 2 if first.wide else 1
    following = None
    for token in reversed(tokens):
        piece = pieces[token.start]
        if token.kind != "comment":
            following = token
            continue
        piece.gap = 1 if token.text.startswith("%*") else 2
        if following:
            model = pieces[following.start]
            piece.inside, piece.continues = model.inside, model.continues
            piece.indent = model.indent + _INDENT * (following.kind == "close")


def _lines(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    line: list[_Piece] = []
    for piece in pieces:
        if piece.breaks and line:
            yield line
            line = []
        if line and line[-1].text.startswith("%*"):
            piece.gap = max(piece.gap, 1)
        line.append(piece)
        piece.line = line
    yield from [line] if line else []


def _lay_out(pieces: Sequence[_Piece]) -> str:
    lines = list(_lines(pieces))
    # Closing one gap can undo the alignment that kept another open. Gaps only shrink, so this ends.
    while _close_gaps(lines) | _place(lines):
        pass
    return "".join(
        "\n" * (number > 0 and line[0].breaks > 1)
        + " " * line[0].column
        + line[0].text
        + "".join(" " * _width(piece) + piece.text for piece in line[1:])
        + "\n"
        for number, line in enumerate(lines)
    )


def _width(piece: _Piece) -> int:
    return piece.gap and max(piece.gap, piece.wide)


def _edges(line: Sequence[_Piece]) -> set[int]:
    """The columns at which something can line up with this line; a number may do so by its end."""
    spaced = [piece for piece in line if piece.gap or piece is line[0]]
    return {piece.column for piece in spaced} | {-piece.column - len(piece.text) for piece in line}


def _close_gaps(lines: Sequence[list[_Piece]]) -> bool:
    closed = False
    for number, line in enumerate(lines):
        if wide := [piece for piece in line[1:] if piece.wide > piece.gap > 0]:
            above = lines[number - 1] if number and line[0].breaks == 1 else []
            below = lines[number + 1] if number + 1 < len(lines) and lines[number + 1][0].breaks == 1 else []
            edges = _edges(above) | _edges(below)
            for piece in wide:
                by_end = piece.text[0].isdigit() and -piece.column - len(piece.text) in edges
                if piece.column not in edges and not by_end:
                    piece.wide, closed = 0, True
    return closed


def _place(lines: Sequence[list[_Piece]]) -> bool:
    """Give each piece its column. A line that began under a piece of its statement, or under a comment, follows it."""
    moved = False
    under: dict[_Piece | None, dict[int, _Piece]] = defaultdict(dict)
    for line in lines:
        first = line[0]
        column = first.indent + (first.inside.line[0].column if first.inside else 0)
        remark = under.pop(None, {}).get(first.column) if first.text[0] == "%" and first.breaks == 1 else None
        anchor = remark or (under[first.continues].get(first.column) if first.continues else None)
        if first.text.startswith("%@"):  # At the margin it is a recording, and anywhere else a comment.
            column = first.column
        elif anchor and first.column != column and anchor.column > column:
            column = anchor.column
        for piece in line:
            column += _width(piece) if piece is not first else 0
            if piece.text[0] == "%":
                under[None] = {piece.column: piece} if piece is not first or remark else {}
            elif piece.continues and piece.text not in (",", ";", ".", ")", "("):
                under[piece.continues][piece.column] = piece
            moved |= piece.column != column
            piece.column = column
            column = len(piece.text.rpartition("\n")[2]) + column * ("\n" not in piece.text)
    return moved
