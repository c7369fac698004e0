"""Durable runs: a rule set or a plan over a batch of inputs."""

from engine.runs.batch import Report, Schedule, run_batch
from engine.runs.items import Item, Items
from engine.runs.job import Job, read_job

__all__ = ["Item", "Items", "Job", "Report", "Schedule", "read_job", "run_batch"]
