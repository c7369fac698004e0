"""The server's settings: those of the command line, and then the `[lsp]` table of tenet.toml."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from bridges.lsp.project import Register
from engine.config import Config
from engine.errors import did_you_mean

_KINDS = {"db": str, "branch": str, "files": list, "packs": list}


@dataclass(frozen=True)
class Settings:
    files: list[Path] = field(default_factory=list)
    packs: list[str] = field(default_factory=list)
    db: Path | None = None
    branch: str | None = None
    register: Register = lambda _: None
    """Registers the user's functions. No file can ask for that, since opening a folder must run nothing in it."""

    def completed(self, config: Config) -> Settings:
        table, folder = config.table("lsp"), config.path.resolve().parent
        for name, value in table.items():
            if name not in _KINDS:
                hint = did_you_mean(name, _KINDS) or f"the settings are {', '.join(_KINDS)}"
                raise config.error(f"[lsp] has no setting `{name}`", hint)
            if not isinstance(value, _KINDS[name]) or not all(isinstance(each, str) for each in value):
                raise config.error(f"`{name}` must be {'a string' if _KINDS[name] is str else 'a list of strings'}")
        return replace(
            self,
            files=self.files or [folder / file for file in table.get("files", ())],
            packs=self.packs or table.get("packs", []),
            db=self.db or (folder / table["db"] if "db" in table else None),
            branch=self.branch or table.get("branch"),
        )
