"""Several models answer, and rules find what they agree on. See docs/how-to/ask-several-models.md."""

from engine.reasoning.consensus.chat import Chat
from engine.reasoning.consensus.results import Reply

__all__ = ["Chat", "Reply"]
