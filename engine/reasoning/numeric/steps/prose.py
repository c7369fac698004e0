"""Find the equations in prose.

Prose is ambiguous: in "day 2 - 3 * 4 = 12" the dash is no minus, and "25%" may stand for 25 or 0.25. Of several
readings this takes one under which the equation is true, so that a misreading is not blamed on the author. Whether
the reading that it settles on is right is for the rules to say.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from engine.reasoning.numeric.quantities.groups import join_groups
from engine.reasoning.numeric.steps.syntax import Expression, Operand, Operation, number, parse_arithmetic

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"

_OPERAND_NEXT = r"(?=\s*[$€£(]*\s*\.?\d)"
# A number with a few words on either side of it, as in "the cost of 12 dollars".
_PHRASE = rf" (?:[A-Za-z']+ ){{0,7}}\(?((?:{NUMBER})(?:/\d+|%)?)(?: [A-Za-z]+){{0,4}}?\)?"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"((\1)/(\2))"),
        (r"\\(?:text\w*|math\w+|boxed)\s*\{([^{}]*)\}", r" \1 "),
        (r"\\times|\\cdot|[\u00d7\u00b7\u22c5\u2217]", " * "),
        (r"\\div|\u00f7", " / "),
        (r"\\approx|\u2248|\bequals\b|\bis equal to\b", " = "),
        (r"\{,\}", ","),
        (r"\\left|\\right|\\[()\[\],;!]|\\(?=[$%])|&", ""),
        (r"[\u2212\u2013\u2014]", "-"),
        (r"(?<=[\d)])\*\*(?=\d)", "^"),
        (r"\*\*|[$€£`]", ""),
        (r"^[ \t]*(?:[-*\u2022]|\d{1,2}[.)])[ \t]+(?![-+*/=])", ""),
        (r"(?<=\d)\s*(?:%|percent\b)", "%"),
        (r"//", "/"),
        (rf"\b[Mm]ultiply(?:ing)?{_PHRASE} by{_PHRASE}", r"; (\1) * (\2) "),
        (rf"\b[Dd]ivid(?:e|ing){_PHRASE} by{_PHRASE}", r"; (\1) / (\2) "),
        (rf"\b[Ss]ubtract(?:ing)?{_PHRASE} from{_PHRASE}", r"; (\2) - (\1) "),
        (rf"\b[Aa]dd(?:ing)?{_PHRASE} (?:and|to){_PHRASE}", r"; (\1) + (\2) "),
        (r"(?<![\d./])(\d{1,9}) (\d)/(\d{1,2})\b(?![./]\d)", r"(\1+\2/\3)"),
        (r"(?<=\s/\s)(\d{1,9}/\d{1,9})\b(?![./,]\d)", r"(\1)"),
        (r"(%|\d/\d{1,3}\)?) of (?:the )?" + _OPERAND_NEXT, r"\1 * "),
        (r"(?:\b(?:times|multiplied by)|(?<![A-Za-z])(?<![-+*/=(] )(?<![-+*/=(])[xX])" + _OPERAND_NEXT, " * "),
        (r"\bdivided by" + _OPERAND_NEXT, " / "),
        (r"\bplus" + _OPERAND_NEXT, " + "),
        (r"\bminus" + _OPERAND_NEXT, " - "),
        # A remark in brackets, the "per" of a unit, and the hyphen of a word.
        (r"\((?=[^()]{0,200}\))(?=[^()=+*]*[A-Za-z]{3})(?![^()]*\d[^()]*[-/]\s*\d)[^()=+*]*\)", " remark "),
        (r"/\s*(?=[A-Za-z])|(?<=\w)-(?=[A-Za-z]{2})", " per "),
    ]
]
_MARK = re.compile(rf"(=[\s$]*)?<<([^<>=]*)=([^<>=]*)>>(?=(\s*\$?-?(?:{NUMBER}))?)")
_TOKEN = re.compile(
    rf"(?P<number>(?:{NUMBER})%?)|(?P<sign>[-+*/^()=\[\]])|(?P<word>[^\W\d][\w'\u2019]*)|(?P<stop>[.,;:!?\n<>])"
)
_HEDGES = {"about", "approximately", "around", "roughly"}
_UNIT_LETTERS = set("gm")


@dataclass(frozen=True)
class Equation:
    """An expression, and the result that the text gives for it, to so many decimal `places`."""

    expression: Expression
    claimed: Fraction | None = None
    places: int = 0


@dataclass
class _Run:
    """Numbers joined by operators. It is `partial` if something that is no number is joined to it too."""

    tokens: list[str] = field(default_factory=list)
    partial: bool = False
    after_equals: bool = False
    directly: bool = False
    spaced: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.tokens)


def equations(text: str) -> Iterator[Equation]:
    chain: list[_Run] = []
    for run in _runs(plain(text)):
        if chain and not run.after_equals:
            yield from _chain(chain)
            chain = []
        chain.append(run)
    yield from _chain(chain)


def plain(text: str) -> str:
    """The text without markup, and with one spelling for each operator."""
    text = _MARK.sub(_unmark, join_groups(text, ","))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _unmark(mark: re.Match[str]) -> str:
    """A calculator mark replaces the expression before it. The number after it is what the author goes on with."""
    equals, expression, result, following = mark.groups()
    shown = "" if following else result
    if not isinstance(parse_arithmetic(expression.replace(",", "")), Operation):
        return f"{equals or ''}{shown}"
    return f"{'<' if equals else ''}; {expression} = {shown}"


def _runs(text: str) -> Iterator[_Run]:
    run, words = _Run(), 0
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match.group().replace("[", "(").replace("]", ")")
        last = run.tokens[-1] if run.tokens else ""
        complete = bool(last) and last not in "+-*/^("
        if kind == "word":
            joined = last != "" and text[match.start() - 1] in "0123456789)"
            unknown = len(token) == 1 and (token not in _UNIT_LETTERS if joined else token not in "aAI")
            run.partial |= (bool(last) and not complete and last != "(") or (unknown and (joined or not last))
            words += token not in _HEDGES
            continue
        if kind == "stop" or token == "=":
            if token != "<":
                yield _trimmed(run)
            run = _Run(after_equals=token == "=")
        elif complete and token == "(" and not words:
            run.tokens += ["*", "("] if text[match.start() - 1] != " " else []
            if run.tokens[-1] != "(":
                yield _trimmed(run)
                run = _Run(["("])
        elif complete and (kind == "number" or token == "("):
            yield _trimmed(run)
            run = _Run([token.replace(",", "")])
        else:
            if not last:
                run.directly = not words
                run.partial = token in "+*/^" or (token == "-" and words > 0) or (run.partial and words == 1)
            run.spaced |= token == "/" and text[match.start() - 1] == " "
            run.tokens.append(token.replace(",", ""))
        words = 0
    yield _trimmed(run)


def _trimmed(run: _Run) -> _Run:
    """Without the operators at its ends, and the brackets that belong to the sentence."""
    tokens = run.tokens[:200]
    while tokens:
        depth = tokens.count("(") - tokens.count(")")
        if tokens[0] in "+*/^)" or (tokens[0] == "(" and depth > 0) or (tokens[0] == "-" and not run.directly):
            del tokens[0]
        elif tokens[-1] in "+-*/^(" or (tokens[-1] == ")" and depth < 0):
            run.partial |= tokens.pop() not in "()"
        else:
            break
    run.tokens = tokens
    return run


def _chain(runs: list[_Run]) -> Iterator[Equation]:
    """The equations of `a = b = c`. Each side may equal the last, or only the first number of the next."""
    for index, run in enumerate(runs):
        expression = parse_arithmetic(run.text)
        following = runs[index + 1 :][:8]
        if not isinstance(expression, Operation) or (index and _is_fraction(run) and len(runs[0].tokens) > 2):
            continue
        claims = [claim for other in following for claim in _claims(other)]
        true = (
            Equation(reading, value, places)
            for reading in _readings(run)
            for value, places in claims
            if _roughly(reading, value, places)
        )
        if equation := next(true, None):
            yield equation
        elif run.partial:
            continue
        elif following and _is_result(following[0]):
            yield Equation(expression, *claims[0])
        elif following or index or len(run.tokens) > 3 or run.tokens[1] in "+*" or run.spaced:
            yield Equation(expression)


def _is_fraction(run: _Run) -> bool:
    return bool(re.fullmatch(r"(\( )*(\d+ \+ )?\d+( \))? / (\( )?\d+( \))*", run.text))


def _is_result(run: _Run) -> bool:
    return run.directly and not run.partial and isinstance(parse_arithmetic(run.text), Operand)


def _claims(run: _Run) -> Iterator[tuple[Fraction, int]]:
    if _is_fraction(run) and (value := _value(parse_arithmetic(run.text))) is not None:
        yield value, 9
    first = parse_arithmetic(run.text)
    if not isinstance(first, Operand):
        first = parse_arithmetic("".join(run.tokens[: 2 if run.tokens[:1] == ["-"] else 1]))
    if isinstance(first, Operand) and first.value is not None:
        places = len(first.text.rstrip("%").partition(".")[2])
        yield first.value, places + 2 * ("%" in first.text)
        if "%" in first.text:
            yield number(first.text.rstrip("%")), places


def _readings(run: _Run) -> Iterator[Expression]:
    shorter = (" ".join(run.tokens[at + 1 :]) for at, token in enumerate(run.tokens[:3]) if token == "-")
    for text in itertools.chain([run.text, run.text.replace("%", "")], shorter):
        if isinstance(reading := parse_arithmetic(text), Operation):
            yield reading


def _roughly(expression: Expression, claimed: Fraction, places: int) -> bool:
    value = _value(expression)
    return value is not None and abs(value - claimed) < Fraction(1, 10**places)


def _value(expression: Expression | None) -> Fraction | None:
    if not isinstance(expression, Operation):
        return expression.value if expression else None
    left, right = map(_value, expression.arguments)
    if left is None or right is None:
        return None
    match expression.name:
        case "add":
            return left + right
        case "subtract":
            return left - right
        case "multiply":
            return left * right
        case "divide":
            return left / right if right else None
    small = right.denominator == 1 and 0 <= right <= 60 and max(abs(left.numerator), left.denominator) < 10**20
    return left ** int(right) if small else None
