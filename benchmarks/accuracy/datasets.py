"""The official files, read into items for the arms and, apart from those, a key for the scorer."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.accuracy.scoring import Answer, as_answer, last_answer
from engine import InputError, Limits
from engine.files import read_bytes
from engine.reasoning.numeric.adapters.finqa import origin
from engine.reasoning.numeric.documents import Document

ItemId = int | str


@dataclass(frozen=True)
class Item:
    """All that an arm gets to see."""

    id: ItemId
    question: str
    document: Document | None = None
    """The page that a FinQA question is about. A GSM8K problem holds its own numbers."""
    solutions: tuple[str, ...] = ()
    """Recorded solutions, without their authors' names."""


@dataclass
class Key:
    """What no arm gets to see. Items without gold are missing from it."""

    answers: dict[ItemId, Answer] = field(default_factory=dict)
    worked: dict[ItemId, str] = field(default_factory=dict)
    """The data set's own solutions."""


def _text(path: Path) -> str:
    try:
        return read_bytes(path, Limits(file_mb=1024)).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None


def _parse(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{first_line + error.lineno - 1}: this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}:{first_line}: this JSON has too long a number, or is nested too deeply") from None


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(_text(path).split("\n")):
        if line.strip():
            yield number, _parse(line, path, number + 1)


def read_gsm8k(path: Path) -> tuple[list[Item], Key]:
    items, key = [], Key()
    for number, row in _lines(path):
        if not isinstance(row, dict) or not isinstance(row.get("question"), str):
            raise InputError(f'{path}:{number + 1}: a GSM8K line is an object with a "question"')
        items.append(Item(number, row["question"]))
        if row.get("answer") not in (None, ""):
            worked, mark, final = str(row["answer"]).rpartition("####")
            if (gold := last_answer(final)) is None:
                raise InputError(f'{path}:{number + 1}: the "answer" does not end in a number')
            key.answers[number] = gold
            if worked.strip():
                key.worked[number] = worked + mark + final
    return items, key


def _strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


def _page(row: Mapping[str, Any], where: str) -> Document:
    """Only these three fields are passed on: the official files also mark the rows that hold the answer."""
    page = {name: row.get(name, []) for name in ("pre_text", "post_text", "table")}
    table = page["table"]
    if not (isinstance(table, list) and all(map(_strings, [page["pre_text"], page["post_text"], *table]))):
        raise InputError(f'{where}: "pre_text", "post_text" and each row of "table" are lists of strings')
    return Document.from_finqa(page)


def _gold(written: object, where: str) -> Answer:
    if (gold := last_answer(written, finqa=True) if isinstance(written, str) else as_answer(written)) is None:
        raise InputError(f'{where}: "exe_ans" is no number, and neither "yes" nor "no"')
    return gold


def read_finqa(path: Path) -> tuple[list[Item], Key]:
    rows = _parse(_text(path), path)
    if not isinstance(rows, list):
        raise InputError(f"{path}: a FinQA file is one JSON list")
    items: dict[ItemId, Item] = {}
    key = Key()
    for number, row in enumerate(rows, 1):
        where = f"{path}, entry {number}"
        match row:
            case {"id": str(name) | int(name), "qa": {"question": str(question)} as qa}:
                if name in items:
                    raise InputError(f"{where}: the id {name!r} is used twice")
                items[name] = Item(name, question, _page(row, where))
                if qa.get("exe_ans") not in (None, ""):
                    key.answers[name] = _gold(qa["exe_ans"], where)
                if isinstance(program := qa.get("program"), str) and program:
                    key.worked[name] = program
            case _:
                raise InputError(f'{where}: a FinQA entry has an "id", and a "qa" with a "question"')
    return list(items.values()), key


def with_recorded(items: Sequence[Item], paths: Sequence[Path]) -> list[Item]:
    """The items with their recorded solutions, ordered by hash: the order of the files tells an arm nothing."""
    texts: dict[str, list[str]] = {str(item.id): [] for item in items}
    for path in {path.resolve(): path for path in paths}.values():
        used = False
        for number, row in _lines(path):
            match row:
                case {"id": str(name) | int(name), "text": str(text)}:
                    if str(name) in texts:
                        texts[str(name)].append(text.encode(errors="replace").decode())
                        used = True
                case _:
                    raise InputError(f'{path}:{number + 1}: a recorded line is an object with an "id" and a "text"')
        if not used:
            raise InputError(f"{path} has no solution to any of these items", hint="a GSM8K id is the 0-based line")
    return [dataclasses.replace(item, solutions=tuple(sorted(texts[str(item.id)], key=_hash))) for item in items]


def on_other_pages(items: Sequence[Item]) -> list[Item]:
    """Each question with the page of an item of another company, drawn with a fixed seed."""
    draw, companies = random.Random(0), {item.id: origin(item.id)[1] for item in items}
    if len(set(companies.values())) < 2:
        raise InputError(
            "--other-pages needs FinQA items of several companies, with ids such as ADI/2009/page_49.pdf-1"
        )

    def moved(item: Item) -> Item:
        while companies[(other := draw.choice(items)).id] == companies[item.id]:
            pass
        return dataclasses.replace(item, document=other.document)

    return list(map(moved, items))


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


@dataclass(frozen=True)
class DataSet:
    name: str
    read: Callable[[Path], tuple[list[Item], Key]]
    home: str
    """The folder of the official files."""
    files: tuple[str, ...]
    """The first is the default."""


GSM8K = DataSet(
    "gsm8k",
    read_gsm8k,
    "https://raw.githubusercontent.com/openai/grade-school-math/master/grade_school_math/data",
    ("test.jsonl", "train.jsonl"),
)
FINQA = DataSet(
    "finqa",
    read_finqa,
    "https://raw.githubusercontent.com/czyssrs/FinQA/main/dataset",
    ("dev.json", "test.json", "train.json", "private_test.json"),
)
