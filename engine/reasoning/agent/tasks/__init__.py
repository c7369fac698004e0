"""Task memory: a plan whose steps rest on beliefs, and the deltas that keep a host's own list in step with it."""

from engine.reasoning.agent.tasks.memory import TaskPlan, TaskStep
from engine.reasoning.agent.tasks.states import StepState
from engine.reasoning.agent.tasks.syncing import Delta, Sync, plan_sync

__all__ = ["Delta", "StepState", "Sync", "TaskPlan", "TaskStep", "plan_sync"]
