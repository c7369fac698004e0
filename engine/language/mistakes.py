"""Name the common mistakes behind a syntax error."""

from __future__ import annotations

import re

from lark import UnexpectedInput, UnexpectedToken

from engine.errors import InputError, Location, Source, did_you_mean
from engine.language.tokens import STEPS

NO_FINAL_DOT = "this statement has no final `.`"
DIRECTIVES = [
    *("#concept", "#relation", "#const", "#show", "#include", "#external", "#program", "#minimize", "#maximize"),
    *("#heuristic", "#edge", "#project", "#defined", "#theory", "#count", "#sum", "#min", "#max", "#true", "#false"),
    *("#inf", "#sup", "#avg", "#columns", "#sentence"),
]
_READABLE = {
    "DOT": "`.`",
    "COMMA": "`,`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "RBRACE": "`}`",
    "LPAR": "`(`",
    "COLON": "`:`",
    "LSQB": "`[`",
    "LBRACE": "`{`",
    "_FROM": "`from`",
    "NAME": "a lower-case name",
    "VARIABLE": "a variable",
    "NUMBER": "a number",
}

# Each pattern is tried where the error is; the first that covers it names the mistake.
_KNOWN = [
    (
        r"#script\b",
        "`#script` is refused: a rule file runs no code unless you allow it",
        "if you trust it, run it once with `tenet solve --allow-scripts`; or register the function with"
        " `@graph.external`, and call it as an external atom: `&name[In](Out)`",
    ),
    ("[\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb]", "`{0}` is a curly quote", 'use straight double quotes: "..."'),
    ("[\u2212\u2013\u2014]", "`{0}` is not a minus sign", "type `-`"),
    (r"\w*[^\W\x00-\x7f]\w*", "a name has only ASCII letters, digits and `_`", 'put it in double quotes: "{0}"'),
    (r'"[^"\n]*$', "this string is never closed", r'end it with `"` on the same line; write `\n` for a line break'),
    (r"\d{4}-\d\d-\d\d", "a date is written as a string", 'write "{0}"'),
    (r"\b[A-Za-z]\w*-0\d+", "`{0}` is read as a subtraction", 'if it is a name, put it in double quotes: "{0}"'),
    (r"(?<![\w.])0\d+", "a number cannot start with 0", 'drop the zero, or make it text: "{0}"'),
    (r"\b\d[\d.]*[eE][-+]?\d+", "a number cannot have an exponent", "write its digits out, or use `10**N`"),
    (r"\$\d[\d.]*", "a number cannot have a currency sign", "write the number alone"),
    (r"(?<![\w.)])\.\d+", "a decimal needs a digit before its point", "write 0{0}"),
    (r"\b[A-Z]\w*\(", "a predicate's name starts with a lower-case letter", "a capital starts a variable"),
    (r"'[^'\n]*'", "strings take double quotes", 'write "..."'),
    (r"//|/\*|#(?=\s)", "`{0}` does not start a comment", "use `%`, or `%* ... *%`"),
    (r"\\\+|!(?!=)", "`{0}` is not negation", "write `not`"),
    (r"=<", "`=<` is not a comparison", "write `<=`"),
    (r"\\=|=\\=", "`{0}` is not a comparison", "write `!=`"),
    (r"=>|->|:=", "`{0}` is not an operator", "a rule is `head :- body.`; the comparisons are = != < <= > >="),
    (r"&&|\band\b", "`{0}` is not an operator", "separate the literals with a comma"),
    (r"\|\||\bor\b", "`{0}` is not an operator", "write one rule for each alternative"),
    (r"\bis\b", "`is` is not an operator", "write `=`"),
]


def _end_of_code(text: str, position: int) -> int:
    """Where the last token before a position ends, skipping space and line comments."""
    while True:
        start = text.rfind("\n", 0, position) + 1
        code = re.match(r'(?:"(?:[^"\\]|\\.)*+"|[^%])*+', text[start:position])
        if (code and code[0].strip()) or start == 0:
            return start + len(code[0].rstrip() if code else "")
        position = start - 1


def syntax_error(source: Source, text: str, error: UnexpectedInput) -> InputError:
    """`text` is the source with its block comments blanked."""
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text) if at_end else error.pos_in_stream or 0
    expected = set(error.interactive_parser.accepts())  # type: ignore[no-untyped-call]
    line_end = len(text) if (found := text.find("\n", position)) < 0 else found
    window = max(text.rfind("\n", 0, position) + 1, position - 100)

    def fail(message: str, start: int, end: int, hint: str) -> InputError:
        return InputError(message, Location(source, start, end), hint)

    for pattern, message, hint in _KNOWN:
        start = position if pattern[0] == '"' else window
        for match in re.compile(pattern).finditer(text, start, min(line_end, position + 1000)):
            if match.start() <= position < match.end():
                return fail(message.format(match[0]), *match.span(), hint.replace("{0}", match[0]))

    previous = _end_of_code(text, position)
    if text[previous - 1 : previous].isdigit() and text.startswith("%", previous):
        return fail("`%` starts a comment, and is no percent sign", previous, previous + 1, "for 80%, write 0.8")
    if "DOT" in expected and (at_end or "\n" in text[previous:position]):
        return fail(NO_FINAL_DOT, previous, previous + 1, "add `.`, or `,` if it goes on")
    wanted = " or ".join([shown for name, shown in _READABLE.items() if name in expected][:4]) or "a new statement"
    if at_end:
        return fail("the text ends in the middle of a statement", previous, previous + 1, f"expected {wanted}")

    word = re.compile(r"#?\w+|:-|.", re.DOTALL).findall(text, position, position + 40)[0]
    span = (position, position + len(word))
    if word[0] == "#" and word not in DIRECTIVES:
        hint = did_you_mean(word, DIRECTIVES) or "comments start with `%`"
        return fail(f"unknown directive `{word}`", *span, hint)
    if "_REQUIRE" in expected:
        hint = did_you_mean(word, STEPS) or "start it with require, ensure, let or ask, or close the concept with `}`"
        return fail(f"`{word}` does not start a step of a concept", *span, hint)
    if not word.isprintable():
        return fail(f"unexpected character U+{ord(word[0]):04X}", *span, "it is invisible; delete it, or type a space")
    return fail(f"unexpected `{word}`", *span, f"expected {wanted}")
