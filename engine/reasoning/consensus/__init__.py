"""Several models answer, and rules find what they agree on. See docs/reference/consensus.md."""

from engine.reasoning.consensus.chat import Chat
from engine.reasoning.consensus.results import Reply

__all__ = ["Chat", "Reply"]
