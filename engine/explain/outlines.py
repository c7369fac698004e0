"""An explanation as an indented tree: plain text, rich and HTML."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from engine.explain.captions import Caption, Captions
from engine.explain.steps import Step

if TYPE_CHECKING:
    from rich.console import RenderableType

_DEEPEST = 16
"""Below this a proof continues as a tree of its own, or indentation would make the output quadratic."""
_OPEN_LEVELS = 4
_COLOURS = {
    "told": "green",
    "chosen": "magenta",
    "call": "cyan",
    "changed": "yellow",
    "excluded": "yellow",
    "note": "dim",
}
_COLOURS |= dict.fromkeys(("missing", "failed", "fell", "violated", "conflict"), "red")


class _Row(NamedTuple):
    depth: int
    last: bool
    kind: str
    caption: Caption
    opens: bool
    """Whether the rows that follow are its children."""


def _rows(root: Step) -> Iterator[_Row]:
    captions, written = Captions(), set()
    trees, postponed = deque([root]), {root}
    while trees:
        stack = [(trees.popleft(), 0, True)]
        while stack:
            step, depth, last = stack.pop()
            if depth == _DEEPEST and step.children and step not in written and step not in postponed:
                postponed.add(step)
                trees.append(step)
            caption = captions.of(step)
            if step.children and (step in written or (depth and step in postponed)):
                where = "(see above)" if step in written else "(see below)"
                yield _Row(depth, last, step.kind, Caption(caption.text, where, ""), False)
                continue
            written.add(step)
            yield _Row(depth, last, step.kind, caption, bool(step.children))
            stack += [(child, depth + 1, not index) for index, child in enumerate(reversed(step.children))]


def as_text(root: Step) -> str:
    lines: list[str] = []
    margins: list[str] = []
    for depth, last, _, (text, note, rule), opens in _rows(root):
        if depth:
            margin = margins[depth - 1]
            lead, below = margin + ("└─ " if last else "├─ "), margin + ("   " if last else "│  ")
        else:
            lead, below = "\n" * bool(lines), ""
        margins[depth:] = [below]
        lines.append(f"{lead}{text}  {note}" if note else lead + text)
        if rule:
            lines.append(f"{below}{'│' if opens else ' '}  {rule}")
    return "\n".join(lines)


def as_rich(root: Step) -> RenderableType:
    from rich.console import Group
    from rich.text import Text
    from rich.tree import Tree

    trees: list[Tree] = []
    path: list[Tree] = []
    for depth, _, kind, (text, note, rule), _ in _rows(root):
        label = Text.assemble((text, _COLOURS.get(kind, "bold")), note and f"  {note}", (rule and f"\n{rule}", "dim"))
        path[depth:] = [path[depth - 1].add(label) if depth else Tree(label, guide_style="dim")]
        if not depth:
            trees.append(path[0])
    return trees[0] if len(trees) == 1 else Group(*trees)


def as_html(root: Step) -> str:
    import html

    parts, unclosed = ['<div style="text-align:left">'], 0
    for depth, _, _, caption, opens in _rows(root):
        parts.append("</details>" * (unclosed - depth))
        unclosed = depth + opens
        text, note, rule = map(html.escape, caption)
        label = f"<code>{text}</code> {note}" + (f'<br><small style="opacity:.7">{rule}</small>' if rule else "")
        style = ' style="margin-left:1.5em"' if depth else ""
        if opens:
            parts.append(f"<details{' open' * (depth < _OPEN_LEVELS)}{style}><summary>{label}</summary>")
        else:
            parts.append(f"<div{style}>{label}</div>")
    return "".join(parts) + "</details>" * unclosed + "</div>"
