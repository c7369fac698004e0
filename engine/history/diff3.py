"""The three-way merge of texts, by line, as git makes it."""

from __future__ import annotations

import re
import tempfile
from typing import NamedTuple

# git refuses edits to lines that touch. Rules stand one to a line, so these marks keep the lines apart.
_LINE = "(\n:{}\n)\n"
_MARKED = re.compile(r"^:(.*)", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7}[^\n]*\n(.*?)^={7}\n(.*?)^>{7}[^\n]*\n", re.MULTILINE | re.DOTALL)


class Merged(NamedTuple):
    """Each has all edits that do not conflict, and one side's lines where they do. With no conflict they are equal."""

    mine: str
    theirs: str


def merge_texts(base: str, mine: str, theirs: str) -> Merged:
    import pygit2

    with tempfile.TemporaryDirectory(prefix="tenet-", ignore_cleanup_errors=True) as folder:
        store = pygit2.init_repository(folder, bare=True)
        marked = ("".join(map(_LINE.format, text.split("\n"))).encode() for text in (base, mine, theirs))
        entries = (pygit2.IndexEntry("text", store.create_blob(data), pygit2.enums.FileMode.BLOB) for data in marked)
        result = store.merge_file_from_index(next(entries), next(entries), next(entries))
    assert not isinstance(result, str)
    if not result.contents:  # git takes it for binary.
        return Merged(mine, theirs)
    return Merged(*("\n".join(_MARKED.findall(_CONFLICT.sub(side, result.contents))) for side in (r"\1", r"\2")))
