"""Scripted models for tests of the consensus chat."""

from engine import ScriptedModel


def speaker(name, reply):
    """`reply` is a text, or a function of the prompt. Asked to judge, it gives nothing usable."""
    return ScriptedModel(reply if callable(reply) else lambda _: reply, name=name)


def judging(rulings):
    """A judge that passes its trial. Each key holds texts that a prompt must have; else it fails, or says silent."""
    trial = {("Text: The bridge is not safe.",): "contradicts", ("Text: You can cross the bridge",): "agrees"}

    def reply(prompt):
        otherwise = "silent" if "Statement: " in prompt and prompt.startswith("Text: ") else None
        return next(
            (ruling for parts, ruling in (rulings | trial).items() if all(p in prompt for p in parts)), otherwise
        )

    return reply


def judge(rulings=None):
    return ScriptedModel(judging(rulings or {}), name="judge")
