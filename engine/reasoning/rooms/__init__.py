"""Rooms: rules-only packs and stocks, sealed together with a dossier, to keep or to share as one file."""

from engine.reasoning.rooms.bundle import Room
from engine.reasoning.rooms.gathering import gather
from engine.reasoning.rooms.store import export_room, freeze_room, import_room, list_rooms, open_room, refreeze_room

__all__ = ["Room", "export_room", "freeze_room", "gather", "import_room", "list_rooms", "open_room", "refreeze_room"]
