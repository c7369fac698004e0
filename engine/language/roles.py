"""What each token of a statement is: a predicate, a constant, a column. It reads unfinished statements too."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.language.tokens import STEPS, Token, scan, statements

AGGREGATES = ("#count", "#sum", "#sum+", "#min", "#max", "#avg")
_OPTIMISE = ("#minimize", "#minimise", "#maximize", "#maximise")
_VALUES = ("#inf", "#sup", "#infimum", "#supremum", "#true", "#false")
_INSIDE_STEPS = {"ensure": ("else",), "#sentence": ("else",), "ask": ("from", "in", "quoting", "by", "sample")}
_OF_TERMS = ("#show", "#edge", "#const", "#include", "#program", "#theory", "ask", *_OPTIMISE)
_WEIGHTED = (":~", "#heuristic", *_OPTIMISE)
_OPERANDS = ("name", "variable", "number", "string", "close", "external")


def read_tokens(text: str) -> Iterator[Token]:
    """All tokens of a file."""
    position = 0
    for _, end in [*statements(text), (len(text), len(text))]:
        for token in read_statement(text[position:end]):
            token.start += position
            yield token
        position = end


def read_statement(text: str) -> list[Token]:
    tokens = list(scan(text))
    code = [token for token in tokens if token.kind != "comment"]
    if code and code[0].text in _WEIGHTED:
        tokens = list(_with_priorities(tokens))
        code = [token for token in tokens if token.kind != "comment"]
    for clause in clauses(code):
        if clause[0].text in ("#relation", "#columns"):
            _read_relation(clause)
        else:
            _read_names(clause, _read_marks(clause))
    return tokens


def clauses(code: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """A statement, or of a concept each heading, step and closing brace."""
    if not code or code[0].text != "#concept":
        yield from [code] if code else []
        return
    start = 0
    for index, token in enumerate(code):
        first = code[start]
        if index == start and token.text in STEPS:
            token.kind = "keyword"
        if token.text == {"#concept": "{", "}": "}"}.get(first.text, ".") or index == len(code) - 1:
            yield code[start : index + 1]
            start = index + 1


def _is_operand(token: Token) -> bool:
    return (token.kind in _OPERANDS and token.text != "not") or token.text in _VALUES


def _with_priorities(tokens: Sequence[Token]) -> Iterator[Token]:
    """After a weight, `@level` is no call."""
    weight = False
    for token in tokens:
        if weight and token.kind == "external" and token.text[0] == "@":
            yield from (Token("operator", "@", token.start), Token("name", token.text[1:], token.start + 1))
        else:
            yield token
        weight = weight if token.kind == "comment" else _is_operand(token)


def _read_relation(clause: Sequence[Token]) -> None:
    depth, closed, columns = 0, False, 0
    for index, (before, token) in enumerate(itertools.pairwise(clause), 1):
        depth += (token.kind == "open") - (token.kind == "close")
        closed |= token.kind == "close" and not depth
        if token.text == "?":
            token.kind = "suffix"
        elif token.kind != "name":
            continue
        elif not depth:
            token.kind, token.defines = ("predicate", True) if index == 1 else ("keyword", False)
        elif before.text == ":" or depth > 1:
            token.kind = "type" if before.text == ":" else "constant"
        else:
            token.kind, token.owner, token.defines = "column", clause[1], not closed
            columns += not closed
    for name in clause[1:2]:
        name.arities = (columns,)


def _read_marks(clause: Sequence[Token]) -> dict[int, int]:
    """Settle keywords, signs and bars. Returns where each bracket closes."""
    closing: dict[int, int] = {}
    opened: list[int] = []
    follows_operand = False
    for index, token in enumerate(clause):
        in_bars = bool(opened) and clause[opened[-1]].text == "|"
        if token.text == "not" or (follows_operand and token.text in _INSIDE_STEPS.get(clause[0].text, ())):
            token.kind = "keyword"
        elif token.text == "|":
            token.kind = "open" if not follows_operand else "close" if in_bars else "punctuation"
            if index and clause[index - 1].text == ":" and not opened and clause[0].kind != "directive":
                token.kind = "open" if _bar_is_closed(clause, index) else "punctuation"
        elif token.text in ("-", "~") and not (follows_operand and clause[index - 1].text != "}"):
            token.kind = "prefix"
        elif token.text == "&" and not follows_operand:
            for part in clause[index : index + 2]:
                part.kind = "theory"
        if token.kind == "open":
            opened.append(index)
        elif token.kind == "close" and opened:
            closing[opened.pop()] = index
        follows_operand = _is_operand(token)
    return closing


def _bar_is_closed(clause: Sequence[Token], index: int) -> bool:
    """`a : |X| > 1` has an absolute value, and `a : | b` an empty condition."""
    later = itertools.islice(clause, index + 1, index + 100)
    return any(one.text == "|" and other.kind == "operator" for one, other in itertools.pairwise(later))


@dataclass(slots=True)
class _Level:
    """The inside of a pair of brackets, or of none."""

    opener: str
    literals: bool
    """Whether an item starts with a literal. If not, literals come after its colon."""
    owner: Token | None = None
    colons: int = 0


def _read_names(clause: Sequence[Token], closing: dict[int, int]) -> None:
    lead = clause[0].text if clause[0].kind in ("directive", "keyword") or clause[0].text == ":~" else ""
    lead = "" if lead in (*AGGREGATES, *_VALUES, "not") else lead
    if _read_signature(clause, lead):
        return
    levels = [_Level("", lead not in _OF_TERMS)]
    in_head, at_literal, in_theory = lead in ("", "#concept", "#external"), levels[0].literals, False
    for index in range(bool(lead), len(clause)):
        token, level, before = clause[index], levels[-1], clause[index - 1]
        starts, at_literal, token.owner = at_literal, False, level.owner
        if token.kind == "name":
            has_arguments = _text(clause, index + 1) == "("
            last = closing.get(index + 1, len(clause)) if has_arguments else index
            if level.opener == "(" and _text(clause, index + 1) == ":":
                token.kind = "column"
                if level.owner:
                    level.owner.arities = ()
            elif lead == "ask" and before.text == ":" and not level.opener:
                token.kind = "type"
            elif lead == "ask" and index == 1 and token.text == "each" and not has_arguments:
                token.kind = "keyword"
            elif lead == "ask" and before.text in ("ask", "each") and index <= 2 and has_arguments:
                token.kind, token.arities = "predicate", _arities(clause, index + 1, closing)
            elif starts and not _goes_on(clause, last + 1, lead):
                token.kind = "predicate"
                token.arities = _arities(clause, index + 1, closing) if has_arguments else (0,)
                in_condition = levels[0].colons or level.colons > (not level.literals)
                token.defines = in_head and not in_condition and before.text != "not"
            else:
                token.kind = "function" if has_arguments else "constant"
                token.defines = lead == "#const" and index == 1
        elif token.text == "not" or token.kind == "prefix":
            at_literal = starts
        elif token.kind == "theory":
            in_theory = True
        elif token.kind == "open":
            if token.text == "{":
                at_literal = not (index and before.kind == "directive" and before.text not in _VALUES) and not in_theory
            elif token.text == "(":
                at_literal = starts and not _goes_on(clause, closing.get(index, len(clause)) + 1, lead)
            named = token.text == "(" and before.kind in ("predicate", "function") and index > 0
            levels.append(_Level(token.text, at_literal, before if named else None))
        elif token.kind == "close" and len(levels) > 1:
            levels.pop()
        elif token.text == ":-":
            levels, in_head, at_literal, in_theory = [_Level("", True)], False, True, False
        elif token.text == "else" and token.kind == "keyword":
            levels = [_Level("", False)]
        elif token.text == ":" and level.opener in ("", "{") and lead != "ask":
            level.colons += 1
            level.literals |= not level.opener
            at_literal, in_head = True, in_head and not (lead == "#external" and not level.opener)
        elif token.kind == "punctuation" and token.text in (",", ";", "|"):
            level.colons *= token.text == ","
            at_literal = level.literals or bool(level.colons)
            in_theory &= len(levels) > 1


def _text(clause: Sequence[Token], index: int) -> str:
    return clause[index].text if index < len(clause) else ""


def _goes_on(clause: Sequence[Token], index: int, lead: str) -> bool:
    """Whether what ends before this token is a term of a comparison or the bound of an aggregate."""
    if index >= len(clause):
        return False
    token = clause[index]
    return token.kind == "operator" or token.text in AGGREGATES or (token.text == "{" and lead != "#concept")


def _arities(clause: Sequence[Token], opener: int, closing: dict[int, int]) -> tuple[int, ...]:
    counts, index = [0], opener + 1
    while index < closing.get(opener, len(clause)):
        if clause[index].text == ";":
            counts.append(0)
        else:
            counts[-1] = max(counts[-1], 1) + (clause[index].text == ",")
        index = closing.get(index, index) + 1
    return tuple(dict.fromkeys(counts))


def _read_signature(clause: Sequence[Token], lead: str) -> bool:
    if lead not in ("#show", "#defined", "#project"):
        return False
    match [token for token in clause[1:] if token.text not in ("-", ".")]:
        case [Token("name") as name, Token(text="/") as slash, Token("number", arity)] if arity[:9].isdigit():
            name.kind, name.arities, slash.kind = "predicate", (int(arity[:9]),), "suffix"
            return True
    return False
