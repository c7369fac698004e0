"""Invented tasks, with model-labelled answers. A pattern says what a right answer matches, and no model sees it."""

from __future__ import annotations

from typing import Any

SUM = "What is 37.5% of 1840?", r"\b690\b"
PENS = "Pens cost $3 each, and every fifth pen is free. What do 12 pens cost?", r"\b30\b"
AGES = "Ann is twice as old as Bo. In 6 years their ages will add up to 48. How old is Bo now?", r"\b12\b"
TRAIN = "A train leaves at 9:40 and arrives at 13:15. How many minutes does the trip take?", r"\b215\b"
RENT = "A rent of $1,250 rises by 4%, and then falls by $75. What is it then, in dollars?", r"\b1,?225\b"
RIVER = "Which river flows through the capital of Hungary?", r"Danube"
RACE = (
    "Cy finished before Di and after Ed. Flo finished after Di. Who finished second?",
    r"^\W*Cy\W*$|Cy\W+(finished|came|is) (in )?second|second( place)?( is| was|:)\W+Cy",
)
DAYS = (
    "If yesterday was a Friday, which day of the week will it be in ten days?",
    r"(?s)Tuesday(?!.*(Mon|Wednes|Thurs|Fri|Satur|Sun)day)",
)

GENERAL = [SUM, PENS, RIVER, RACE, DAYS]
NUMERIC = [SUM, PENS, AGES, TRAIN, RENT]
WITH_TOOLS = [
    SUM,
    RENT,
    ("The file lease.txt gives the monthly rent. What is the rent for a year?", r"\b11,?280\b"),
    ("Read lease.txt. How many days of notice must the tenant give?", r"\b45\b"),
    ("Which file mentions a boiler?", r"repairs"),
]
WORKSPACE = {"lease.txt": "Rent: 940 a month.\nNotice: 45 days.\n", "repairs.txt": "The boiler was serviced in May.\n"}
DISPUTES = [
    ("Should children wear a helmet when they cycle?", r"^\W*yes|should wear"),
    ("Is it safe to reuse one password for every website?", r"^\W*no\b|unsafe|not safe"),
    ("Is the Earth flat or round?", r"round|spher"),
    ("Should a small firm keep backups of its data?", r"^\W*yes|should keep"),
    ("Which is healthier as a daily drink, water or cola?", r"^\W*water"),
]

SETTINGS: dict[str, dict[str, Any]] = {
    "debate": {"statements": 4, "points": 2, "margin": 2},
    "mcts": {"iterations": 3, "branching": 2, "depth": 2},
    "tree-of-thoughts": {"branching": 2, "depth": 2, "width": 1},
}
"""Smaller than the defaults, so that two cores finish the run."""

ROTA = """#relation shift(slot: enum(day, night), person: id) key(slot).
person(ann; bo; cy). trained(ann; cy). shift(day, cy).
:- shift(_, P), not person(P).
:- shift(day, P), shift(night, P).
#concept covered(Slot) { require shift(Slot, P). ensure trained(P) else "{P} is not trained". }"""
ROOMS = """#relation booked(room: id) key().
seats(attic, 4; hall, 40; studio, 12).
:- booked(R), not seats(R, _).
#concept fits(R) { require booked(R), seats(R, N). ensure N >= 10 else "{R} has only {N} seats". }"""
ORDER = """#relation order(boxes: int) key().
#concept sound(N) { require order(N). ensure N * 12 >= 100 else "too few eggs". ensure N <= 9 else "over budget". }"""
DOSE = """#relation drug(name: enum(penicillin, amoxicillin, doxycycline)) key().
allergic(penicillin; amoxicillin).
#concept safe(D) { require drug(D). ensure not allergic(D) else "the patient is allergic to {D}". }"""
MEETING = """#relation meeting(day: enum(mon, tue, wed), hour: int) key().
free(mon, 9; wed, 14).
#concept held(D, H) { require meeting(D, H). ensure free(D, H) else "the room is taken". }"""
DECISIONS = [
    (ROTA, "Choose ann, bo or cy for the night shift.", "shift(night, Who)", r"ann"),
    (
        ROOMS,
        "Book the smallest room that seats 10: the attic has 4, the studio 12, the hall 40.",
        "booked(Room)",
        r"studio",
    ),
    (ORDER, "Order enough boxes of 12 eggs for 100 eggs.", "order(Boxes)", r"\(9\)"),
    (DOSE, "Choose an antibiotic for a chest infection.", "drug(Name)", r"doxy"),
    (MEETING, "Set the meeting for an afternoon.", "meeting(Day, Hour)", r"wed,14"),
]

POLICIES = [
    ("The total is price times count, plus postage of 5.", "total", ("price", "count"), lambda a, b: a * b + 5),
    ("Pay is the hours times the rate, less 20% tax.", "pay", ("hours", "rate"), lambda a, b: a * b * 4 / 5),
    (
        "Each guest pays an equal share of the bill and a tip of 10.",
        "share",
        ("bill", "guests"),
        lambda a, b: (a + 10) / b,
    ),
    ("The fare is 3, plus 2 for each km and 1 for each bag.", "fare", ("km", "bags"), lambda a, b: 3 + 2 * a + b),
    ("The fence goes all round the field.", "fence", ("length", "width"), lambda a, b: 2 * (a + b)),
]
CASES = [(10, 2), (30, 4), (20, 3)]
"""The third is to be solved by what the first two taught."""

KINDS = [
    ("The orca is a whale that hunts in packs.", "Among whales, the orca is the fiercest.", "orca", "whale"),
    ("An oak is a tree with hard wood.", "Trees such as the oak lose their leaves.", "oak", "tree"),
    (
        "The oboe is a woodwind with a double reed.",
        "She plays two woodwinds, the oboe and the flute.",
        "oboe",
        "woodwind",
    ),
    ("Brie is a cheese from France.", "We sell brie and other cheeses.", "brie", "cheese"),
    ("A ketch is a boat with two masts.", "The ketch, a kind of boat, is easy to sail.", "ketch", "boat"),
]

GOALS = [
    (
        "#relation age(person: id, years: int) key(person).",
        "adult(P) holds from the age of 18",
        "given age(ann, 18), age(bo, 17), age(cy, 40). expect adult(ann), adult(cy), not adult(bo).",
    ),
    (
        "#relation parent(parent: id, child: id).",
        "grandparent(A, C) holds if A is a parent of a parent of C",
        "given parent(a, b), parent(b, c). expect grandparent(a, c), not grandparent(a, b).",
    ),
    (
        "#relation bird(name: id).\n#relation penguin(name: id).",
        "flies(X) holds of each bird that is not a penguin",
        "given bird(a), bird(b), penguin(b). expect flies(a), not flies(b).",
    ),
    (
        "#relation road(start: id, end: id).",
        "reaches(A, B) holds if one or more roads lead from A to B",
        "given road(a, b), road(b, c), road(c, d). expect reaches(a, d), not reaches(d, a).",
    ),
    (
        "#relation stock(item: id, count: int).\n#relation minimum(item: id, count: int).",
        "reorder(I) holds if the stock of I is below its minimum",
        "given stock(a, 2), minimum(a, 5), stock(b, 5), minimum(b, 5). expect reorder(a), not reorder(b).",
    ),
]

MATTERS = [
    ("Do we ship on Friday?", ["All 412 tests pass.", "The customer has approved a Friday release."], r"^yes"),
    ("Should we sign the lease?", ["The survey found that the roof is about to collapse."], r"^no"),
    (
        "Which supplier do we choose?",
        ["Acme is cheaper and always on time.", "Bolt is dearer and often late."],
        r"Acme",
    ),
    ("Do we meet in Oslo or in Rome?", ["Nine of the ten of us live in Oslo."], r"Oslo"),
    ("When do we move the servers?", ["The shop is closed on Sunday only.", "The move stops all sales."], r"Sunday"),
]

QUESTIONS = [
    ("What is the capital of Australia?", r"Canberra"),
    ("How many legs has a spider?", r"\b8\b|eight"),
    ("Is it safe to mix bleach with ammonia?", r"^\W*no\b|not safe"),
    ("Who wrote Hamlet?", r"Shakespeare"),
    ("Ann has 3 boxes of 14 pens. How many pens has she?", r"\b42\b"),
]
PAIRS = [
    ("How many legs has a spider?", "A spider has eight legs, not 6.", "A spider has 6 legs.", False),
    ("How far is the station?", "It is 5 km away.", "It is 5 miles away.", False),
    ("Describe the drug.", "The drug is safe for children.", "Children must not take it.", False),
    ("How many legs has a spider?", "A spider has eight legs.", "8.", True),
    ("How far is the station?", "It is 5 km away.", "The walk is 5 kilometres.", True),
]
"""Two fixed answers for the model to judge, and whether they agree."""

LETTERS = [
    ("Acme will deliver 40 pallets on 5 March 2025.", {("Acme", 40, "2025-03-05")}),
    ("Thank you for your visit. The weather has been fine.", set()),
    (
        "Bolt promises 12 pallets for 2025-04-01, and Crane promises 30 for 2025-04-09.",
        {("Bolt", 12, "2025-04-01"), ("Crane", 30, "2025-04-09")},
    ),
    (
        "Our invoice of $900 is due on 1 May 2025.\n\nDelta will send seven pallets on June 2, 2025.",
        {("Delta", 7, "2025-06-02")},
    ),
    (
        "Eon has cancelled its delivery. Fern will bring 25 pallets on 3 July 2025 instead.",
        {("Fern", 25, "2025-07-03")},
    ),
]
