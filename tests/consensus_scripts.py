"""Scripted models for tests of the consensus chat."""

import json
import re

from engine import ScriptedModel
from engine.reasoning.consensus.answers import read_statement


def speaker(name, reply):
    """`reply` is a text, or a function of the prompt. Asked to judge, it gives nothing usable."""
    return ScriptedModel(reply if callable(reply) else lambda _: reply, name=name)


def _literal(prompt):
    """A reading of the reply that goes by its words alone."""
    text = prompt.partition("Reply: ")[2].rpartition("\n\n")[0]
    if "One sentence of the reply: " in prompt:
        said = read_statement(text.partition("One sentence of the reply: ")[2])
        number = said.value if isinstance(said.value, int) else None
        named = f" {said.value}" * (type(said.value) is str)
        about = {"subject": said.subject, "property": said.attribute + named}
        return json.dumps(about | {"number": number, "unit": "", "denied": said.value == "no"})
    if "Which number does" in prompt:
        number, unit = [("", ""), *re.findall(r"(\d+) ?([a-zA-Z]*)", text)][-1]
        return json.dumps({"number": number, "unit": unit, "denied": f"not {number}" in text})
    return "silent" if "Statement: " in prompt and prompt.startswith("Text: ") else None


def judging(rulings):
    """A judge that passes its trial. Each key holds texts that a prompt must have; else it is literal, or fails."""
    trial = {("Text: The bridge is not safe.",): "contradicts", ("Text: You can cross the bridge",): "agrees"}

    def reply(prompt):
        found = (ruling for parts, ruling in (rulings | trial).items() if all(part in prompt for part in parts))
        return next(found, _literal(prompt))

    return reply


def judge(rulings=None):
    return ScriptedModel(judging(rulings or {}), name="judge")
