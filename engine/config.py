"""tenet.toml: what the command line would otherwise be told at each run."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.files import read_bytes
from engine.limits import Limits
from engine.terms.values import IDENTIFIER

FORMAT = 1
FILE_NAME = "tenet.toml"
IGNORE = "TENET_NO_CONFIG"
"""The environment variable with which no file is read."""
_SETTINGS = {"temperature": int | float, "max_tokens": int, "concurrency": int, "thinking": bool | str}


class ModelChoice(NamedTuple):
    """A SPEC with the options of `open_model`. None leaves an option at its default."""

    spec: str
    temperature: float | None = None
    max_tokens: int | None = None
    concurrency: int | None = None
    thinking: bool | str | None = None

    def settings(self) -> dict[str, Any]:
        return {name: value for name in _SETTINGS if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Config:
    path: Path = Path(FILE_NAME)
    """Paths in the file are relative to its folder."""
    tables: Mapping[str, Any] = field(default_factory=dict)
    found: bool = False
    """Whether the file merely lies in the working folder, so that the user may not know what it says."""

    def announce(self, action: str) -> None:
        """Say on standard error, once, what a file that was found has Tenet do."""
        if self.found:
            _say_once(self.path.absolute(), action)

    def table(self, name: str) -> dict[str, Any]:
        """A table of the file, or an empty one."""
        table = self.tables.get(name, {})
        if not isinstance(table, dict):
            raise self.error(f"`{name}` must be a table", f"write [{name}] on a line of its own, above its entries")
        return table

    def checked(self, name: str, fields: Mapping[str, object]) -> dict[str, Any]:
        """A table of the file, or an empty one, once `check_table` has passed it."""
        return check_table(self.path, name, self.tables.get(name, {}), fields)

    def error(self, message: str, hint: str | None = None) -> InputError:
        return InputError(f"{self.path}: {message}", hint=hint)

    @property
    def models(self) -> dict[str, ModelChoice]:
        return {role: self._model(role, entry) for role, entry in self.table("models").items()}

    def announce_url(self, url: str, what: str) -> None:
        """Only the host is shown, since the rest may hold a key."""
        from urllib.parse import urlsplit

        with contextlib.suppress(ValueError):  # Whatever opens the URL refuses it.
            if (host := urlsplit(url).hostname) not in (None, "localhost", "127.0.0.1", "::1"):
                self.announce(f"sends {what} to {host}")

    def _model(self, role: str, entry: object) -> ModelChoice:
        if not IDENTIFIER.fullmatch(role):
            raise self.error(f"{role!r} cannot name a role", "write a lower-case name, such as default or judge")
        options: dict[str, Any] = dict(entry) if isinstance(entry, dict) else {"spec": entry}
        spec = options.pop("spec", None)
        if not isinstance(spec, str):
            hint = f'write {role} = "SPEC", or {role} = {{ spec = "SPEC", max_tokens = 512 }}'
            raise self.error(f"the role {role} names no model", hint)
        check_table(self.path, f"models.{role}", options, _SETTINGS)
        if not spec.startswith(("hf:", "~")) and "://" not in spec:
            spec = str(self.path.parent / spec)
        return ModelChoice(spec, **options)


@functools.cache
def _say_once(path: Path, action: str) -> None:
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in action)
    sys.stderr.write(f"% {FILE_NAME} in this folder {shown}; `tenet --no-config` ignores it\n")


def check_table(path: Path, name: str, table: Any, fields: Mapping[str, object]) -> dict[str, Any]:
    """The table, if each of its keys is among `fields` and has the type given there. Any key may be absent."""
    if table != {}:
        import msgspec

        keys: list[Any] = [(key, type_, None) for key, type_ in fields.items()]
        try:
            msgspec.convert(table, msgspec.defstruct("Table", keys, forbid_unknown_fields=True))
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`").replace("Object contains", "It has the").replace("object", "table")
            hint = f"its keys are {', '.join(fields)}"
            raise InputError(f"{path}: [{name}] is not valid: {problem[0].lower()}{problem[1:]}", hint=hint) from None
    return dict(table)


def read_config() -> Config:
    """The file that TENET_CONFIG names, or else tenet.toml in the working folder, if there is one."""
    named = os.environ.get("TENET_CONFIG")
    path = Path(named or FILE_NAME)
    if os.environ.get(IGNORE, "") not in ("", "0") or not (named or path.exists()):
        return Config()
    if not named and hasattr(os, "geteuid") and not {path.lstat().st_uid, path.stat().st_uid} <= {os.geteuid(), 0}:
        hint = f"ignore it with `tenet --no-config COMMAND`, or read it and then set TENET_CONFIG={FILE_NAME}"
        raise InputError(f"{path.absolute()} belongs to another user", hint=hint)
    try:
        config = Config(path, tomllib.loads(read_bytes(path, Limits(file_mb=1)).decode("utf-8-sig")), not named)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        hint = "save it as UTF-8, and put a path with backslashes in single quotes"
        raise InputError(f"{path} is not valid TOML: {error}", hint=hint) from None
    if config.tables.get("format", FORMAT) != FORMAT:
        raise config.error(f"this Tenet reads format {FORMAT} alone", "upgrade Tenet")
    return config
