"""Offsets and plain results, in the protocol's terms."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from bridges.lsp.completion import Item
from bridges.lsp.describing import Entry
from bridges.lsp.document import Document, Edit
from engine.errors import Diagnostic

_TOKEN_TYPES = {
    "predicate": "function",
    "variable": "variable",
    "constant": "enumMember",
    "function": "struct",
    "column": "property",
    "type": "type",
    "external": "macro",
    "theory": "macro",
    "directive": "keyword",
    "keyword": "keyword",
    "string": "string",
    "number": "number",
    "comment": "comment",
}
LEGEND = lsp.SemanticTokensLegend(list(dict.fromkeys(_TOKEN_TYPES.values())), ["definition"])
_TOKEN_NUMBERS = {kind: LEGEND.token_types.index(name) for kind, name in _TOKEN_TYPES.items()}

_ENTRY_KINDS = {
    "relation": lsp.SymbolKind.Struct,
    "column": lsp.SymbolKind.Field,
    "constant": lsp.SymbolKind.Constant,
    "concept": lsp.SymbolKind.Class,
    "predicate": lsp.SymbolKind.Function,
    "constraint": lsp.SymbolKind.Boolean,
}
_ITEM_KINDS = {
    "column": lsp.CompletionItemKind.Field,
    "predicate": lsp.CompletionItemKind.Function,
    "variable": lsp.CompletionItemKind.Variable,
    "constant": lsp.CompletionItemKind.Constant,
    "external": lsp.CompletionItemKind.Method,
    "type": lsp.CompletionItemKind.TypeParameter,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class Wire:
    """For one document. Only `\\n` and `\\r` end a line, where pygls also breaks at a form feed or U+2028."""

    def __init__(self, document: Document, encoding: str) -> None:
        self._document = document
        self._codec = encoding + "-le" * (encoding != "utf-8")
        self._unit = _UNIT_BYTES[encoding]
        self._text = "\ufeff" + document.text[1:] if document.written.startswith("\ufeff") else document.text
        self._is_plain = self._text.isascii()

    def _width(self, start: int, end: int) -> int:
        if self._is_plain:
            return end - start
        return len(self._text[start:end].encode(self._codec, "surrogatepass")) // self._unit

    def offset(self, position: lsp.Position) -> int:
        starts, text = self._document.line_starts, self._text
        if position.line >= len(starts):
            return len(text)
        start = starts[position.line]
        end = starts[position.line + 1] - 1 if position.line + 1 < len(starts) else len(text)
        return start + bisect.bisect_left(range(start, end), position.character, key=lambda at: self._width(start, at))

    def position(self, offset: int) -> lsp.Position:
        starts, offset = self._document.line_starts, min(offset, len(self._text))
        line = bisect.bisect_right(starts, offset) - 1
        return lsp.Position(line, self._width(starts[line], offset))

    def range(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(end))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        text = re.sub(r"(?<!\r)\n", "\r\n", edit.text) if "\r\n" in self._document.written else edit.text
        return lsp.TextEdit(self.range(edit.start, edit.end), text)

    def diagnostic(self, found: Diagnostic) -> lsp.Diagnostic:
        assert found.location
        _, start, end = found.location
        if start and self._text[start:end] in ("", "\n"):  # What is missing cannot be underlined.
            start, end = start - 1, start
        severity = lsp.DiagnosticSeverity.Error if found.severity == "error" else lsp.DiagnosticSeverity.Warning
        message = found.message + (f"\nhint: {found.hint}" if found.hint else "")
        return lsp.Diagnostic(self.range(start, end), message, severity, source="tenet")

    def symbol(self, entry: Entry) -> lsp.DocumentSymbol:
        ranges, children = (self.range(*entry.span), self.range(*entry.name_span)), map(self.symbol, entry.children)
        return lsp.DocumentSymbol(entry.name, _ENTRY_KINDS[entry.kind], *ranges, children=list(children))

    def item(self, item: Item, replaced: lsp.Range, snippets: bool) -> lsp.CompletionItem:
        as_snippet = snippets and bool(item.snippet)
        return lsp.CompletionItem(
            item.label,
            kind=_ITEM_KINDS[item.kind],
            detail=item.detail or None,
            sort_text=f"{int(item.kind != 'column')}{item.label}",
            insert_text_format=lsp.InsertTextFormat.Snippet if as_snippet else None,
            text_edit=lsp.TextEdit(replaced, item.snippet if as_snippet else item.label),
        )

    def _coloured(self, first: int, last: int) -> Iterator[tuple[int, int, int, bool]]:
        """A token of several lines comes as one for each."""
        document = self._document
        for index in range(document.index_at(first), document.index_at(last) + bool(document.statements)):
            offset = document.offsets[index]
            for token in document.statements[index].tokens:
                if (number := _TOKEN_NUMBERS.get(token.kind)) is not None:
                    start = offset + token.start
                    for line in token.text.split("\n"):
                        if line:
                            yield start, start + len(line), number, token.defines
                        start += len(line) + 1

    def semantic_tokens(self, first: int, last: int) -> lsp.SemanticTokens:
        data: list[int] = []
        starts, line, previous = self._document.line_starts, 0, 0
        for start, end, number, defines in self._coloured(first, last):
            down = bisect.bisect_right(starts, start, line) - 1 - line
            line += down
            data += down, self._width(starts[line] if down else previous, start), self._width(start, end)
            data += number, int(defines)
            previous = start
        return lsp.SemanticTokens(data)
