"""What a question is about: one atom, or a pattern that has `_` for the values that do not matter."""

from __future__ import annotations

import re

from engine.errors import InputError, Source
from engine.history.draft import Fact, one_atom
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.columns import names_columns
from engine.language.parser import parse_query
from engine.terms.values import STRING

_BLANK = re.compile(rf"{STRING}|(?<![\w'])(_)(?![\w'])")


def read_asked(fact: Fact, workspace: Workspace) -> str | s.Pred:
    """A column that is not named is `_`. In a pattern, constants are replaced and arithmetic is done."""
    if not isinstance(fact, str) or not (names_columns(fact) or any(_BLANK.findall(fact))):
        return one_atom(fact, workspace)
    program, (atom, *others) = workspace.program, parse_query(Source("<atom>", fact))
    hint = "ask about one at a time, or use `query`"
    if others or not isinstance(atom, s.Pred) or atom.sign:
        raise InputError(f"`{fact}` is not one atom", hint=hint)
    if var := next((var for var in s.find(s.Var, atom) if var.name != "_"), None):
        quoted = f'a capital starts a variable; write `_` for any value, or `"{var.name}"` for a name'
        raise InputError(f"a question cannot have the variable `{var.name}`", var.at, quoted)
    reader = program.reader(workspace.limits)

    def settle(term: s.Node) -> s.Node:
        if not any(s.find(s.Var, term)):
            given = term.at.text
            if len(texts := reader.typed(f"value({given})")) != 1:
                raise InputError(f"`{given}` is not one value", term.at, hint)
            return next(s.find(s.Pred, *parse_query(Source("<atom>", texts[0])))).args[0]
        if not isinstance(term, s.Var | s.Fun):
            raise InputError("`_` stands for a whole value", term.at, "for a condition on values, use `query`")
        return term.map(settle)

    pattern = program.columns.positional(atom).map(settle)
    return pattern if any(s.find(s.Var, pattern)) else str(pattern)
