"""`tenet lsp` as a process, through pytest-lsp's client."""

import asyncio
import contextlib
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

from engine import Graph
from tests.cli.support import COMMAND, ENVIRONMENT

pytestmark = pytest.mark.asyncio

OPTIONS = lsp.FormattingOptions(4, True)


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.version = client, folder, 0

    def id(self, name):
        return lsp.TextDocumentIdentifier((self.folder / name).as_uri())

    def open(self, name, text):
        item = lsp.TextDocumentItem(self.id(name).uri, "tenet", self.version, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def change(self, name, text):
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.id(name).uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    async def until(self, condition):
        async with asyncio.timeout(120):
            while not condition():
                await asyncio.sleep(0.02)

    async def diagnostics(self, name, count):
        uri, known = self.id(name).uri, self.client.diagnostics
        await self.until(lambda: uri in known and len(known[uri]) == count)
        return known[uri]

    async def actions(self, name, where):
        params = lsp.CodeActionParams(self.id(name), where, lsp.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def hover(self, name, *position):
        hover = await self.client.text_document_hover_async(lsp.HoverParams(self.id(name), lsp.Position(*position)))
        return hover.contents.value

    async def lenses(self, name):
        lenses = await self.client.text_document_code_lens_async(lsp.CodeLensParams(self.id(name)))
        return [(await self.client.code_lens_resolve_async(lens)).command.title for lens in lenses]

    async def run(self, command):
        params = lsp.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)


@contextlib.asynccontextmanager
async def editing(folder, name):
    client = await ClientServerConfig([*COMMAND, "lsp"], server_env=ENVIRONMENT).start()
    try:
        await client.initialize_session(lsp.InitializeParams(client_capabilities(name), root_uri=folder.as_uri()))
        yield Editor(client, folder)
    finally:
        await client.shutdown_session()
        await client.stop()


def span(line, start, end):
    return lsp.Range(lsp.Position(line, start), lsp.Position(line, end))


@pytest.mark.parametrize(("name", "mark", "wide"), [("visual-studio-code", 1, 3), ("neovim@v0.11.0", 3, 7)])
async def test_an_editing_session(tmp_path, name, mark, wide):
    """`mark` is the byte order mark in the client's units, and `wide` an emoji with a line separator."""
    (tmp_path / "lib.lp").write_text("stale.")
    text = '\ufeff#include "lib.lp".\r\nsaid("😀\u2028", X) :- parnet(X).\r\n'
    typo = span(1, 15 + wide, 21 + wide)
    async with editing(tmp_path, name) as editor:
        client, main, lib = editor.client, editor.id("main.lp"), editor.id("lib.lp")
        editor.open("lib.lp", "% Who has a child.\nparent(ann).\n")
        editor.open("main.lp", text)
        (warning,) = await editor.diagnostics("main.lp", 1)
        assert (warning.range, warning.severity) == (span(1, 15 + wide, 24 + wide), lsp.DiagnosticSeverity.Warning)
        (fix,) = await editor.actions("main.lp", typo)
        assert list(fix.edit.changes[main.uri]) == [lsp.TextEdit(typo, "parent")]

        editor.change("main.lp", text + "a(.\r\nb).\r\n")
        assert [each.range.start.line for each in await editor.diagnostics("main.lp", 3)] == [1, 2, 3]
        assert await client.text_document_formatting_async(lsp.DocumentFormattingParams(main, OPTIONS)) is None
        editor.change("main.lp", text := text.replace("parnet", "parent"))
        await editor.diagnostics("main.lp", 0)

        assert await editor.hover("main.lp", 1, 16 + wide) == "```tenet\n% Who has a child.\nparent(ann).\n```"
        found = await client.text_document_definition_async(lsp.DefinitionParams(main, typo.start))
        assert list(found) == [lsp.Location(lib.uri, span(1, 0, 6))]
        found = await client.text_document_definition_async(lsp.DefinitionParams(main, lsp.Position(0, 14)))
        assert [each.uri for each in found] == [lib.uri]
        params = lsp.ReferenceParams(lsp.ReferenceContext(False), lib, lsp.Position(1, 0))
        assert list(await client.text_document_references_async(params)) == [lsp.Location(main.uri, typo)]
        edit = await client.text_document_rename_async(lsp.RenameParams(main, typo.end, "elder"))
        assert {uri: [each.range for each in edits] for uri, edits in edit.changes.items()} == {
            lib.uri: [span(1, 0, 6)],
            main.uri: [typo],
        }
        with pytest.raises(JsonRpcException, match="not a valid name"):
            await client.text_document_rename_async(lsp.RenameParams(main, typo.end, "Elder"))

        items = await client.text_document_completion_async(lsp.CompletionParams(main, typo.end))
        assert next(each.text_edit for each in items.items if each.label == "parent") == lsp.TextEdit(typo, "parent")
        outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(main))
        assert [each.name for each in outline] == ["said/2"]
        tokens = (await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(main))).data
        assert [tuple(tokens[at : at + 3]) for at in range(0, 25, 5)] == [
            *((0, mark, 8), (0, 9, 8), (1, 0, 4), (0, 5, 2 + wide), (0, 4 + wide, 1))
        ]

        editor.change("main.lp", text.replace(" :- ", ":-"))
        (edit,) = await client.text_document_formatting_async(lsp.DocumentFormattingParams(main, OPTIONS))
        assert edit == lsp.TextEdit(lsp.Range(lsp.Position(0, 0), lsp.Position(2, 0)), text)

        client.text_document_did_close(lsp.DidCloseTextDocumentParams(lib))
        assert "parent/1" in (await editor.diagnostics("main.lp", 1))[0].message
        assert client.messages == []


async def test_with_a_ledger(tmp_path):
    text = "adult(P) :- age(P, A), A >= 18.\nok :- adult(bo).\n"
    (tmp_path / "main.lp").write_text(text)
    (tmp_path / "tenet.toml").write_text('[lsp]\ndb = "people.db"\n')
    with Graph(tmp_path / "people.db") as graph:
        graph.load(tmp_path / "main.lp")
        graph.tell(["age(ann, 30)", "age(bo, 16)"])
        async with editing(tmp_path, "visual-studio-code") as editor:
            editor.open("main.lp", text)
            assert await editor.lenses("main.lp") == ["supports 1 belief", "supports 0 beliefs"]
            await editor.diagnostics("main.lp", 0)
            assert "% 2 beliefs at revision 2\nage(ann,30)\nage(bo,16)" in await editor.hover("main.lp", 0, 13)

            why = (await editor.actions("main.lp", span(0, 1, 1)))[0]
            assert why.title == "Why adult(ann)?" and "holds: 30 >= 18" in await editor.run(why)
            why_not, impact = await editor.actions("main.lp", span(1, 7, 7))
            assert why_not.title == "Why not adult(bo)?" and "16 >= 18" in await editor.run(why_not)

            editor.change("main.lp", text.replace("18", "16"))
            assert (await editor.lenses("main.lp"))[0] == "not in the ledger"
            shown = await editor.run(impact)
            assert shown.splitlines()[1:] == ["+ adult(bo)", "+ ok"]
            assert Path(to_fs_path(editor.client.shown_documents[-1].uri)).read_text() == shown + "\n"
            assert (graph.revision, graph.branches(), graph.holds("ok")) == (2, {"main": 2}, False)

            editor.change("main.lp", text)
            graph.tell("age(bo, 40)")
            assert await editor.lenses("main.lp") == ["supports 2 beliefs", "supports 1 belief"]


async def test_a_bad_setting_is_named_and_the_server_still_serves(tmp_path):
    (tmp_path / "tenet.toml").write_text('[lsp]\nfile = ["a.lp"]\n')
    async with editing(tmp_path, "visual-studio-code") as editor:
        editor.open("a.lp", "a(")
        await editor.diagnostics("a.lp", 1)
        assert "did you mean `files`?" in editor.client.messages[0].message
