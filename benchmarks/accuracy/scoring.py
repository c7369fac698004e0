"""Answers as they are written to a file, and when one is right."""

from __future__ import annotations

import math
import re
from fractions import Fraction

from engine.reasoning.numeric.steps import read_solution

Answer = int | float | str | None
"""A number, "yes", "no", or None for no answer."""

_NUMBER = re.compile(r"(?P<digits>(?:\d+(?:,\d{3})*)?\.\d+|\d+(?:,\d{3})*)(?P<percent> ?\\?%)?")
_YES_OR_NO = re.compile(r"\b(yes|no)\W*$|answer\W*(?:is\W*)?(yes|no)\b", re.IGNORECASE)
_LONGEST = 300
_PLACES = 5


def as_answer(value: object) -> Answer:
    """An exact result as a JSON value. It is scored in this form, so a file of predictions scores the same."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return str(value) if value in ("yes", "no") else None
    if not isinstance(value, int | float | Fraction) or not abs(value) < 10**_LONGEST:
        return None
    return int(value) if value == int(value) else float(value)


def last_answer(text: str, *, finqa: bool = False) -> Answer:
    """The answer that a text states, as the gates read it. In FinQA a percentage is a fraction, or it is yes or no."""
    if finqa and (word := _YES_OR_NO.search(text)):
        return (word[1] or word[2]).lower()
    answer = read_solution(text).answer
    if isinstance(answer, str):
        return answer if finqa else None
    return as_answer(answer / 100 if answer and finqa and _is_percentage(answer, text) else answer)


def _is_percentage(answer: Fraction, text: str) -> bool:
    """By the last place where the number is written."""
    written = (found for found in _NUMBER.finditer(text) if len(found[0]) <= _LONGEST)
    signs = [found["percent"] for found in written if Fraction(found["digits"].replace(",", "")) == abs(answer)]
    return bool(signs and signs[-1])


def is_right(answer: Answer, gold: Answer) -> bool:
    """FinQA's execution accuracy: equal when rounded to 5 decimals. GSM8K's gold answers are whole."""
    if isinstance(answer, int | float) and isinstance(gold, int | float):
        return round(answer, _PLACES) == round(gold, _PLACES)
    return answer is not None and answer == gold


def is_near(answer: Answer, gold: Answer) -> bool:
    """Within 1%, which forgives a model that rounds as it goes."""
    if isinstance(answer, int | float) and isinstance(gold, int | float) and math.isclose(answer, gold, rel_tol=0.01):
        return True
    return is_right(answer, gold)
