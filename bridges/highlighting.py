"""A Pygments lexer for rule files. Pygments finds it by its entry point."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pygments import token as style
from pygments.lexer import Lexer
from pygments.lexers.python import PythonLexer
from pygments.lexers.special import TextLexer

from engine.language.roles import read_tokens

_STYLES = {
    "comment": style.Comment,
    "string": style.String.Double,
    "number": style.Number,
    "variable": style.Name.Variable,
    "directive": style.Keyword,
    "keyword": style.Keyword,
    "external": style.Name.Builtin,
    "theory": style.Name.Decorator,
    "predicate": style.Name.Function,
    "function": style.Name.Constant,
    "constant": style.Name.Constant,
    "name": style.Name,
    "column": style.Name.Attribute,
    "type": style.Keyword.Type,
    "operator": style.Operator,
    "prefix": style.Operator,
    "suffix": style.Operator,
    "stray": style.Error,
}
_SCRIPT = re.compile(r"(#script\s*\(\s*(\w+)\s*\))(.*?)(#end\s*\.)?", re.DOTALL)


class TenetLexer(Lexer):
    name = "Tenet"
    aliases = ["tenet", "lp"]  # noqa: RUF012
    filenames = ["*.lp"]  # noqa: RUF012
    mimetypes = ["text/x-tenet"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        position = 0
        for token in read_tokens(text):
            if token.start > position:
                yield position, style.Whitespace, text[position : token.start]
            if token.kind == "script" and (script := _SCRIPT.fullmatch(token.text)):
                yield token.start, style.Keyword, script[1]
                inside = PythonLexer() if script[2] == "python" else TextLexer()
                for start, kind, part in inside.get_tokens_unprocessed(script[3]):
                    yield token.start + script.start(3) + start, kind, part
                if script[4]:
                    yield token.start + script.start(4), style.Keyword, script[4]
            else:
                yield token.start, _STYLES.get(token.kind, style.Punctuation), token.text
            position = token.end
        if position < len(text):
            yield position, style.Whitespace, text[position:]
