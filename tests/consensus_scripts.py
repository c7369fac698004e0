"""Scripted models for tests of the consensus chat."""

from engine import ScriptedModel


def speaker(name, reply):
    """`reply` is a text, or a function of the prompt. Asked to judge, it gives nothing usable."""
    return ScriptedModel(reply if callable(reply) else lambda _: reply, name=name)


def judging(rulings):
    """A judge that passes its trial. Each key holds texts that a prompt must have; any other call fails."""
    trial = {("Text: The bridge is not safe.",): "contradicts", ("Text: You can cross the bridge",): "agrees"}

    def reply(prompt):
        return next((ruling for parts, ruling in (rulings | trial).items() if all(p in prompt for p in parts)), None)

    return reply


def judge(rulings=None):
    return ScriptedModel(judging(rulings or {}), name="judge")
