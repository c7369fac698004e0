"""Recall by meaning, for a user who names an embedding model."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from typing import Protocol

_LEAST_COSINE = 0.35


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors that were stored under another name are made again."""

    def embed(self, texts: Sequence[str], /) -> Sequence[Sequence[float]]:
        """One vector of length 1 for each text."""


def nearest(db: sqlite3.Connection, embedder: Embedder, text: str, limit: int) -> list[tuple[int, float]]:
    """The index's entries whose questions are closest to the text. This compares it with every one of them."""
    import numpy

    lacking = "SELECT number, summary FROM entries WHERE number NOT IN (SELECT number FROM vectors WHERE model = ?)"
    new = db.execute(lacking, (embedder.name,)).fetchall()
    texts = [text, *(json.loads(summary)["question"] for _, summary in new)]
    query, *made = numpy.asarray(embedder.embed(texts), dtype="<f4")
    rows = [(number, embedder.name, vector.tobytes()) for (number, _), vector in zip(new, made, strict=True)]
    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    stored = db.execute("SELECT number, vector FROM vectors").fetchall()
    cosines = numpy.frombuffer(b"".join(vector for _, vector in stored), "<f4").reshape(-1, len(query)) @ query
    best = numpy.argsort(cosines)[-limit:]
    return [(stored[place][0], min(1.0, float(cosines[place]))) for place in best if cosines[place] >= _LEAST_COSINE]
