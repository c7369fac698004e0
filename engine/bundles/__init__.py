"""Bundles: rules-only packs and template libraries, sealed together with a report, to keep or to share as one file."""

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
