"""pack.toml, read and checked."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from engine.errors import InputError, Location, Source
from engine.language.modules import read_source
from engine.limits import Limits
from engine.terms.values import IDENTIFIER

FILE_NAME = "pack.toml"
ENGINE = Version("0.1.0")
"""The version in pyproject.toml, which a checkout that is not installed has no other way to know."""

_NAME = re.compile(r"(?=.{1,64}\Z)[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*")
_WORD = rf"(?!.*__)(?!not\b){IDENTIFIER.pattern}"
_SIGNATURE = re.compile(rf"-?{_WORD}/(?:0|[1-9][0-9]*)"), '"verdict/2"'
_LISTS = {
    "reads": _SIGNATURE,
    "provides": _SIGNATURE,
    "decides": _SIGNATURE,
    "constants": (re.compile(_WORD), '"margin"'),
    "externals": (re.compile(rf"{IDENTIFIER.pattern}(?:\.{IDENTIFIER.pattern})*"), '"llm.text"'),
}
KEYS = ("name", "version", "engine", "description", "dependencies", *_LISTS, "python")


def is_name(text: object) -> TypeGuard[str]:
    return isinstance(text, str) and bool(_NAME.fullmatch(text))


def checked_name(text: object, kind: str) -> str:
    if not is_name(text):
        hint = "use up to 64 lower-case letters, digits and hyphens, as in late-fees"
        raise InputError(f"{text!r} cannot name a {kind}", hint=hint)
    return text


def key_of(name: str) -> str:
    """`late-fees` and `late_fees` are one name, since both give their private predicates the same prefix."""
    return name.replace("_", "-")


@dataclass(frozen=True)
class Manifest:
    source: Source
    name: str
    version: Version
    engine: SpecifierSet
    description: str
    dependencies: tuple[Requirement, ...]
    reads: tuple[str, ...]
    provides: tuple[str, ...]
    decides: tuple[str, ...]
    constants: tuple[str, ...]
    externals: tuple[str, ...]
    python: str | None
    keys: tuple[str, ...]
    """The keys that the file has."""

    @property
    def public(self) -> set[str]:
        return {signature.lstrip("-") for signature in (*self.reads, *self.provides)}

    def locate(self, key: str, entry: str = "") -> Location:
        return _locate(self.source, key, entry)


def _locate(source: Source, key: str, entry: str = "") -> Location:
    """The line of a key, or an entry of its list. tomllib keeps no places."""
    found = re.search(rf"^[ \t]*\[?{re.escape(key)}\b", source.text, re.MULTILINE)
    start, end = found.span() if found else (0, 0)
    if entry and (inner := source.text.find(entry, end)) >= 0:
        start, end = inner, inner + len(entry)
    return Location(source, start, end)


def read_manifest(folder: Path) -> Manifest:
    source = read_source(folder / FILE_NAME, Limits(file_mb=1))
    try:
        return _Reader(source, tomllib.loads(source.text)).manifest()
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid TOML: {error}", hint="`tenet pack new` writes one") from None


class _Reader:
    def __init__(self, source: Source, table: Mapping[str, Any]) -> None:
        self._source = source
        self._table = table

    def manifest(self) -> Manifest:
        name, version, engine = self._text("name", None), self._text("version", None), self._text("engine", "")
        try:
            return Manifest(
                source=self._source,
                name=checked_name(name, "pack"),
                version=Version(version),
                engine=SpecifierSet(engine),
                description=self._text("description", ""),
                dependencies=self._dependencies(),
                python=self._text("python", "") or None,
                keys=tuple(self._table),
                **{key: self._names(key) for key in _LISTS},
            )
        except InvalidVersion:
            raise self._error("version", f"{version!r} is not a version", 'write version = "1.0.0"') from None
        except InvalidSpecifier:
            raise self._error("engine", f"{engine!r} is not a range", 'write engine = ">=0.1,<0.2"') from None
        except InputError as error:
            raise (error if error.location else self._error("name", error.message, error.hint)) from None

    def _error(self, key: str, message: str, hint: str | None, entry: str = "") -> InputError:
        return InputError(message, _locate(self._source, key, entry), hint)

    def _text(self, key: str, default: str | None) -> str:
        value = self._table.get(key, default)
        if not isinstance(value, str):
            problem = f"the manifest has no `{key}`" if value is None else f"`{key}` must be text"
            raise self._error(key, problem, f'write {key} = "..."')
        return value

    def _texts(self, key: str, example: str) -> list[str]:
        value = self._table.get(key, [])
        if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
            raise self._error(key, f"`{key}` must be a list of texts", f"write {key} = [{example}]")
        return value

    def _names(self, key: str) -> tuple[str, ...]:
        pattern, example = _LISTS[key]
        for entry in (entries := self._texts(key, example)):
            if not pattern.fullmatch(entry):
                hint = "two underscores mark a private name" if "__" in entry else f"write it like {example}"
                raise self._error(key, f"{entry!r} cannot stand in `{key}`", hint, entry)
        return tuple(dict.fromkeys(entries))

    def _dependencies(self) -> tuple[Requirement, ...]:
        found = []
        for entry in self._texts("dependencies", '"kernel>=0.1"'):
            try:
                needed = Requirement(entry)
            except InvalidRequirement:
                needed = None
            if not needed or needed.url or needed.extras or needed.marker or not is_name(needed.name):
                hint = 'write a pack\'s name and perhaps a range, as in "kernel>=0.1,<0.2"; nothing is ever fetched'
                raise self._error("dependencies", f"{entry!r} is not a dependency", hint, entry)
            found.append(needed)
        return tuple(found)
