"""A few items in the forms of GSM8K and FinQA."""

import random

PROBLEMS = [
    {"question": "A shelf holds 13 jars of 17 olives. How many olives is that?", "answer": "13*17=221\n#### 221"},
    {"question": "Mo has 1,900 nails and uses 650. How many are left?", "answer": "1900-650=1250\n#### 1,250"},
    {"question": "Ida pours 84 litres into 6 equal vats. How much is in each?", "answer": "84/6=14\n#### 14"},
]
SOLUTIONS = {
    "a.jsonl": ["13 * 17 = 221\nA: 221", "1900 - 650 = 1250\nA: 1250", "84 / 6 = 14\nA: 14"],
    "b.jsonl": ["13 * 17 = 231\nA: 231", "1900 - 650 = 1250\nA: 1250", "84 / 6 = 14\nA: 14"],
    "c.jsonl": ["13 * 17 = 231\nA: 231", "1900 - 650 = 1250\nA: 1250", "I give up."],
}
GOODS = ["kettles", "toasters", "lamps", "mixers", "irons", "radios"]


def page(question, program, answer, table=(("", "2024", "2023"), ("lamps", "150", "120"), ("irons", "30", "40"))):
    qa = {"question": question, "program": program, "exe_ans": answer}
    return {"id": question, "pre_text": [], "post_text": [], "table": [list(row) for row in table], "qa": qa}


def invented_page(seed):
    dice = random.Random(seed)
    rows = [(name, *map(str, dice.sample(range(101, 999), 2))) for name in dice.sample(GOODS, 3)]
    name, new, old = dice.choice(rows)
    table = [("", "2024", "2023"), *rows]
    if dice.random() < 0.5:
        return page(
            f"how far did {name} move from 2023 to 2024?", f"subtract({new}, {old})", int(new) - int(old), table
        )
    return page(f"what is the ratio of {name} in 2023 to 2024?", f"divide({old}, {new})", int(old) / int(new), table)
