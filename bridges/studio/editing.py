"""Reading, checking and saving the sources of rules."""

import contextlib
import threading
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.beliefs import Name, check_rules
from bridges.api.frame import Branch, Message, Result
from bridges.api.refusals import Remark
from bridges.api.results import Changed
from bridges.api.session import Session
from bridges.studio.files import Files, StaleError, includes_in, version_of
from bridges.studio.impact import Effect
from bridges.studio.stored import stored
from bridges.studio.transfer import Download, download
from bridges.studio.writings import is_loaded, keep, written
from engine import Change
from engine.errors import Diagnostic, InputError, Source
from engine.graph import internals
from engine.graph.checking import check_files
from engine.graph.sources import whole_text
from engine.history.sections import CONSTANTS, WRITTEN, texts
from engine.history.workspace import Workspace
from engine.packs.loading import loaded_packs, sources_of

_PROBLEMS = 100

Text = Annotated[str, Field(description="The whole text, as the editor has it.")]


class Listed(Result):
    name: str
    kind: Literal["file", "text", "included", "including", "pack"]
    """A `file` is saved to disk and to the ledger, and a `text` to the ledger alone. The others are only read."""


class Sources(Result):
    sources: list[Listed]


class Opened(Listed):
    text: str
    version: str
    """Give it back when saving."""
    loaded: bool
    """Whether the branch has these rules and facts. A file may differ, after a rollback, a merge or an edit on disk."""
    on_disk: bool
    """Whether saving writes a file. A file belongs to the branch being served, into which a start loads it."""
    branch_text: str | None
    """What the branch has instead, if the text is not `loaded`."""


class Problem(Remark):
    severity: Literal["error", "warning"]
    here: bool
    """Whether its location is in the text that was checked."""


class Checked(Result):
    problems: list[Problem]


class Saved(Result):
    change: Changed
    source: Opened


def _without_includes(source: Source) -> Source:
    """With blanks in their place, so that no file is read and every location stays."""
    text = source.text
    for include in includes_in(source):
        blank = "".join(character if character == "\n" else " " for character in include.at.text)
        text = text[: include.at.start] + blank + text[include.at.end :]
    return Source(source.name, text)


class Editing:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._saving = threading.Lock()

    def _listed(self, workspace: Workspace) -> dict[str, Listed]:
        modules = {name: module for name, module in workspace.program.modules.items() if not module.header}
        included = {name for module in modules.values() for name in module.includes}
        packed = {name for pack in loaded_packs(modules) for name in sources_of(pack, modules)}
        listed = {name: Listed(name=name, kind="file") for name in self._files.by_name}
        for name, module in modules.items():
            if name in packed:
                listed.setdefault(name, Listed(name=name, kind="pack"))
            elif name in included or module.includes:
                listed.setdefault(name, Listed(name=name, kind="included" if name in included else "including"))
            else:
                listed.setdefault(name, Listed(name=name, kind="text"))
        for name in workspace.state.get(WRITTEN, ()):
            if name not in listed and written(workspace, name):
                listed[name] = Listed(name=name, kind="text")
        return listed

    def studio_sources(self, session: Session, branch: Branch = None) -> Sources:
        """List the files that the studio was started with, and the other sources of the branch's rules."""
        with stored(session, branch) as (workspace, _):
            return Sources(sources=list(self._listed(workspace).values()))

    def studio_source(self, session: Session, name: Name, branch: Branch = None) -> Opened:
        """Give the text of a source. The name is a label, not a path; an unknown one is a new, empty text."""
        file = self._files.by_name.get(name)
        on_disk, text = bool(file) and branch in (None, session.branch), file.read() if file else None
        with session.reading(branch) as graph, internals.workspace(graph) as (workspace, _):
            kind = self._listed(workspace).get(name, Listed(name=name, kind="text")).kind
            own = written(workspace, name)
            loaded = text is not None and (text == own or is_loaded(workspace, name, text))
            if own is None:
                own = text if text is not None and loaded else whole_text(graph, name)
        if text is None or (own and not on_disk):
            text, loaded = own, True
        return Opened(
            name=name,
            kind=kind,
            text=text,
            version=version_of(text),
            loaded=loaded,
            on_disk=on_disk,
            branch_text=None if loaded else own,
        )

    def _admit(self, name: str, text: str) -> None:
        if file := self._files.by_name.get(name):
            file.admit(text, name)
        else:
            check_rules(text, name)

    def studio_check(self, session: Session, name: Name, text: Text, branch: Branch = None) -> Checked:
        """Find the mistakes that show without grounding, if this text took the place of the source of that name."""
        with stored(session, branch) as (workspace, _):
            others = [module.source for other, module in workspace.program.modules.items() if other != name]
            defined = Source(
                "<beliefs>", "".join(f"#defined {signature}.\n" for signature in workspace.view.signatures())
            )
            constants = texts(workspace.state, CONSTANTS)
        found: list[Diagnostic]
        try:
            self._admit(name, text)
            sources = [*map(_without_includes, (Source(name, text), *others)), defined]
            found = check_files(sources, constants, session.limits, {})
        except InputError as error:
            found = error.diagnostics
        problems = [
            Problem(**dict(Remark.about(each)), severity=each.severity, here=here)
            for each in found
            if (here := bool(each.location and each.location.file == name)) or each.severity == "error"
        ]
        return Checked(problems=problems[:_PROBLEMS])

    def _origin(self, name: str, text: str) -> Source:
        file = self._files.by_name.get(name)
        return file.unsaved(text) if file else Source(name, text)

    def _try(self, session: Session, name: str, text: str, branch: str | None) -> Change:
        self._admit(name, text)
        with session.reading(branch) as graph:
            return graph.what_if(load=self._origin(name, text), corrections="keep")

    def studio_impact(self, session: Session, name: Name, text: Text, branch: Branch = None) -> Effect:
        """Show what saving a text would change, row by row."""
        return Effect.of(self._try(session, name, text, branch))

    def studio_export_impact(self, session: Session, name: Name, text: Text, branch: Branch = None) -> Download:
        """Give all rows of `studio_impact` as a workbook."""
        return download("xlsx", self._try(session, name, text, branch).impact().export)

    def studio_save(
        self,
        session: Session,
        name: Name,
        text: Text,
        version: Annotated[str, Field(description="That of the text which was edited, from `studio_source`.")],
        message: Message = "",
        branch: Branch = None,
    ) -> Saved:
        """Load a text in place of its source, and write it to its file if that is `on_disk`.

        If the rules are refused, or the source has changed since `version`, nothing is loaded or written.
        """
        text, message = text.removeprefix("\ufeff").replace("\r\n", "\n"), message or f"edit {name.rpartition('/')[2]}"
        with self._saving:
            current = self.studio_source(session, name, branch)
            if current.kind not in ("file", "text"):
                raise InputError(f"{name} is only read here", hint="to edit a file, name it on the command line")
            if current.version != version:
                raise StaleError("the source has changed since it was opened", hint="compare the two, and save again")
            self._admit(name, text)
            file = self._files.by_name[name] if current.on_disk else None
            with file.replacing(text, version) if file else contextlib.nullcontext(), session.writing(branch) as graph:
                with graph.transaction(message) as made:
                    graph.load(self._origin(name, text), corrections="keep")
                    internals.commit(graph, lambda draft: keep(draft, name, current.text, text), message)
                change = Changed.of(made)
            self._files.note_recordings()
            return Saved(change=change, source=self.studio_source(session, name, branch))
