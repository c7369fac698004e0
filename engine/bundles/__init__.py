"""Rooms: rules-only packs and stocks, sealed together with a dossier, to keep or to share as one file."""

from engine.bundles.bundle import Bundle
from engine.bundles.gathering import gather
from engine.bundles.store import export_bundle, freeze_bundle, import_bundle, list_bundles, open_bundle, refreeze_bundle

__all__ = [
    "Bundle",
    "export_bundle",
    "freeze_bundle",
    "gather",
    "import_bundle",
    "list_bundles",
    "open_bundle",
    "refreeze_bundle",
]
