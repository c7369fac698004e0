"""docs/reference/cli.md, from the declarations that `--help` prints. Run this module to update the page."""

import dataclasses
import inspect
from pathlib import Path

from engine.cli import app, options

PAGE = Path(__file__).parents[2] / "docs" / "reference/cli.md"
MARK = "<!-- The rest is written by `python -m tests.cli.reference`. -->\n"

_BOUNDS = [field.name for field in dataclasses.fields(options.Bounds)]
_GROUPS = {
    "Limits": _BOUNDS,
    "Model calls": [field.name for field in dataclasses.fields(options.Running) if field.name not in _BOUNDS],
    "Data files": [field.name for field in dataclasses.fields(options.Data) if field.name != "pack"],
}


def _spelling(parameter) -> str:
    if parameter.param_type_name == "argument":
        word = (parameter.metavar or parameter.name.upper()).strip("[].")
        return (word if parameter.required else f"[{word}]") + "..." * (parameter.nargs == -1)
    return ", ".join(sorted(parameter.opts, key=len)) + ("" if parameter.is_flag else f" {parameter.metavar}")


def _table(parameters) -> list[str]:
    rows = []
    for parameter in parameters:
        assert parameter.help, f"{parameter.name} has no help"
        text = parameter.help
        if getattr(parameter, "multiple", False):
            text += " Repeatable."
        if parameter.default and not parameter.required:
            text += f" Default: `{parameter.default}`."
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{_spelling(parameter)}`", text)) + " |")
    return ["| Parameter | Meaning |", "|---|---|", *rows, ""] if rows else []


def all_commands() -> dict:
    """Every command by the words that name it, subcommands too."""
    found = {}
    for name, command in app.build(app.COMMANDS).commands.items():
        within = getattr(command, "commands", None)
        found |= {f"{name} {word}": each for word, each in within.items()} if within else {name: command}
    return found


def reference() -> str:
    commands = all_commands()
    lines = ["", "## Shared options", ""]
    for title, names in _GROUPS.items():
        lines += [f"### {title}", "", *_table(one for one in commands["solve"].params if one.name in names)]
    lines += ["## Commands", ""]
    for name, command in commands.items():
        assert command.help, f"{name} has no help"
        present = {one.name for one in command.params}
        groups = {title: names for title, names in _GROUPS.items() if present.issuperset(names)}
        own = [one for one in command.params if not any(one.name in names for names in groups.values())]
        usage = [_spelling(one) for one in own if one.required or one.param_type_name == "argument"]
        lines += [f"### {name}", "", f"`{' '.join(['tenet', name, *usage])}`", "", inspect.cleandoc(command.help), ""]
        lines += _table(own)
        if groups:
            links = (f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in groups)
            lines += [f"Shared options: {', '.join(links)}.", ""]
    return "\n".join(lines)


if __name__ == "__main__":
    guide = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    PAGE.write_text(guide + MARK + reference(), encoding="utf-8", newline="\n")
