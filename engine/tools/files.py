"""The built-in tools, which see one folder and nothing else."""

from __future__ import annotations

import contextlib
import fnmatch
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from engine.config import FILE_NAME
from engine.errors import EngineError, InputError
from engine.limits import Limits
from engine.tables.text import read_text
from engine.tools.tool import Tool, ToolFailure

_LIMITS = Limits(file_mb=16)
_LONGEST_LINE = 300
_SIDECARS = ("-wal", "-shm", "-journal")
_SQLITE = b"SQLite format 3\0"


def _schema(*required: str, optional: Sequence[str] = ()) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in (*required, *optional)}
    return {"type": "object", "properties": properties, "required": list(required)}


FILE_TOOLS = {
    tool.name: tool
    for tool in (
        Tool("read_file", "Read a text file. The path is relative to the workspace.", _schema("path")),
        Tool(
            "search_files",
            "List the lines that contain a text, in any letter case, as path:line:text. `files` is a pattern such as "
            "*.md. An empty text lists the files.",
            _schema("text", optional=["files"]),
        ),
        Tool("write_file", "Write a text file in the workspace, replacing what it held.", _schema("path", "text")),
    )
}
READ_ONLY = ("read_file", "search_files")


def workspace_folder(path: str | os.PathLike[str]) -> Path:
    if not os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` raises for a name that is too long.
        raise InputError(f"the workspace {path} is not a folder", hint="create it, or name another")
    return Path(path).resolve()


class Workspace:
    """`guarded` files are neither read nor written. Even to open its own ledger would drop this process's locks."""

    def __init__(self, root: Path, guarded: Sequence[Path], max_output: int) -> None:
        self._root = root
        self._guarded = [Path(f"{path.resolve()}{suffix}") for path in guarded for suffix in ("", *_SIDECARS)]
        self._max_output = max_output

    def checked(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """With the path as it really is, so that a policy and a person judge the file that will be touched."""
        schema = FILE_TOOLS[tool].arguments
        named = set(schema["required"]) <= arguments.keys() <= schema["properties"].keys()
        if not named or not all(isinstance(value, str) for value in arguments.values()):
            raise ToolFailure(f"the arguments do not fit {FILE_TOOLS[tool]}")
        if "path" not in arguments:
            return arguments
        with _as_failure(arguments["path"]):
            path = self._inside(arguments["path"])
            if tool == "write_file" and _is_database(path):
                raise ToolFailure(f"{arguments['path']} belongs to a database, and is closed to tools")
        return arguments | {"path": path.relative_to(self._root).as_posix()}

    def _inside(self, name: str) -> Path:
        if PureWindowsPath(name).anchor or (os.name == "nt" and ":" in name):
            raise ToolFailure(f"{name} is not a relative path", hint="give it relative to the workspace")
        path = (self._root / name).resolve()
        if not path.is_relative_to(self._root):
            raise ToolFailure(f"{name} is outside the workspace")
        parts = {part.lower().rstrip(". ") for part in path.relative_to(self._root).parts}
        if parts & {FILE_NAME, ".git"} or any(_same(path, other) for other in self._guarded):
            raise ToolFailure(f"{name} is closed to tools")
        if path.exists() and not path.is_file():
            raise ToolFailure(f"{name} is not a plain file")
        return path

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        if tool == "search_files":
            return self._search(arguments["text"], arguments.get("files", "*"))
        name = arguments["path"]
        with _as_failure(name):
            path = self._inside(name)
            if tool == "read_file":
                return self._read(path)
            _write(path, arguments["text"])
        return f"wrote {len(arguments['text']):,} characters to {name}"

    def _read(self, path: Path) -> str:
        try:
            return read_text(path, _LIMITS)
        except EngineError as error:
            raise ToolFailure(error.message.replace(str(path), path.relative_to(self._root).as_posix())) from None

    def _names(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self._root):
            folders[:] = sorted(name for name in folders if name != ".git")
            yield from (Path(folder, name).relative_to(self._root).as_posix() for name in sorted(files))

    def _search(self, text: str, pattern: str) -> str:
        found, size, wanted = [], 0, text.casefold()
        for name in self._names():
            if size > self._max_output:
                break
            if not any(fnmatch.fnmatch(form, pattern.replace("**/", "*")) for form in (name, Path(name).name)):
                continue
            with contextlib.suppress(ToolFailure), _as_failure(name):
                path = self._inside(name)
                lines = enumerate(self._read(path).split("\n"), 1) if text else ()
                hits = [f"{name}:{n}:{line[:_LONGEST_LINE]}" for n, line in lines if wanted in line.casefold()]
                found += hits if text else [name]
                size += sum(map(len, hits)) if text else len(name)
        return "\n".join(found) or "nothing was found"


@contextlib.contextmanager
def _as_failure(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolFailure(f"{name}: {error.strerror}") from None
    except (ValueError, RuntimeError):  # NUL or half a character; a loop of links.
        raise ToolFailure(f"{name!r} is not a usable path, or its text cannot be saved") from None


def _same(path: Path, other: Path) -> bool:
    return str(path).lower() == str(other).lower() or (path.exists() and other.exists() and path.samefile(other))


def _is_database(path: Path) -> bool:
    """Another ledger in the workspace holds approvals too."""
    for suffix in ("", *_SIDECARS):
        if (main := Path(str(path).removesuffix(suffix))).is_file():
            with main.open("rb") as stream:
                if stream.read(len(_SQLITE)) == _SQLITE:
                    return True
    return False


def _write(path: Path, text: str) -> None:
    """By renaming, so that a kill leaves no half-written file, and a hard link to a file elsewhere is not followed."""
    data = text.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".tenet-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
