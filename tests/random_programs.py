"""Seeded random programs over a small domain, and plain clingo as their oracle."""

import clingo

ARITY = {"a": 0, "b": 0, "p": 1, "q": 1, "r": 1, "now": 1, "-q": 1, "e": 2, "f": 2, "g": 2}
VALUES = ["0", "1", "2", "3", "-1", "x"]
RARE_VALUES = ["-x", '"s"', '"a,(b"', "h(1)", "h(x,2)", "-h(1)", "(1,2)", "(0,)", "()", "#inf", "#sup"]
OPS = ["<", "<=", ">", ">=", "=", "!="]


class Generator:
    """With `search` false most programs are stratified; a negative cycle can still arise.

    A `dense` one has few kinds of literal and much recursion, mutual too, so that its rules fire often.
    """

    def __init__(self, rng, search, dense=False):
        self.rng = rng
        self.search = search
        self.dense = dense
        self.order = rng.sample(list(ARITY), len(ARITY))

    def fact(self):
        name = self.rng.choice(list(ARITY))
        return self.atom(name, self.constant)

    def constant(self):
        return self.rng.choice(RARE_VALUES if self.rng.random() < 0.08 and not self.dense else VALUES)

    def atom(self, name, term):
        return f"{name}({','.join(term() for _ in range(ARITY[name]))})" if ARITY[name] else name

    def pick(self, below):
        return self.rng.choice(self.order if self.rng.random() < 0.04 else self.order[: max(below, 1)])

    def value(self, bound, arithmetic=0.15):
        rng = self.rng
        term = rng.choice(bound) if bound and rng.random() < 0.8 else self.constant()
        if rng.random() > arithmetic:
            return term
        other = rng.choice([*bound, "1", "2"])
        forms = ["{0}+{1}", "{0}-{1}", "{0}*{1}", "{0}/{1}", "{0}\\{1}", "-({0})", "|{0}|", "({0};{1})", "{0}..{1}"]
        forms += ["-(-({0}))", "{0}+0", "0-({0})", "h({0})", "({0},{1})", "{0}**2", "{0}&{1}"]
        return rng.choice(forms).format(term, other)

    def positive(self, below, bound, names):
        rng = self.rng

        def term():
            roll = rng.random()
            if roll < 0.75:
                bound.append(rng.choice(names))
                forms = ["{}+1", "2*{}", "1-{}", "-{}", "-(-{})", "{}+0", "0-{}", "h({})", "-h({})", "({},_)"]
                return rng.choice(forms).format(bound[-1]) if roll < 0.09 else bound[-1]
            return "_" if roll < 0.85 else self.value(list(bound))

        return self.atom(self.pick(below), term)

    def test(self, below, bound):
        rng = self.rng
        if rng.random() < 0.5:
            sign = rng.choice(["not "] * 5 + ["not not "])
            return sign + self.atom(self.pick(below), lambda: "_" if rng.random() < 0.15 else self.value(bound))
        chain = f" {rng.choice(OPS)} {self.value(bound, 0)}" if rng.random() < 0.1 else ""
        return f"{rng.choice([''] * 6 + ['not '])}{self.value(bound)} {rng.choice(OPS)} {self.value(bound)}{chain}"

    def condition(self, below, bound):
        local = list(bound)
        literals = [self.positive(below, local, ["U", "V", *bound[:1]])]
        literals += [self.test(below, local) for _ in range(self.rng.random() < 0.3)]
        return ", ".join(literals), local

    def aggregate(self, below, bound):
        rng = self.rng
        function = rng.choice(["#count", "#sum", "#sum", "#sum+", "#min", "#max", ""])
        elements = []
        for _ in range(rng.choice([1, 1, 2])):
            condition, local = self.condition(below, bound)
            front = ",".join(self.value(local) for _ in range(rng.choice([1, 2])))
            if not function:
                front = rng.choice(["", "", "not "]) + self.atom(self.pick(below), lambda: self.value(local))  # noqa: B023
            elements.append(f"{front} : {condition}")
        text = f"{function}{{ {'; '.join(elements)} }}"
        if rng.random() < 0.35 and "S" not in bound:
            bound.append("S")
            return f"S = {text}"
        left = f"{self.value(bound, 0)} {rng.choice(OPS)} " if rng.random() < 0.25 else ""
        return f"{rng.choice([''] * 4 + ['not '])}{left}{text} {rng.choice(OPS)} {self.value(bound)}"

    def deadline(self, bound):
        rng = self.rng
        side = rng.choice(["T", "T", "T-{}", "{}-T", "T+{}"]).format(rng.choice(bound))
        return f"now(T), {side} {rng.choice(OPS[:4])} {rng.choice(bound)}"

    def dense_rule(self):
        rng, names = self.rng, "XYZ"[: self.rng.choice([2, 3, 3])]
        body = [self.atom(rng.choice("efgefgpq"), lambda: rng.choice(names)) for _ in range(rng.choice([1, 2, 2, 3]))]
        bound = [name for name in names if name in "".join(body)]
        body += [f"not r({rng.choice(bound)})"] * (rng.random() < 0.2) + [self.deadline(bound)] * (rng.random() < 0.2)
        body += [f"#count{{ U : r(U), U < {rng.choice(bound)} }} < 2"] * (rng.random() < 0.1)
        return f"{self.atom(rng.choice('fgpq'), lambda: rng.choice(bound))} :- {', '.join(body)}."

    def rule(self):
        if self.dense:
            return self.dense_rule()
        rng = self.rng
        level = rng.randrange(2, len(self.order))
        bound = []
        body = [self.positive(level + 1, bound, ["X", "Y", "Z"]) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))]
        body += [self.test(level, bound) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        if bound and rng.random() < 0.15:
            body.append(self.deadline(bound))
        body += [self.aggregate(level, bound) for _ in range(rng.choice([0, 0, 0, 0, 0, 1, 1, 2]))]
        if rng.random() < 0.1:
            condition, local = self.condition(level, bound)
            body.append(
                f"{self.test(level, local) if rng.random() < 0.5 else self.head(level - 1, local)} : {condition}"
            )
        if bound and rng.random() < 0.2:
            body.append(f"W = {self.value(bound, 1)}")
            bound.append("W")
        # Arithmetic must not lead out of a finite domain.
        body += [
            f"-4 < {name} < 7"
            for name in sorted(set(bound))
            if name in "SW" or any(f"{name}+" in b or f"-{name}" in b or f"*{name}" in b for b in body)
        ]
        rng.shuffle(body)
        return self.statement(level, bound, "; ".join(body))

    def head(self, level, bound):
        return self.atom(self.order[level], lambda: self.value(bound, 0))

    def statement(self, level, bound, body):
        rng = self.rng
        roll = rng.random()
        if roll < 0.08 and body:
            return f":- {body}."
        if self.search and roll < 0.25:
            condition, local = self.condition(level, bound)
            limits = rng.choice(["{}", "{} 1", "1 {}", "{} = 1"])
            return f"{limits.format(f'{{ {self.head(level, local)} : {condition} }}')} :- {body}."
        if self.search and roll < 0.3:
            return f"{self.head(level, bound)} | {self.head(level - 1, bound)} :- {body}."
        if self.search and roll < 0.36:
            return f":~ {body}. [{self.value(bound)}@{rng.choice('01')},{self.value(bound)}]"
        return f"{self.head(level, bound)} :- {body}." if body else f"{self.head(level, bound)} :- #true."


def grounded(rules, facts):
    control = clingo.Control(["--warn=none"], logger=lambda *_: None)
    control.add("base", [], "\n".join(rules) + "".join(f"{fact}.\n" for fact in facts))
    control.ground([("base", [])])
    return control


def is_valid(rule):
    try:
        grounded([rule], [])
    except RuntimeError:
        return False
    return True


def best_cost(control, assumptions=()):
    """None if there is no answer set."""
    costs = []
    control.solve(assumptions, on_model=lambda model: costs.append(model.cost))
    return costs[-1] if costs else None


def is_optimal_answer_set(control, atoms):
    symbols = {str(atom.symbol): atom.symbol for atom in control.symbolic_atoms if atom.literal}
    if not atoms <= symbols.keys():
        return False
    cost = best_cost(control, [(symbol, text in atoms) for text, symbol in symbols.items()])
    return cost is not None and cost == best_cost(control)


def optimal_answer_sets(control, most):
    found = set()

    def take(model):
        if model.optimality_proven or not model.cost:
            found.add(frozenset(map(str, model.symbols(shown=True))))

    control.configuration.solve.opt_mode = "optN"
    control.configuration.solve.models = most
    control.solve(on_model=take)
    return found
