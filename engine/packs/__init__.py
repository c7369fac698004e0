"""Rule packs: finding them, fitting them together, and loading them with their private names kept apart."""

from engine.packs.loading import load_pack

__all__ = ["load_pack"]
