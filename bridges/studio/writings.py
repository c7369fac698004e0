"""A source's text as it was written. A ledger keeps rules and facts apart, which loses their layout."""

import json

from engine.errors import InputError, Source
from engine.history.draft import Draft
from engine.history.sections import FACTS, OVERRULED, WRITTEN
from engine.history.workspace import Workspace
from engine.language.modules import Module


def is_loaded(workspace: Workspace, name: str, text: str) -> bool:
    """Whether the branch has these rules and facts from the source, apart from facts that were corrected since."""
    try:
        module, reader = Module.parse(Source(name, text)), workspace.program.reader(workspace.limits)
        stored = workspace.program.modules.get(name) or Module(module.source)
        if (module.statements, module.relations) != (stored.statements, stored.relations):
            return False
        facts = {atom for fact in module.facts for atom in reader.atoms(fact)}
    except InputError:
        return False
    return facts == {*workspace.state.get(FACTS + name, ()), *workspace.state.get(OVERRULED + name, ())}


def written(workspace: Workspace, name: str) -> str | None:
    """None unless the studio saved the source, and nothing else has replaced it since."""
    if entry := workspace.state.get(WRITTEN, {}).get(name):
        text: str = json.loads(str(entry))["text"]
        return text if text.strip() and is_loaded(workspace, name, text) else None
    return None


def keep(draft: Draft, name: str, opened: str, text: str) -> None:
    """`opened` is what was edited. A merge compares both sides with the first of those, if it has nothing older."""
    entry = draft.workspace.state.get(WRITTEN, {}).get(name)
    first = json.loads(str(entry))["first"] if entry else opened
    draft.put(WRITTEN, name, json.dumps({"text": text, "first": first}, ensure_ascii=False))
