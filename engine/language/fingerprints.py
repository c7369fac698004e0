"""Short names for what rules mean, which do not depend on where the rules stand or on what stands beside them."""

from __future__ import annotations

import hashlib
import re

from engine.language import syntax as s
from engine.terms.values import RESERVED, STRING

_FRESH = re.compile(rf"{STRING}|({s.FRESH}[A-Z]\d+)")


def fingerprint(*nodes: s.Node) -> str:
    numbers: dict[str, int] = {}
    text = "\n".join(map(str, nodes))
    if s.FRESH in text:
        text = _FRESH.sub(lambda name: (name[1] and f"#{numbers.setdefault(name[1], len(numbers))}") or name[0], text)
    # The text does not say which divisions are exact.
    marks = [getattr(node, "exact", 0) or getattr(node, "decimal", 0) for node in s.find(s.Node, *nodes)]
    return hashlib.sha256(f"{text}\n{list(map(int, marks))}".encode()).hexdigest()[:16]


of_rule = s.remembered(fingerprint)


def helper_name(kind: str, *meaning: s.Node) -> str:
    return f"{RESERVED}{kind}_{fingerprint(*meaning)}"
