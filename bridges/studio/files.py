"""The rule files that the command line named. They are the only files that a client can read or write."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridges.api import Session
from engine.errors import InputError, Source
from engine.externals.calls import Call
from engine.files import read_bytes
from engine.history import recordings
from engine.history.draft import source_name
from engine.language import syntax as s
from engine.language.modules import Unsaved, read_modules, read_source
from engine.language.parser import parse
from engine.tables.suffixes import is_data_file


class StaleError(InputError):
    """The text that was edited is no longer the current one."""

    status, code = 409, "stale"


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def includes_in(source: Source) -> list[s.Include]:
    return [each for each in parse(source) if isinstance(each, s.Include)] if "#include" in source.text else []


def _recording_lines(text: str) -> set[str]:
    return {line for line in text.split("\n") if recordings.without_recordings(line) != line}


class RuleFile:
    def __init__(self, path: Path, session: Session) -> None:
        self._path, self._limits = path.absolute(), session.limits
        self._given = path
        # What has stood in the file, so that a line that was removed by one save can come back with the next.
        self._includes: set[str] = set()
        self._recordings: set[str] = set()
        self._noted = ""

    def read(self) -> str:
        return read_source(self._path, self._limits).text

    def admit(self, text: str, name: str) -> None:
        """Refuse a text that names a file, or holds a recorded call, that the file on disk never did."""
        if (saved := self.read()) != self._noted:
            self._noted = saved
            self._recordings |= _recording_lines(saved)
            with contextlib.suppress(InputError):  # With a mistake on disk, nothing more is allowed than before.
                self._includes |= {include.path for include in includes_in(Source(name, saved))}
        for include in includes_in(Source(name, text)):
            if include.path not in self._includes:
                raise InputError("a request cannot name a file", include.at, "add this `#include` in another editor")
        if _recording_lines(text) - self._recordings:
            raise InputError("a request cannot add to the record of calls", hint="leave the lines that start with %@")

    def unsaved(self, text: str) -> Unsaved:
        return Unsaved(str(self._given), text)

    @contextlib.contextmanager
    def replacing(self, text: str, version: str) -> Iterator[None]:
        """Write the text beside the file, and put it in its place if the block succeeds and the file is unchanged.

        The file keeps its encoding, its line endings and its permissions, and a link to it stays a link.
        """
        target, data = Path(os.path.realpath(self._path)), read_bytes(self._path, self._limits)
        encoding = json.detect_encoding(data)
        ending = "\r\n" if "\r\n" in data.decode(encoding) else "\n"
        try:
            if not os.access(target, os.W_OK):
                raise InputError(f"{target.name} is read-only", hint="let it be written, and save again")
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".tenet-") as folder:
                with (draft := Path(folder, "draft")).open("w", encoding=encoding, newline=ending) as stream:
                    stream.write(text)
                    stream.flush()
                    os.fsync(stream.fileno())
                shutil.copymode(target, draft)
                yield
                if version_of(self.read()) != version:
                    message = f"{target.name} changed on disk during the save: your text is in the ledger alone"
                    raise StaleError(message, hint="compare the two, and save again")
                draft.replace(target)
        except OSError as error:
            raise InputError(f"{target.name} cannot be written: {error.strerror}") from None


class Files:
    def __init__(self, paths: Sequence[Path], session: Session) -> None:
        base, self._limits = session.path.resolve().parent, session.limits
        self._paths = [path for path in paths if not is_data_file(path)]
        self.by_name = {source_name(path, base): RuleFile(path, session) for path in self._paths}
        self.recorded: set[Call] = set()
        """The calls that came from the files' `%@call` lines."""
        self.note_recordings()

    def note_recordings(self) -> None:
        with contextlib.suppress(InputError):  # Loading the files reports it.
            for module in read_modules(self._paths, os.path.realpath, self._limits).values():
                self.recorded = self.recorded.union(recordings.read(module.source).calls)
