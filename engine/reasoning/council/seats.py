"""The file of seats."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine import InputError, Limits
from engine.config import check_table
from engine.resources import resource
from engine.tables.text import read_text

FORMAT = 1
KINDS = ("claim", "objection", "unknown", "forecast", "action", "framing")
MAX_SEATS = 50
SHIPPED_SEATS = resource("rules") / "council-sitting" / "seats.toml"

_FIELDS = {"charge": str, "owes": list[str]}
_NAME = re.compile(r"(?!not\Z|default\Z)[a-z][a-z0-9_]{0,39}")


class Seat(NamedTuple):
    name: str
    """Also the role of its model calls."""
    charge: str
    owes: tuple[str, ...]


def read_seats(file: str | os.PathLike[str] | None = None, bench: Sequence[str] = ()) -> list[Seat]:
    """The seats of a file, by default the fourteen shipped ones, in its order. `bench` names those to keep."""
    path = Path(file or SHIPPED_SEATS)
    try:
        tables = tomllib.loads(read_text(path, Limits(file_mb=1)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}", hint="`tenet council init` writes an example") from None
    if tables.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path}: this Tenet reads seats of format {FORMAT} alone", hint="upgrade Tenet")
    entries = tables.get("seats")
    if not isinstance(entries, dict) or not 0 < len(entries) <= MAX_SEATS:
        raise InputError(f"{path} must have 1 to {MAX_SEATS} seats", hint="write each as a table, [seats.NAME]")
    seats = [_seat(path, name, entry) for name, entry in entries.items()]
    names = [seat.name for seat in seats]
    if len(set(names)) < len(names):
        raise InputError(f"{path} has two seats whose names differ only in case", hint="rename one")
    wanted = {name.lower() for entry in bench for name in re.findall(r"[^,\s]+", entry)}
    if unknown := wanted.difference(names):
        raise InputError(f"there is no seat called {min(unknown)!r}", hint=f"the seats are {', '.join(names)}")
    return [seat for seat in seats if not wanted or seat.name in wanted]


def _seat(path: Path, name: str, entry: Any) -> Seat:
    if not _NAME.fullmatch(name.lower()):
        raise InputError(f"{path}: {name!r} cannot name a seat", hint="use letters, digits and _, as in risk_officer")
    if isinstance(entry, dict) and entry.keys() != _FIELDS.keys():
        hint = f"its model is named with --llm {name}=SPEC, or under [models] in tenet.toml"
        raise InputError(f"{path}: the seat {name} must have `charge` and `owes`, and nothing else", hint=hint)
    check_table(path, f"seats.{name}", entry, _FIELDS)
    charge, owes = entry["charge"], entry["owes"]
    if not 0 < len(charge.strip()) <= 2000:
        raise InputError(f"{path}: the charge of {name} must be text of up to 2,000 characters")
    if not all(kind.lower() in KINDS for kind in owes):
        raise InputError(f"{path}: `owes` of {name} is not valid", hint=f"list any of {', '.join(KINDS)}")
    return Seat(name.lower(), charge.strip(), tuple(dict.fromkeys(kind.lower() for kind in owes)))
