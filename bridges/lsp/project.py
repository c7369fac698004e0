"""The files that an editor has open, those on disk, and which of them make one program."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bridges.lsp.document import Document
from engine import tables
from engine.errors import Diagnostic, EngineError, InputError, Source
from engine.externals.registry import Registry
from engine.files import rule_files
from engine.graph import Graph
from engine.graph.checking import registry_after
from engine.language.modules import Module, read_source
from engine.limits import Limits
from engine.packs import externals, loading
from engine.packs.manifest import FILE_NAME as MANIFEST
from engine.packs.pack import is_rule_file
from engine.packs.resolution import Resolution
from engine.tables.suffixes import is_data_file

Register = Callable[[Graph], object]

_MAX_READ_MB = 2


@dataclass(eq=False)
class Packs:
    """What a program takes from packs. Their Python is not run: opening a file must not run what lies beside it."""

    registry: Registry
    texts: list[Source] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The rule files behind the texts."""
    public: set[str] = field(default_factory=set)
    """The signatures that a manifest lists."""
    errors: list[Diagnostic] = field(default_factory=list)


@dataclass(frozen=True)
class Program:
    documents: tuple[Document, ...]
    packs: Packs
    data: tuple[Path, ...] = ()
    told: str = ""
    """Declarations of what a ledger has been told."""

    @property
    def outside(self) -> Document:
        """Declarations of what no rule file gives."""
        return _as_document("\n".join([self.told, *map(header_of, self.data), _defined(self.packs.public)]))


@functools.lru_cache(maxsize=8)
def _as_document(text: str) -> Document:
    return Document("<outside>", text)


def header_of(path: Path) -> str:
    """The declarations that a data file amounts to; none if it is large or cannot be read."""
    return _header(path, _changed(path))


@functools.lru_cache(maxsize=256)
def _header(path: Path, changed: int) -> str:
    try:
        relations = tables.read_contents(path, {}, tables.TableOptions(), Limits(file_mb=_MAX_READ_MB), []).inferred
        return Module.of_header("", relations).source.text
    except EngineError:
        return ""


def read_packs(names: Sequence[str], own: Path | None, register: Register) -> Packs:
    """Those that are named, or with `own`, those that the pack in that folder depends on."""

    def declare(graph: Graph) -> None:
        register(graph)
        externals.stand_in(graph, whole)

    packs = Packs(registry_after(register))
    try:
        whole = loading.resolve_beside((), [own] if own else names) if own or names else Resolution([])
        below = {pack: others for pack, others in whole.below.items() if not (own and pack in whole.named)}
        packs.public = {each for pack in whole.packs for each in (*pack.manifest.reads, *pack.manifest.provides)}
        packs.texts = [*loading.texts(Resolution([], below)), Source("<packs>", _defined(packs.public))]
        packs.texts += loading.placeholders(Resolution(whole.named, below), os.path.realpath)
        packs.files = [os.path.realpath(file.name) for pack in below for file in pack.rules]
        packs.registry = registry_after(declare)
    except InputError as error:
        # A mistake in the pack's own rules is found when they are checked, as the editor has them.
        if not (own and error.location and Path(error.location.file).suffix == ".lp" and packs.texts):
            packs.errors = error.diagnostics
    return packs


def _defined(signatures: Iterable[str]) -> str:
    return "".join(f"#defined {signature}.\n" for signature in sorted(signatures))


class Project:
    """`files` are run together, with the `packs`. Any other file goes with its pack, or with one that includes it."""

    def __init__(
        self,
        folders: Sequence[Path] = (),
        files: Sequence[Path] = (),
        packs: Sequence[str] = (),
        register: Register = lambda _: None,
    ) -> None:
        self.folders = list(folders)
        self.open: dict[str, Document] = {}
        self._files = [os.path.realpath(file) for file in files]
        self._pack_names = packs
        self._register = register
        self._loaded: Sequence[str] = ()
        self._told = ""
        self._saved: dict[str, tuple[object, Document]] = {}
        self._packs: dict[Path | None, Packs] = {}
        self._including: set[str] | None = None

    def put(self, name: str, text: str) -> Document:
        self.open[name] = Document(name, text, self.open.get(name))
        return self.open[name]

    def look_again(self) -> None:
        """Forget what was learnt from listing folders and reading packs."""
        self._including, self._packs = None, {}

    def follow_ledger(self, files: Sequence[str], told: str) -> None:
        """The rule files of a ledger are one program too."""
        self._loaded, self._told = files, told

    def document(self, name: str) -> Document | None:
        """As the editor has it, or else as it is saved."""
        if name in self.open:
            return self.open[name]
        with contextlib.suppress(OSError, ValueError, EngineError):
            status = Path(name).stat()
            stamp, (seen, earlier) = (status.st_mtime_ns, status.st_size), self._saved.get(name, (None, None))
            if stamp != seen and Path(name).is_file():
                self._saved[name] = stamp, Document(name, read_source(Path(name), Limits()).text, earlier)
            return self._saved[name][1] if name in self._saved else None
        return None

    def with_includes(self, names: Iterable[str]) -> list[Document]:
        queue, found = list(dict.fromkeys(names)), []
        for name in queue:
            if document := self.document(name):
                found.append(document)
                queue += [included for included in document.includes if included not in queue]
        return found

    def _includers(self) -> list[Document]:
        if self._including is None:
            paths = {path for folder in self.folders for path in rule_files(folder)}
            paths.update(near for each in self.open.values() if each.path for near in each.path.parent.glob("*.lp"))
            self._including = {os.path.realpath(path) for path in paths if _has_include(path, _changed(path))}
        return [each for name in [*self.open, *sorted(self._including)] if (each := self.document(name))]

    def _tops(self, document: Document) -> list[Document]:
        """The files that include it, at any remove, and that nothing includes; or else itself. Open ones come first."""
        includers, above = self._includers(), [document]
        for each in above:
            above += dict.fromkeys(other for other in includers if each.name in other.includes and other not in above)
        tops = [each for each in above if not any(each.name in other.includes for other in above)]
        return sorted(tops or [document], key=lambda each: (each.name not in self.open, each.name))

    def programs(self, document: Document) -> list[Program]:
        """All that a file is part of. The first is the one to check it in."""
        found = []
        if (path := document.path) and (path.parent / MANIFEST).is_file():
            own = [each for each in sorted(path.parent.glob("*.lp")) if is_rule_file(each.name, path.parent.name)]
            examples = sorted({*path.parent.glob("*.lp")} - {*own}) if path in own else [path]
            packs = self._packs_of(path.parent)
            for paths in [own] * (path in own) + [[*own, example] for example in examples]:
                documents = self.with_includes(map(os.path.realpath, paths))
                found.append(Program(tuple(each for each in documents if each.name not in packs.files), packs))
            return found
        packs, data = self._packs_of(None), tuple(path for name in self._files if is_data_file(path := Path(name)))
        given = [name for name in [*self._files, *self._loaded] if Path(name) not in data]
        for roots in [given, *([top.name] for top in self._tops(document))]:
            documents = [each for each in self.with_includes(roots) if each.name not in packs.files or each is document]
            if document in documents:
                found.append(Program(tuple(documents), packs, *((data, self._told) if roots is given else ())))
        return found or [Program((document,), packs)]

    def _packs_of(self, folder: Path | None) -> Packs:
        if folder not in self._packs:
            self._packs[folder] = read_packs(self._pack_names, folder, self._register)
        return self._packs[folder]


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


@functools.lru_cache(maxsize=100_000)
def _has_include(path: Path, changed: int) -> bool:
    try:
        return path.is_file() and "#include" in read_source(path, Limits(file_mb=_MAX_READ_MB)).text
    except (OSError, EngineError):
        return False
