"""Reading, checking and saving the sources of rules."""

import threading
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.beliefs import Name, check_rules
from bridges.api.frame import Branch, Message, Result
from bridges.api.refusals import Remark
from bridges.api.results import Changed
from bridges.api.session import Session
from bridges.studio.files import Files, StaleError, includes_in, version_of
from bridges.studio.stored import stored
from engine.errors import Diagnostic, InputError, Source
from engine.graph.checking import check_files
from engine.graph.sources import whole_text
from engine.history.sections import CONSTANTS, texts
from engine.history.workspace import Workspace
from engine.language.modules import Module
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
    """Whether the branch has these rules. A file may differ, after a rollback or an edit on disk."""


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


def _same_rules(source: Source, stored: Module | None) -> bool:
    try:
        module = Module.parse(source)
    except InputError:
        return False
    stored = stored or Module(source)
    return (module.statements, module.relations) == (stored.statements, stored.relations)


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
        return listed

    def studio_sources(self, session: Session, branch: Branch = None) -> Sources:
        """List the files that the studio was started with, and the other sources of the branch's rules."""
        with stored(session, branch) as (workspace, _):
            return Sources(sources=list(self._listed(workspace).values()))

    def studio_source(self, session: Session, name: Name, branch: Branch = None) -> Opened:
        """Give the text of a source. The name is a label, not a path; an unknown one is a new, empty text."""
        file = self._files.by_name.get(name)
        with session.reading(branch) as graph:
            text = file.read() if file else whole_text(graph, name)
        with stored(session, branch) as (workspace, _):
            kind = self._listed(workspace).get(name, Listed(name=name, kind="text")).kind
            module = workspace.program.modules.get(name)
        loaded = not file or _same_rules(Source(name, text), module)
        return Opened(name=name, kind=kind, text=text, version=version_of(text), loaded=loaded)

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

    def studio_save(
        self,
        session: Session,
        name: Name,
        text: Text,
        version: Annotated[str, Field(description="That of the text which was edited, from `studio_source`.")],
        message: Message = "",
        branch: Branch = None,
    ) -> Saved:
        """Load a text in place of its source, and write it to its file if the studio was started with that file.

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
            if file := self._files.by_name.get(name):
                with file.replacing(text, version), session.writing(branch) as graph:
                    change = Changed.of(graph.load(file.unsaved(text), corrections="keep", message=message))
                self._files.note_recordings()
            else:
                with session.writing(branch) as graph:
                    change = Changed.of(graph.load_text(text, name, corrections="keep", message=message))
            return Saved(change=change, source=self.studio_source(session, name, branch))
