"""An invented benefits caseload: three CSV files with empty cells, and rules with decimals, dates and text.

clingo cannot run those rules, so its part is `plain.lp`, which reaches the same awards in whole pence.
"""

from __future__ import annotations

import csv
import datetime
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from benchmarks.updates.facts import Fact, Update, fact
from benchmarks.updates.program import Program, evolve, statements
from benchmarks.updates.workloads import Rules

_HERE = Path(__file__).parent
_TODAY = fact("today", '"2026-01-15"')
_EMPTY = '""'
_NOTES = {'"full-time student"': "student", '"Carer for mother"': "carer", '"SANCTION 2025"': "sanction"}


def _number(term: str) -> str:
    """An amount with two places in pence, or a date as yyyymmdd."""
    return re.sub(r"\D", "", term) or "none"


_COLUMNS: dict[str, dict[str, Callable[[str], str]]] = {
    "household": {
        "id": str,
        "postcode": lambda term: '"' + term.strip('"')[:2].upper() + '"',
        "tenure": str,
        "rent": _number,
        "savings": lambda term: _number(term).lstrip("0") or "0",
        "applied": _number,
    },
    "person": {
        **dict.fromkeys(("id", "household", "name"), str),
        "dob": _number,
        **dict.fromkeys(("role", "disabled", "status"), str),
        "visa_end": _number,
        "notes": lambda term: _NOTES.get(term, "none"),
    },
    "income": {
        **dict.fromkeys(("id", "person", "kind"), str),
        "amount": _number,
        "freq": str,
        "start": _number,
        "end": _number,
    },
    "today": {"day": _number},
}
"""The columns of each table, and how a cell is written for clingo."""


@dataclass(frozen=True)
class Caseload(Program):
    def files(self, folder: Path) -> list[Path]:
        (rules := folder / "benefit.lp").write_text(self.rules.asp, encoding="utf-8")
        for name, columns in _COLUMNS.items():
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                rows = ([str(term).strip('"') for term in each.args] for each in self.facts if each.name == name)
                csv.writer(file).writerows([list(columns), *rows])
        return [rules, *(folder / f"{name}.csv" for name in _COLUMNS)]

    def plain(self, facts: list[Fact]) -> str:
        staged = (
            fact(name, *(write(str(term)) for write, term in zip(_COLUMNS[name].values(), args, strict=True)))
            for name, args in facts
        )
        return (_HERE / "plain.lp").read_text(encoding="utf-8") + statements(staged)

    def restate(self, atom: str) -> str:
        name, first, pence = re.split(r"[(,]", atom.removesuffix(")"))
        if name == "total_cost":
            return f"{name}({(Decimal(first) + Decimal(pence) / 100).normalize():f})"
        return f"{name}({first},{(Decimal(pence) / 100).normalize():f})"


class _Tables:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.adults: list[str] = []
        self.people = 0

    def _text(self, *choices: str) -> str:
        return f'"{self._rng.choice(choices)}"'

    def _sometimes(self, chance: float, term: str) -> str:
        return term if self._rng.random() < chance else _EMPTY

    def _day(self, first: int, last: int) -> str:
        return f'"{datetime.date(first, 1, 1) + datetime.timedelta(self._rng.randrange((last - first) * 365))}"'

    def household(self, number: int) -> list[Fact]:
        rng, name = self._rng, f'"H-{number:05}"'
        postcode = self._text("AB1 2CD", "ZE2 9XX", "ec1a 1bb", "M1 1AE", "HS3 3AB", "INVALID", "")
        tenure = rng.choice(["rent", "rent", "own", "social_rent"])
        rent = self._sometimes(0.8, f'"{rng.uniform(300, 1400):.2f}"')
        savings = self._sometimes(0.9, f'"{rng.expovariate(1 / 5000):.2f}"')
        members = ["head", "partner", "child", "child", "child"][: rng.choice([1, 1, 2, 2, 3, 4, 5])]
        row = fact("household", name, postcode, tenure, rent, savings, self._day(2024, 2026))
        return [row, *(self._person(name, role) for role in members)]

    def _person(self, household: str, role: str) -> Fact:
        self.people += 1
        person = f'"P-{self.people:06}"'
        if role != "child":
            self.adults.append(person)
        name = self._text("Ann O'Neil", "José Núñez", "bo li", "Kim", "Null")
        born = self._sometimes(0.98, self._day(2006, 2025) if role == "child" else self._day(1945, 2005))
        disabled, status = self._text("Y", *"NNNNN", ""), self._text(*["citizen"] * 8, "resident", "visa", "")
        visa_end, notes = self._sometimes(0.1, self._day(2025, 2028)), self._sometimes(0.5, self._rng.choice([*_NOTES]))
        return fact("person", person, household, name, born, role, disabled, status, visa_end, notes)

    def income(self, number: int) -> Fact:
        """With the amount last, since that is what a correction changes."""
        rng = self._rng
        kind = rng.choice(["wage", "wage", "self_employed", "pension", "disability_benefit"])
        frequency = rng.choice(["weekly", "monthly", "monthly", "annual"])
        days = self._day(2020, 2025), self._sometimes(0.2, self._day(2024, 2027))
        amount = f"{rng.uniform(20, 900):.2f}"
        return fact("income", f'"I-{number + 1}"', rng.choice(self.adults), kind, frequency, *days, amount)


def _in_order(income: Fact) -> Fact:
    return fact(income.name, *income.args[:3], income.args[-1], *income.args[3:-1])


def caseload(size: int, seed: int) -> Program:
    """Households and their members make three fifths of the rows. The rest are incomes, and those change."""
    rng = random.Random(seed)
    tables, asked = _Tables(rng), '"H-00000"'
    # The household that is asked about has an award whatever the seed.
    facts = [
        _TODAY,
        fact("household", asked, '"M1 1AE"', "rent", '"640.00"', '"7200.50"', '"2025-03-01"'),
        fact("person", '"P-000000"', asked, '"Kim"', '"1980-05-17"', "head", '"N"', '"citizen"', _EMPTY, _EMPTY),
        fact("income", '"I-0"', '"P-000000"', "wage", "150.25", "weekly", '"2024-06-01"', _EMPTY),
    ]
    households = 0
    while len(facts) < size * 3 // 5:
        facts += tables.household(households := households + 1)
    incomes, *updates = evolve(rng, size - len(facts), tables.income)
    changes, batch = ([Update(old and _in_order(old), new and _in_order(new)) for old, new in each] for each in updates)
    rules = Rules(asp=(_HERE / "benefit.lp").read_text(encoding="utf-8"), derived={"award": 2, "total_cost": 1})
    return Caseload(rules, [*facts, *map(_in_order, incomes)], changes, batch, fact("award", asked))
