"""A sorted map that never changes, so that tables, branches and revisions can share it. It is read page by page."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from engine.terms.columns import keys_of

Places = tuple[int, ...]

PAGE_SIZE = 512
_PAGES_AT_ONCE = 64
_SEARCHES_A_PASS, _SKIMS_A_PASS = 3, 50
"""Searching so many atoms, one by one or as a stored page, costs as much as putting one into a hash index."""
_PROBES_A_PASS = 20
"""Putting this many atoms into a dictionary costs as much as finding one by bisection."""


class Page:
    def __init__(self, keys: list[str], values: list[Any]) -> None:
        self.keys = keys
        self.values = values

    def may_hold(self, text: str) -> bool:
        """False only if no key has this text in it."""
        return True


class Run:
    """Sorted by text, which puts atoms with the same leading arguments side by side: that is its first index.

    Other arguments are found by searching the text, until that has cost as much as a hash index, which is then built.
    """

    digest: str | None = None
    """Its name in a ledger, once it has been stored or read."""

    def __init__(self, keys: Sequence[str] = (), values: Sequence[Any] = ()) -> None:
        starts = range(0, len(keys), PAGE_SIZE)
        self._start(len(keys))
        self._pages = {
            number: Page(list(keys[start : start + PAGE_SIZE]), list(values[start : start + PAGE_SIZE]))
            for number, start in enumerate(starts)
        }

    def _start(self, size: int) -> None:
        self.size = size
        self._pages = {}
        self._probes = 0
        self._whole: dict[str, Any] | None = None
        self._searched: Counter[Places] = Counter()
        self._hashed: dict[Places, dict[Any, list[int]]] = {}

    @functools.cached_property
    def firsts(self) -> list[str]:
        """The first key of each page."""
        return [page.keys[0] for page in self._pages.values()]

    def _load(self, number: int) -> Page:
        raise NotImplementedError

    def page(self, number: int) -> Page:
        return self._pages.get(number) or self._pages.setdefault(number, self._load(number))

    def pages(self) -> Iterator[Page]:
        return map(self.page, range(-(-self.size // PAGE_SIZE)))

    def pieces(self) -> Iterator[tuple[list[str], list[Any]]]:
        """The keys and values, so many at a time that what is made from them stays small."""
        pages = self.pages()
        while some := list(itertools.islice(pages, _PAGES_AT_ONCE)):
            yield [key for page in some for key in page.keys], [value for page in some for value in page.values]

    def keys(self) -> list[str]:
        return list(itertools.chain.from_iterable(page.keys for page in self.pages()))

    def values(self) -> list[Any]:
        return list(itertools.chain.from_iterable(page.values for page in self.pages()))

    def get(self, key: str) -> Any:
        if self._whole is not None:
            return self._whole.get(key)
        self._probes += 1
        if self._probes > self.size // _PROBES_A_PASS:
            self._whole = dict(zip(self.keys(), self.values(), strict=True))
        if not (number := bisect.bisect_right(self.firsts, key)):
            return None
        page = self._pages.get(number - 1) or self.page(number - 1)
        place = bisect.bisect_right(page.keys, key) - 1
        return page.values[place] if page.keys[place] == key else None

    def starting(self, prefix: str) -> list[tuple[str, Any]]:
        """The entries whose keys start with a text."""
        firsts = self.firsts
        found: list[tuple[str, Any]] = []
        for number in range(max(bisect.bisect_right(firsts, prefix) - 1, 0), len(firsts)):
            if found and not firsts[number].startswith(prefix):
                break
            page = self._pages.get(number) or self.page(number)
            keys = page.keys
            for place in range(bisect.bisect_left(keys, prefix), len(keys)):
                if not keys[place].startswith(prefix):
                    return found
                found.append((keys[place], page.values[place]))
        return found

    def having(self, name: str, arity: int, places: Places, key: Any) -> list[tuple[str, Any]]:
        """At least the atoms that have some arguments. `key` is their text, or for several the tuple of them."""
        if (hashed := self._hashed.get(places)) is not None:
            pages, found = self._pages, []
            for position in hashed.get(key, ()):
                page, place = pages[position // PAGE_SIZE], position % PAGE_SIZE
                found.append((page.keys[place], page.values[place]))
            return found
        texts = (key,) if len(places) == 1 else key
        if places[-1] == len(places) - 1:
            return self.starting(f"{name}({','.join(texts)}{')' if len(places) == arity else ','}")
        if places[0] == 0:
            found = self.starting(f"{name}({texts[0]},")
            self._searched[places] += len(found)
        else:
            text = f",{texts[-1]}{')' if places[-1] == arity - 1 else ','}"
            pages_with = [page for page in self.pages() if page.may_hold(text)]
            found = [(atom, page.values[n]) for page in pages_with for n, atom in enumerate(page.keys) if text in atom]
            self._searched[places] += (
                len(found) + len(pages_with) * PAGE_SIZE // _SEARCHES_A_PASS + self.size // _SKIMS_A_PASS + 1
            )
        if self._searched[places] > self.size:
            self._hash(places)
        return found

    def _hash(self, places: Places) -> None:
        hashed, positions = defaultdict(list), itertools.count()
        for atoms, _ in self.pieces():
            for key, position in zip(keys_of(atoms, places), positions, strict=False):
                hashed[key].append(position)
        self._hashed[places] = hashed
