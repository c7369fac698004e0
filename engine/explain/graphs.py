"""An explanation as numbered steps and the edges between them: JSON, Mermaid and DOT."""

from __future__ import annotations

import re
from typing import Any

from engine.explain.captions import Captions
from engine.explain.steps import Step
from engine.terms.values import write_value

_MERMAID_MARKUP = re.compile(r"[^\w ,.()=/+'-]")
_GIVEN = ("told", "call")


def _numbered(root: Step) -> dict[Step, int]:
    return {step: number for number, step in enumerate(root.walk())}


def as_dict(root: Step) -> dict[str, Any]:
    numbers, captions = _numbered(root), Captions()
    steps = [
        {
            "kind": step.kind,
            "text": step.text,
            "note": step.note,
            "atom": step.atom and str(step.atom),
            "location": step.location and captions.place(step.location)._asdict(),
            "bindings": {name: write_value(value) for name, value in step.bindings.items()},
            "details": step.details,
            "children": [numbers[child] for child in step.children],
        }
        for step in numbers
    ]
    return {"steps": steps}


def as_mermaid(root: Step) -> str:
    numbers, captions, lines = _numbered(root), Captions(), ["flowchart TD"]
    for step, number in numbers.items():
        parts = (_MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", part) for part in captions.of(step) if part)
        label = f'"{"<br>".join(parts)}"'
        lines.append(f"  n{number}([{label}])" if step.kind in _GIVEN else f"  n{number}[{label}]")
        lines += [f"  n{number} --> n{numbers[child]}" for child in step.children]
    return "\n".join(lines)


def as_dot(root: Step) -> str:
    numbers, captions, lines = _numbered(root), Captions(), ["digraph explanation {", "  node [shape=box];"]
    for step, number in numbers.items():
        # Graphviz reads HTML entities even in a plain label.
        parts = (part.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for part in captions.of(step))
        label = "\\n".join(filter(None, parts))
        lines.append(f'  n{number} [label="{label}"{", style=rounded" * (step.kind in _GIVEN)}];')
        lines += [f"  n{number} -> n{numbers[child]};" for child in step.children]
    return "\n".join([*lines, "}"])
