"""`export`: Markdown notes for an Obsidian vault. Words from a user or a model are escaped, and stay words."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from engine import Graph, InputError
from engine.reasoning.council import results as r
from engine.reasoning.council import sentences as say
from engine.reasoning.council.index import Index
from engine.reasoning.council.record import Record
from engine.reasoning.council.reputation import reputations

_HEAD = '---\ngenerator: "tenet-council"\nformat: 1\n'
_ACTIVE = re.compile(r"[\\`*_\[\]<>#|$%=~^&!{}@]|:(?=[:/])|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"\\{found[0]}", " ".join(_UNPRINTABLE.sub(" ", text).split()))


def _stems(titles: Mapping[str, str]) -> dict[str, str]:
    """File names of ASCII letters, digits and hyphens, distinct even where case does not count."""
    stems: dict[str, str] = {}
    taken = {"council"}
    for key, title in titles.items():
        letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall("[a-z0-9]+", letters))[:64].rstrip("-")
        while stem in taken:
            stem += "-x"
        taken.add(stems.setdefault(key, stem))
    return stems


def _note(properties: Mapping[str, object], title: str, sections: Mapping[str, Iterable[str]]) -> str:
    front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in properties.items())
    parts = [f"{_HEAD}{front}---", f"# {escaped(title)}"]
    for heading, lines in sections.items():
        if listed := "\n".join(f"- {line}" for line in lines):
            parts.append(f"## {heading}\n\n{listed}")
    return "\n\n".join(parts) + "\n"


def _deliberation(held: r.Deliberation, events: Sequence[r.Event], links: Mapping[str, str]) -> str:
    sections = {name: list(map(escaped, lines)) for name, lines in say.deliberation(held).items()}
    sections["Precedents"] = [
        f"{links.get(each.id, escaped(each.id))}: similarity {each.similarity}, then {escaped(each.validity)}"
        for each in held.precedents
    ]
    sections["Seats"] = [f"{links[f'seat {each.seat}']}, weight {each.weight}" for each in held.seats]
    sections["History"] = [escaped(say.event(event)) for event in reversed(events)]
    properties = {"date": held.date, "status": held.status, "validity": held.validity, "tags": ["council/deliberation"]}
    return _note(properties, held.question, {"Verdict": [escaped(say.verdict(held))], **sections})


def notes(graph: Graph, index: Index) -> dict[str, str]:
    record, seats = Record(graph), reputations(graph)
    held = [record.deliberation(d) for d in record.ids()]
    titles = {each.id: f"council {each.id} {each.question}" for each in held}
    stems = _stems(titles | {f"seat {each.seat}": f"seat {each.seat}" for each in seats})
    links = {key: f"[[{stem}]]" for key, stem in stems.items()}
    events, staked = defaultdict(list), defaultdict(list)
    for event in index.events():
        events[event.subject.partition("/")[0]].append(event)
    files = {}
    for each in held:
        files[f"{stems[each.id]}.md"] = _deliberation(each, events[each.id], links)
        for forecast in each.forecasts:
            staked[forecast.seat].append(f"{links[each.id]}: {escaped(say.forecast(forecast))}")
    for seat in seats:
        sections = {"Reputation": [escaped(say.reputation(seat))], "Forecasts": staked[seat.seat]}
        properties = {"reputation": seat.reputation, "graded": seat.graded, "tags": ["council/seat"]}
        files[f"{stems[f'seat {seat.seat}']}.md"] = _note(properties, seat.seat, sections)
    contents = {
        "Deliberations": [f"{links[each.id]}: {escaped(each.verdict)}, {each.status}" for each in reversed(held)],
        "Seats": [f"{links[f'seat {seat.seat}']}: {seat.reputation}" for seat in seats],
    }
    return {"council.md": _note({"tags": ["council"]}, "The council", contents), **files}


def write_notes(folder: Path, files: Mapping[str, str]) -> None:
    """Replace the notes of an earlier export. If any name is taken by another file, nothing is written."""
    try:
        for path in (folder / name for name in files):
            if path.is_symlink() or (path.exists() and b"tenet-council" not in path.read_bytes()[:200]):
                raise InputError(f"{path} exists, and is not a note of the council", hint="name another folder")
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"the notes cannot be written to {folder}: {error.strerror}", hint="name a folder") from None
