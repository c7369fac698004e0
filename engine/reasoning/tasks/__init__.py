"""Task memory: a plan whose steps rest on beliefs, and the deltas that keep a host's own list in step with it."""

from engine.reasoning.tasks.plan import Plan, Step
from engine.reasoning.tasks.states import StepState
from engine.reasoning.tasks.syncing import Delta, Sync, plan_sync

__all__ = ["Delta", "Plan", "Step", "StepState", "Sync", "plan_sync"]
