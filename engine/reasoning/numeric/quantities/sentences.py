"""The numbers of a sentence, each with the year that the sentence gives it."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import replace

from engine.reasoning.numeric.quantities.mentions import find_mentions
from engine.reasoning.numeric.quantities.quantity import Quantity

_LEADS_TO_A_YEAR = re.compile(r"\b(?:in|for|at|during|as of)\b", re.IGNORECASE)
_NEW_CLAUSE = re.compile(r";|\b(?:and|but|while|compared|from|to|versus)\b", re.IGNORECASE)


def _periods(text: str, mentions: list[Quantity]) -> dict[Quantity, int]:
    years = [each for each in mentions if each.is_year]
    amounts = [each for each in mentions if not each.is_year and not each.is_label]
    named = list(dict.fromkeys(int(year.value) for year in years))
    periods = {year: int(year.value) for year in years}
    starts = [year.span[0] for year in years]
    if "respectively" in text.lower() and len(named) > 1:
        alike = defaultdict(list)
        for amount in amounts:
            alike[amount.unit].append(amount)
        for group in alike.values():
            if len(group) % len(named) == 0:
                periods |= {amount: named[index % len(named)] for index, amount in enumerate(group)}
        return periods
    for amount in amounts if years else ():
        after = bisect(starts, amount.span[0])
        between = text[amount.span[1] : starts[after]] if after < len(years) else ""
        if _LEADS_TO_A_YEAR.search(between) and not _NEW_CLAUSE.search(between):
            periods[amount] = int(years[after].value)
        elif after:
            periods[amount] = int(years[after - 1].value)
        elif len(named) == 1 and not _NEW_CLAUSE.search(between):
            periods[amount] = named[0]
    return periods


def in_sentence(text: str, index: int, decimal: str, prefix: str = "s", offset: int = 0) -> list[Quantity]:
    mentions = find_mentions(text, decimal)
    periods = _periods(text, mentions)
    return [
        replace(
            mention,
            id=f"{prefix}{index + 1}_n{number}",
            sentence=index,
            period=periods.get(mention),
            span=(offset + mention.span[0], offset + mention.span[1]),
        )
        for number, mention in enumerate(mentions, 1)
    ]
