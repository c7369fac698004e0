"""One predicate's atoms, or one section of a state: a run that is shared, and the changes made since."""

from __future__ import annotations

import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Collection, ItemsView, Iterator, Mapping, Sequence
from typing import Any, Protocol

from engine.terms.columns import arguments, arity_of, columns
from engine.view.runs import PAGE_SIZE, Places, Run

Row = tuple[Any, ...]
"""The texts of an atom's arguments, and then its rank."""
Bucket = dict[str, Row]

_UNCHANGED: Any = object()
_NOTHING = Run()
_WORTH_FILLING = 12
"""An index that has been asked for a key for every so many atoms will likely be asked for the rest."""


def getter(places: Sequence[int]) -> Callable[[Sequence[Any]], Any]:
    """Picks an index's key from a row: one text, or a tuple of them."""
    return operator.itemgetter(*places) if places else lambda _: ()


class Readable(Protocol):
    """What the matcher needs of a predicate."""

    def __len__(self) -> int: ...
    def get(self, key: str, /) -> Any: ...
    def index(self, places: Places) -> Mapping[Any, Bucket]: ...


class Table(Mapping[str, Any]):
    """No value is None. For a predicate, the name is its signature and the values are ranks."""

    __slots__ = ("base", "changes", "name", "size", "watchers")

    def __init__(self, name: str, base: Run = _NOTHING, changes: dict[str, Any] | None = None, size: int = -1) -> None:
        self.name = name
        self.base = base
        self.changes = {} if changes is None else changes
        """What differs from the base. None stands for a key that has gone."""
        self.size = base.size if size < 0 else size
        self.watchers: dict[object, Any] = {}
        """The indexes. Each is told of every change, and answers whether it is still worth keeping."""

    @classmethod
    def of(cls, name: str, entries: Mapping[str, Any]) -> Table:
        keys = sorted(entries)
        return cls(name, Run(keys, list(map(entries.__getitem__, keys))))

    def copy(self) -> Table:
        return Table(self.name, self.base, dict(self.changes), self.size)

    def __len__(self) -> int:
        return self.size

    def get(self, key: str, default: Any = None) -> Any:
        if (value := self.changes.get(key, _UNCHANGED)) is _UNCHANGED:
            value = self.base.get(key)
        return default if value is None else value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.atoms())

    def atoms(self) -> list[str]:
        """The keys, sorted."""
        keys, changes = self.base.keys(), self.changes
        if not changes:
            return keys
        kept = [key for key in keys if key not in changes]
        kept += [key for key, value in changes.items() if value is not None]
        kept.sort()
        return kept

    def some(self, count: int) -> list[str]:
        """About so many keys, without reading the rest."""
        pages = itertools.islice(self.base.pages(), count // PAGE_SIZE + 1)
        return [
            *(key for page in pages for key in page.keys if key not in self.changes),
            *filter(self.__contains__, self.changes),
        ]

    def whole(self) -> dict[str, Any]:
        entries = dict(zip(self.base.keys(), self.base.values(), strict=True)) | self.changes
        for key, value in self.changes.items():
            if value is None:
                del entries[key]
        return entries

    def items(self) -> ItemsView[str, Any]:
        return self.whole().items()

    def put(self, key: str, value: Any) -> Any:
        """Set a value, or with None delete it. Returns the former one."""
        changes, stored = self.changes, self.base.get(key)
        old = changes.get(key, stored)
        if value == old:
            return old
        if value == stored:
            del changes[key]
        else:
            changes[key] = value
        self.size += (old is None) - (value is None)
        if self.watchers:
            args = arguments(key)
            for name, watcher in list(self.watchers.items()):
                if not watcher.change(key, args, value):
                    del self.watchers[name]
        return old

    def room(self) -> int:
        """How many changes are borne before a new run is made, which costs as much as the table is large."""
        return 256 + self.base.size // 16

    def index(self, places: Places) -> Index:
        index: Index | None = self.watchers.get(places)
        if index is None or len(index) > index.most:
            index = self.watchers[places] = Index(self, places)
        return index

    def having(self, places: Places, texts: Sequence[str]) -> list[str]:
        """The atoms with these arguments, sorted."""
        return sorted(self.index(places)[texts[0] if len(texts) == 1 else tuple(texts)]) if places else self.atoms()


class Index(dict[Any, Bucket]):
    """By key, the rows that have it. A bucket is made when it is first asked for, and then kept up to date."""

    __slots__ = ("_arity", "_base", "_key", "_name", "_places", "_waiting", "most")

    def __init__(self, table: Table, places: Places) -> None:
        self._base, self._places, self._key = table.base, places, getter(places)
        self._name, self._arity = table.name.rpartition("/")[0], arity_of(table.name)
        self._waiting: dict[Any, dict[str, Row | None]] = {}
        """The changes to buckets that have not been made."""
        self.most = 1000 + 2 * table.size + len(table.changes)
        """With more keys than this, most are of atoms that do not hold."""
        for atom, rank in table.changes.items():
            self.change(atom, arguments(atom), rank)

    def __missing__(self, key: Any) -> Bucket:
        bucket: Bucket = {}
        if self._base.size:
            if not self._places or len(self) > 16 + self._base.size // _WORTH_FILLING:
                self._fill()
                return self[key]
            key_of = self._key
            for atom, rank in self._base.having(self._name, self._arity, self._places, key):
                if key_of(args := arguments(atom)) == key:
                    bucket[atom] = (*args, rank)
        self[key] = bucket
        if key in self._waiting:
            self._catch_up(bucket, self._waiting.pop(key))
        return bucket

    def _fill(self) -> None:
        """Make all the buckets at once, which is several times quicker than one by one."""
        buckets: dict[Any, Bucket] = defaultdict(dict)
        for atoms, ranks in self._base.pieces():
            rows = list(zip(*columns(atoms, range(self._arity)), ranks, strict=True))
            for atom, row, key in zip(atoms, rows, map(self._key, rows), strict=True):
                buckets[key][atom] = row
        for key, changes in self._waiting.items():
            self._catch_up(buckets[key], changes)
        buckets.update(self)
        self.update(buckets)
        self._base, self._waiting = _NOTHING, {}

    @staticmethod
    def _catch_up(bucket: Bucket, changes: dict[str, Row | None]) -> None:
        for atom, row in changes.items():
            if row is None:
                bucket.pop(atom, None)
            else:
                bucket[atom] = row

    def change(self, atom: str, args: list[str], rank: int | None) -> bool:
        if (bucket := self.get(key := self._key(args))) is None:
            waiting = self._waiting.setdefault(key, {})
            waiting[atom] = None if rank is None else (*args, rank)
            return len(self._waiting) <= self.most >= len(waiting)
        if rank is None:
            bucket.pop(atom, None)
        else:
            bucket[atom] = (*args, rank)
        return True


class Earlier:
    """A predicate as it was before some atoms came and went."""

    def __init__(self, table: Readable, name: str, added: Collection[str], removed: Collection[str]) -> None:
        self._table, self._added = table, set(added)
        self._removed = Table(name, changes=dict.fromkeys(removed, 0), size=len(removed))
        self._indexes: dict[Places, _EarlierIndex] = {}

    def __len__(self) -> int:
        return len(self._table) - len(self._added) + len(self._removed)

    def get(self, key: str, /) -> Any:
        return 0 if key in self._removed.changes else None if key in self._added else self._table.get(key)

    def index(self, places: Places) -> Mapping[Any, Bucket]:
        if places not in self._indexes:
            self._indexes[places] = _EarlierIndex(self._table.index(places), self._added, self._removed.index(places))
        return self._indexes[places]


class _EarlierIndex(dict[Any, Bucket]):
    def __init__(self, now: Mapping[Any, Bucket], added: set[str], removed: Index) -> None:
        self._now, self._added, self._removed = now, added, removed

    def __missing__(self, key: Any) -> Bucket:
        bucket = self[key] = self._now[key] | self._removed[key]
        for atom in bucket.keys() & self._added if len(bucket) > len(self._added) else self._added.intersection(bucket):
            del bucket[atom]
        return bucket
