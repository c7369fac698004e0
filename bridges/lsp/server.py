"""The protocol's requests and notifications, each answered by one of the plain functions."""

import asyncio
import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from bridges.lsp import completion, describing, symbols
from bridges.lsp.beliefs import Beliefs, has_support
from bridges.lsp.document import Document, Edit, Place
from bridges.lsp.fixes import fixes
from bridges.lsp.session import Session
from bridges.lsp.settings import Settings
from bridges.lsp.wire import LEGEND
from engine.errors import EngineError, InputError, Source
from engine.language.formatting import format_source

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])

_MAX_ITEMS = 200
"""Of a completion. Past it, the editor is told to ask again as the word grows."""
_PATIENCE_SECONDS = 2
"""How long a hover or a list of actions waits for the ledger, before it goes without."""

_FEATURES: list[tuple[str, object, Callable[..., Any]]] = []


def serve(settings: Settings) -> None:
    """On standard input and output, until the editor says `exit` or goes away."""
    try:
        version = metadata.version("tenet-engine")
    except metadata.PackageNotFoundError:
        version = "unknown"
    session = Session(settings, version)
    for method, options, handler in _FEATURES:
        session.feature(method, options)(handler)
    for name, command in {"tenet.why": why, "tenet.whyNot": why_not, "tenet.impact": impact}.items():
        session.command(name)(command)
    try:
        session.start_io()
    finally:
        session.end()
        if _answers.cache_info().currsize:
            _answers().cleanup()


def _on(method: str, options: object = None) -> Callable[[Handler], Handler]:
    def note(handler: Handler) -> Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return note


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise JsonRpcException(error.message, lsp.LSPErrorCodes.RequestFailed.value) from None


def _place(ls: Session, uri: str, position: lsp.Position) -> Place | None:
    document = ls.document(uri)
    return symbols.symbol_at(document, ls.wire(document).offset(position))


def _locations(ls: Session, places: list[Place]) -> list[lsp.Location]:
    wire, places = functools.cache(ls.wire), [each for each in places if ls.project.document(each.document.name)]
    return [lsp.Location(ls.uri_of(each.document.name), wire(each.document).range(*each.span)) for each in places]


def _edits(ls: Session, edits: dict[Document, list[Edit]]) -> lsp.WorkspaceEdit:
    return lsp.WorkspaceEdit({ls.uri_of(each.name): list(map(ls.wire(each).edit, edits[each])) for each in edits})


# Documents


@_on(lsp.INITIALIZED)
def initialized(ls: Session, params: lsp.InitializedParams) -> None:
    ls.begin()


@_on(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Session, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.opened(params.text_document.uri, params.text_document.text)


@_on(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Session, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.edited(params.text_document.uri, ls.workspace.get_text_document(params.text_document.uri).source)


@_on(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Session, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.closed(params.text_document.uri)


@_on(lsp.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Session, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.look_again()


@_on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_files(ls: Session, params: lsp.DidChangeWatchedFilesParams) -> None:
    ls.look_again()


# Reading


@_on(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(ls: Session, params: lsp.DefinitionParams) -> list[lsp.Location]:
    if not (place := _place(ls, params.text_document.uri, params.position)):
        return []
    for name, include in place.document.includes.items():
        if include.span == place.span and ls.project.document(name):
            return [lsp.Location(ls.uri_of(name), lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0)))]
    return _locations(ls, symbols.definitions(ls.project, place))


@_on(lsp.TEXT_DOCUMENT_REFERENCES)
def references(ls: Session, params: lsp.ReferenceParams) -> list[lsp.Location]:
    place = _place(ls, params.text_document.uri, params.position)
    found = symbols.references(ls.project, place) if place else []
    return _locations(ls, [each for each in found if params.context.include_declaration or not each.token.defines])


@_on(lsp.TEXT_DOCUMENT_HOVER)
async def hover(ls: Session, params: lsp.HoverParams) -> lsp.Hover | None:
    if not (place := _place(ls, params.text_document.uri, params.position)):
        return None
    lines = await _about_atom(ls, place, Beliefs.sample)
    parts = [describing.hover(ls.project, place), describing.fenced("\n".join(lines)) if lines else ""]
    text = "\n\n".join(filter(None, parts))
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, text)
    return lsp.Hover(content, ls.wire(place.document).range(*place.span)) if text else None


@_on(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(ls: Session, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    document = ls.document(params.text_document.uri)
    return list(map(ls.wire(document).symbol, describing.outline(document)))


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def semantic_tokens(ls: Session, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    document = ls.document(params.text_document.uri)
    return ls.wire(document).semantic_tokens(0, len(document.text))


@_on(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, LEGEND)
def semantic_tokens_in_range(ls: Session, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    wire = ls.wire(ls.document(params.text_document.uri))
    return wire.semantic_tokens(wire.offset(params.range.start), wire.offset(params.range.end))


# Writing


@_on(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["#", "&", "@", "("]))
def complete(ls: Session, params: lsp.CompletionParams) -> lsp.CompletionList:
    wire = ls.wire(document := ls.document(params.text_document.uri))
    start, items = completion.complete(ls.project, document, offset := wire.offset(params.position))
    snippets = ls.supports("text_document.completion.completion_item.snippet_support")
    if is_cut := len(items) > _MAX_ITEMS:
        typed = document.text[start:offset]
        items = [item for item in items if typed in item.label]
        items = sorted(items, key=lambda item: (item.kind == "predicate", not item.label.startswith(typed)))[
            :_MAX_ITEMS
        ]
    return lsp.CompletionList(is_cut, [wire.item(item, wire.range(start, offset), snippets) for item in items])


@_on(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(ls: Session, params: lsp.PrepareRenameParams) -> lsp.Range | None:
    if not (place := _place(ls, params.text_document.uri, params.position)):
        return None
    with _refusing():
        symbols.renamable(ls.project, place)
    return ls.wire(place.document).range(*place.span)


@_on(lsp.TEXT_DOCUMENT_RENAME)
def rename(ls: Session, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    place = _place(ls, params.text_document.uri, params.position)
    with _refusing():
        return _edits(ls, symbols.rename(ls.project, place, params.new_name)) if place else None


@_on(lsp.TEXT_DOCUMENT_FORMATTING)
def formatting(ls: Session, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    document = ls.document(params.text_document.uri)
    try:
        text = document.written if document.too_long else format_source(Source(document.name, document.written))
    except InputError:
        return None  # The diagnostics say why.
    return [] if text == document.written else [ls.wire(document).edit(Edit(0, len(document.text), text))]


@_on(lsp.TEXT_DOCUMENT_CODE_ACTION)
async def code_actions(ls: Session, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    wire = ls.wire(document := ls.document(uri := params.text_document.uri))
    actions: list[lsp.CodeAction | lsp.Command] = []
    for found in ls.shown.get(document.name, ()):
        shown = wire.diagnostic(found)
        if shown.range.start <= params.range.end and params.range.start <= shown.range.end:
            for title, edit in fixes(found):
                changes = _edits(ls, {document: [edit]})
                actions.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, [shown], True, edit=changes))
    if ls.settings.db and not params.context.only:
        questions = await _about_atom(ls, _place(ls, uri, params.range.start), Beliefs.questions)
        actions += [
            lsp.Command(f"Why {atom}?", "tenet.why", arguments=[atom])
            if question == "why"
            else lsp.Command(f"Why not {atom}?", "tenet.whyNot", arguments=[atom])
            for question, atom in questions
        ]
        actions.append(lsp.Command("Show the impact of this edit", "tenet.impact", arguments=[uri]))
    return actions


# The ledger


async def _about_atom(ls: Session, place: Place | None, question: Callable[[Beliefs, str], list[T]]) -> list[T]:
    if not (ls.settings.db and place and place.token.kind == "predicate"):
        return []
    statement, name = place.statement, place.token
    atom = statement.atom(name)
    if name.arities and (statement.lead in symbols.DECLARATIONS or not atom.endswith(")")):
        atom = f"{statement.sign(name)}{name.text}/{name.arities[0]}"
    try:
        return await asyncio.wait_for(ls.ask(lambda beliefs: question(beliefs, atom)), _PATIENCE_SECONDS)
    except (EngineError, TimeoutError):
        return []


@_on(lsp.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(ls: Session, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    wire = ls.wire(document := ls.document(uri := params.text_document.uri))
    try:
        if not ls.settings.db or document.name not in await ls.ask(lambda beliefs: beliefs.files):
            return []
    except EngineError:
        return []
    return [
        lsp.CodeLens(wire.range(offset + each.code[0].start, offset + each.code[0].end), data=[uri, each.written])
        for offset, each in document
        if has_support(each)
    ]


@_on(lsp.CODE_LENS_RESOLVE)
async def resolve_lens(ls: Session, lens: lsp.CodeLens) -> lsp.CodeLens:
    uri, rule = lens.data or ("", "")
    try:
        title = await ls.ask(lambda beliefs: beliefs.support(ls.name_of(uri), rule))
    except EngineError as error:
        title = error.message
    return lsp.CodeLens(lens.range, lsp.Command(title, ""))


async def why(ls: Session, atom: str) -> str:
    return await _show(ls, "why", lambda beliefs: beliefs.explain("why", atom))


async def why_not(ls: Session, atom: str) -> str:
    return await _show(ls, "why-not", lambda beliefs: beliefs.explain("why_not", atom))


async def impact(ls: Session, uri: str) -> str:
    documents = [each for each in ls.project.with_includes([ls.name_of(uri)]) if each.name in ls.project.open]
    return await _show(ls, "impact", lambda beliefs: beliefs.impact(documents))


@functools.cache
def _answers() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tenet-", ignore_cleanup_errors=True)


async def _show(ls: Session, title: str, question: Callable[[Beliefs], str]) -> str:
    """The protocol can open only files, and a proof does not fit in a message."""
    try:
        text = await ls.ask(question)
    except EngineError as error:
        text = str(error)
    if ls.supports("window.show_document.support"):
        folder = Path(_answers().name)
        path = folder / f"{title}-{len(list(folder.iterdir())) + 1}.txt"
        path.write_text(text + "\n", encoding="utf-8")
        ls.window_show_document(lsp.ShowDocumentParams(path.as_uri(), take_focus=True))
    else:
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, text))
    return text
