import random
from fractions import Fraction

import pytest

from engine import InputError
from engine.reasoning.numeric.steps import WorkedSolution, read_solution


def written(text):
    return [f"{step} = {step.claimed}" if step.claimed is not None else str(step) for step in read_solution(text).steps]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("She has 6 crates * $14/crate = $84 in all.", ["6 * 14 = 84"]),
        ("So 6 x 14 = $<<6*14=84>>84 in all", ["6 * 14 = 84"]),
        ("So <<6*14=84>>840 in all", ["6 * 14 = 840"]),
        ("1. **Cost:** 1,200 (rent) + 35 (fees) = 1,235", ["1200 + 35 = 1235"]),
        ("2 + 3 * 4 = 14", ["3 * 4", "2 + #0 = 14"]),
        ("3 + 4 = 7 * 2 = 14", ["3 + 4 = 7", "7 * 2 = 14"]),
        ("On day 2 - 3 * 4 = 12", ["3 * 4 = 12"]),
        ("20% of 50 = 10", ["20% * 50 = 10"]),
        ("5 / 20 = 25%", ["5 / 20 = 1/4"]),
        ("5 + 8 = (12)", ["5 + 8 = 12"]),
        ("5 - 8 = -3", ["5 - 8 = -3"]),
        ("6 / 1/2 = 12", ["1 / 2", "6 / #0 = 12"]),
        (r"\frac{84}{6} \times 2 = 28", ["84 / 6", "#0 * 2 = 28"]),
        ("We subtract 9 from the total of 84 melons.", ["84 - 9"]),
        ("y + 3 + 4 = 10", []),
        ("8L + 12L = 120", []),
        ("Children aged 6-10 came on 3/4.", []),
        ("__import__('os').system('exit')", []),
        ('{"steps": [{"expression": "6 * 14", "result": 84}], "answer": 84}', ["6 * 14 = 84"]),
        ('{"reasoning": "A "crate":\\n6 * 14 = 84", "answer": "84"', ["6 * 14 = 84"]),
        ("subtract(120, 100), divide(#0, const_100)", ["120 - 100", "#0 / const_100"]),
        ("Program: divide(add(1,200, 5%), 2), add(#0, -3)", ["1,200 + 5%", "#0 / 2", "#1 + -3"]),
        ("table_sum(cost (net), none)", ["table_sum(cost (net))"]),
    ],
)
def test_steps(text, steps):
    assert written(text) == steps


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("so 3 + 4 = 7\n#### 1,200", 1200),
        ("A: -5", -5),
        ("The answer is $2.50 for 3 days.", Fraction(5, 2)),
        (r"\boxed{\frac{3}{4}} of 8", Fraction(3, 4)),
        ('```json\n{"reasoning": "1 + 1 = 2", "answer": "-$10,000 in 2 years"}\n```\nThat took 3 steps.', -10000),
        ("Answer: Yes.", "yes"),
        ("First 4, and then 9 are left.", 9),
        ("I cannot tell.", None),
    ],
)
def test_answers(text, answer):
    assert read_solution(text).answer == answer


@pytest.mark.parametrize(
    "text", ["(" * 5000, "9" * 5000, "add(" * 2000 + ")", '{"a":' * 2000 + "}", "1 + 1 = 2. " * 9999], ids=range(5)
)
def test_degenerate_text_gives_nothing(text):
    assert read_solution(text) == WorkedSolution()


def test_any_jumble_is_read_into_well_formed_steps():
    pieces = [
        *"+-*/^()==%$.,x\n{}",
        "0",
        "7",
        "12",
        ".5",
        "1,000",
        "3/4",
        "eggs",
        "<<",
        ">>",
        "add(",
        "#0",
        '"answer":',
    ]
    chance = random.Random(0)
    found = 0
    for _ in range(3000):
        text = "".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randint(3, 14)))
        for step in read_solution(text).steps:
            found += 1
            assert all(operand.value is not None or operand.step is not None for operand in step.operands), text
    assert found > 50


def test_a_solution_is_text():
    with pytest.raises(InputError, match="not NoneType"):
        read_solution(None)
