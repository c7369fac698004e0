"""Tenet over HTTP. Importing this package needs the `serve` extra."""

from bridges.server.app import create_app
from bridges.server.guard import Guard
from bridges.server.policy import Policy
from bridges.server.running import run

__all__ = ["Guard", "Policy", "create_app", "run"]
