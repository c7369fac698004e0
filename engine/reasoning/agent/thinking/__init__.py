"""Think mode: the user's own rules as a gate for proposed facts, with options that pass it."""

from engine.reasoning.agent.thinking.loop import Attempt, Thought, think
from engine.reasoning.agent.thinking.proposing import hint, propose, untrusted
from engine.reasoning.agent.thinking.verdicts import Failure, Hints, Option, Verdict

__all__ = ["Attempt", "Failure", "Hints", "Option", "Thought", "Verdict", "hint", "propose", "think", "untrusted"]
