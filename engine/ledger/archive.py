"""The whole history as JSON Lines: a header, revisions, branches, calls, signatures, and a hash of those lines."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from engine.errors import InputError, LedgerError
from engine.externals.calls import Call
from engine.ledger.branches import MAIN
from engine.ledger.files import beside, restoring
from engine.ledger.revision import Revision, Signature, encode
from engine.ledger.state import State, apply_edits
from engine.ledger.store import Ledger

VERSION = 1

_HEADER = "tenet-history"
_BOM = b"\xef\xbb\xbf"
_STATES_IN_MEMORY = 8
_CALLS_AT_ONCE = 1000


def write_history(ledger: Ledger, stream: IO[str]) -> None:
    """Write the ledger as it stands at one moment. The text is ASCII, so the stream's encoding does not matter."""
    running = hashlib.sha256()
    with ledger.reading():
        for entry in _entries(ledger):
            line = encode(entry) + "\n"
            running.update(line.encode())
            stream.write(line)
    stream.write(encode({"end": running.hexdigest()}) + "\n")


def _entries(ledger: Ledger) -> Iterator[dict[str, object]]:
    ledger.verify()  # Or a restore would seal afresh what had been tampered with.
    yield {_HEADER: VERSION}
    for revision in ledger.all_revisions():
        yield {"revision": revision._asdict()}
    for name, head in ledger.branches().items():
        yield {"branch": {"name": name, "head": head}}
    for call in ledger.calls():
        yield {"call": vars(call)}
    for signature in ledger.signatures():
        yield {"signature": signature._asdict()}


def is_history(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a history dump does, of any version."""
    try:
        file = Path(path).resolve()
        # Reading a ledger that is open, as its log shows, would drop this process's locks on it.
        if not file.is_file() or beside(file, "-wal").exists():
            return False
        with file.open("rb") as stream:
            return stream.read(64).removeprefix(_BOM).startswith(f'{{"{_HEADER}":'.encode())
    except (OSError, ValueError):
        return False


def read_history(path_of_dump: str | os.PathLike[str], path_of_new_ledger: str | os.PathLike[str]) -> int:
    """Load a dump into a new ledger, and return the number of revisions. A refusal leaves no file."""
    dump, target = Path(path_of_dump), Path(path_of_new_ledger)
    with restoring(dump, target) as draft:
        if not dump.exists():
            raise LedgerError(f"{dump} does not exist")
        if not is_history(dump):
            raise LedgerError(f"{dump} is not a history dump", hint="`tenet dump --db FILE --history` writes one")
        with Ledger(draft, sync="normal") as ledger:
            ledger.database.name = str(target)
            _load(dump, ledger)
            return ledger.verify()


def _load(dump: Path, ledger: Ledger) -> None:
    loader = _Loader(ledger)
    running = hashlib.sha256()
    number = 0
    try:
        with dump.open("rb") as stream:
            for number, raw in enumerate(stream, 1):
                # An editor or a version control system may have changed the line ends.
                line = raw.removeprefix(_BOM).rstrip(b"\r\n")
                ((kind, content),) = json.loads(line).items()
                if kind == "end":
                    if content != running.hexdigest():
                        raise InputError("an earlier line was changed, added or removed")
                    if any(rest.strip() for rest in stream):
                        raise InputError("text follows the end")
                    loader.flush()
                    return
                running.update(line + b"\n")
                if number > 1:
                    loader.add(kind, content)
                elif content != VERSION:
                    raise LedgerError(
                        f"{dump} is a dump of version {content}, and this version of Tenet reads {VERSION}",
                        hint="upgrade Tenet",
                    )
        raise InputError("it is cut short")
    except (InputError, ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        problem = error.message if isinstance(error, InputError) else "the line is not a valid entry"
        raise LedgerError(f"{dump} is damaged at line {number}: {problem}", hint="dump the ledger again") from error


def _all_are(kind: type, *values: object) -> bool:
    return all(type(value) is kind for value in values)


def _is_well_typed(revision: Revision) -> bool:
    return (
        _all_are(str, revision.branch, revision.time, revision.author, revision.message)
        and _all_are(list, revision.added, revision.removed)
        and _all_are(str, *revision.added, *revision.removed)
        and all(
            type(value) in (str, int) or value is None for keys in revision.edits.values() for value in keys.values()
        )
    )


class _Loader:
    """Commits each revision again, so the new ledger gets its snapshots as any other does."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._heads = {MAIN: 0}
        self._states: dict[str, State] = {}
        """The states of the branches written last, the newest at the end."""
        self._calls: list[Call] = []

    def add(self, kind: str, content: Any) -> None:
        if kind == "revision":
            self._commit(Revision(**content))
        elif kind == "branch":
            self._expect_head(content["name"], content["head"])
        elif kind == "call":
            self._calls.append(Call.from_json(encode(content)))
            if len(self._calls) == _CALLS_AT_ONCE:
                self.flush()
        elif kind == "signature":
            branch, key, revision, calls, text = signature = Signature(**content)
            if not (_all_are(str, branch, key, text) and _all_are(int, revision, calls)):
                raise TypeError
            self._ledger.add_signature(signature)
        else:
            raise KeyError(kind)

    def flush(self) -> None:
        self._ledger.record_calls(self._calls)
        self._calls.clear()

    def _expect_head(self, branch: str, head: int) -> None:
        if branch not in self._heads:
            self._ledger.create_branch(branch, head)
            self._heads[branch] = head
        if self._heads[branch] != head:
            raise InputError(f"`{branch}` should be at revision {head}, but is at {self._heads[branch]}")

    def _commit(self, revision: Revision) -> None:
        if not _is_well_typed(revision):
            raise TypeError
        number, parent, merged, branch, time, author, message, edits, added, removed, _ = revision
        self._expect_head(branch, parent)
        state = self._states.pop(branch) if branch in self._states else self._ledger.state(parent)
        apply_edits(state, edits)
        again = self._ledger.commit(
            branch, parent, edits, added, removed, state=state, author=author, message=message, merged=merged, time=time
        )
        if again != revision:
            raise InputError(f"revision {number} does not match its hash")
        self._heads[branch] = again.number
        self._states[branch] = state
        if len(self._states) > _STATES_IN_MEMORY:
            del self._states[next(iter(self._states))]
