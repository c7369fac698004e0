"""What the server knows between messages, and the work that it does in the background."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from bridges.lsp import diagnostics
from bridges.lsp.beliefs import Beliefs
from bridges.lsp.document import Document
from bridges.lsp.project import Program, Project
from bridges.lsp.settings import Settings
from bridges.lsp.wire import Wire
from engine.config import read_config
from engine.errors import Diagnostic, EngineError, InputError

T = TypeVar("T")

_PAUSE_SECONDS = 0.3
"""How long the typing must rest before whole programs are checked."""
_POLL_SECONDS = 1


class Session(LanguageServer):
    def __init__(self, settings: Settings, version: str) -> None:
        # Whole texts, since pygls applies a partial change to lines as Python splits them, and editors do not.
        super().__init__("tenet", version, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.settings = settings
        self.project = Project()
        self.shown: dict[str, list[Diagnostic]] = {}
        """For each open document, what the editor has been told is wrong with it."""
        self._uris: dict[str, str] = {}
        self._checked: dict[str, diagnostics.Checked] = {}
        self._checked_in: dict[str, Program] = {}
        self._due = asyncio.Event()
        self._edits = 0
        self._beliefs: Beliefs | None = None
        self._checker, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._tasks: list[asyncio.Task[None]] = []

    def begin(self) -> None:
        """Settings and packs are looked for in the first folder, as a command that is run there does."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri]
        folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri)) and Path(path).is_dir()]
        if folders:
            os.chdir(folders[0])
        try:
            self.settings = self.settings.completed(read_config())
        except EngineError as error:
            self.say(error)
        self.project = Project(folders, self.settings.files, self.settings.packs, self.settings.register)
        self._tasks = [asyncio.create_task(self._keep_checking())]
        self._tasks += [asyncio.create_task(self._follow_ledger())] if self.settings.db else []

    def say(self, error: EngineError) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(error)))

    def name_of(self, uri: str) -> str:
        return os.path.realpath(path) if (path := to_fs_path(uri)) else uri

    def uri_of(self, name: str) -> str:
        return self._uris.get(name) or from_fs_path(name) or name

    def document(self, uri: str) -> Document:
        return self.project.document(name := self.name_of(uri)) or Document(name, "")

    def wire(self, document: Document) -> Wire:
        encoding = self.workspace.position_encoding or "utf-16"
        return Wire(document, getattr(encoding, "value", encoding))

    def opened(self, uri: str, text: str) -> None:
        self._uris[self.name_of(uri)] = uri
        document = self.project.put(self.name_of(uri), text)
        # So that an edit to a long file is answered while its first check still runs.
        self._checked[document.name] = diagnostics.by_statement(document, ())
        self.look_again()

    def edited(self, uri: str, text: str) -> None:
        document = self.project.put(self.name_of(uri), text)
        self._edits += 1
        self._due.set()
        self._checked_in.pop(document.name, None)
        self._publish(document, diagnostics.estimate(document, self.project.programs(document)[0], self._checked))

    def closed(self, uri: str) -> None:
        for table in (self.project.open, self.shown, self._uris, self._checked, self._checked_in):
            table.pop(self.name_of(uri), None)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self._due.set()

    def look_again(self) -> None:
        """Files on disk may have changed."""
        self.project.look_again()
        self._due.set()

    def _publish(self, document: Document, found: list[Diagnostic]) -> None:
        uri, self.shown[document.name] = self.uri_of(document.name), found
        listed, version = map(self.wire(document).diagnostic, found), self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, list(listed), version))

    async def _keep_checking(self) -> None:
        seen = 0
        while await self._due.wait():
            while seen != self._edits:
                seen = self._edits
                await asyncio.sleep(_PAUSE_SECONDS)
            self._due.clear()
            for name in list(self.project.open):
                try:
                    await self._check(name)
                except Exception as error:  # One text that the checks cannot take must not end them for all.
                    self.report_server_error(error, type(error))  # type: ignore[arg-type]
                if seen != self._edits:
                    break

    async def _check(self, name: str) -> None:
        if not (document := self.project.open.get(name)):
            return
        if (program := self.project.programs(document)[0]) == self._checked_in.get(name):
            return
        work = functools.partial(diagnostics.check, program, list(self.project.open))
        found = [] if document.too_long else await asyncio.get_running_loop().run_in_executor(self._checker, work)
        for each in [document] if document.too_long else program.documents:
            if not (now := self.project.open.get(each.name)):
                continue
            if each is document or (each is now and self.project.programs(each)[0] == program):
                own = diagnostics.in_document(each, found, program)
                self._checked[each.name] = diagnostics.by_statement(each, own)
                if each is now:
                    self._checked_in[each.name] = program
                    self._publish(each, own)

    async def ask(self, question: Callable[[Beliefs], T]) -> T:
        """Put a question to the newest revision, on the one thread that reads the ledger."""

        def answer() -> T:
            if not (db := self.settings.db):
                raise InputError("no ledger is named", hint='put `db = "FILE"` under [lsp] in tenet.toml')
            if not (self._beliefs and self._beliefs.is_current()):
                self._close_ledger()
                self._beliefs = Beliefs(db, self.settings.branch or "main", self.settings.register)
            return question(self._beliefs)

        return await asyncio.get_running_loop().run_in_executor(self._reader, answer)

    async def _follow_ledger(self) -> None:
        """It may be created, and written to, while the editor is open."""
        seen: object = None
        while True:
            try:
                beliefs, files, told = await self.ask(lambda beliefs: (beliefs, beliefs.files, beliefs.told))
            except EngineError as error:
                if seen != (seen := error.message):
                    self.say(error)
            else:
                if seen is not (seen := beliefs):
                    self.project.follow_ledger(files, told)
                    self._due.set()
                    if self.supports("workspace.code_lens.refresh_support"):
                        self.workspace_code_lens_refresh(None)
            await asyncio.sleep(_POLL_SECONDS)

    def supports(self, capability: str) -> bool:
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    def _close_ledger(self) -> None:
        if beliefs := self._beliefs:
            self._beliefs = None
            beliefs.close()

    def end(self) -> None:
        for pool in (self._checker, self._reader):
            pool.shutdown(wait=False, cancel_futures=True)
        with contextlib.suppress(RuntimeError):
            for task in self._tasks:
                task.cancel()
