"""Run the examples of the README and the docs, each page in a folder of its own that has a copy of rules/.

| Block | Is |
|---|---|
| any, with `title="name"` | written to that file |
| `lp` | compiled |
| `python` | run, in one namespace for the page; a `text` block directly after it is what it prints |
| `console` | run: each `$ ` line, followed by its standard output and standard error, and by `tenet> ` what is typed |
| `sh` | run: each line must succeed |

In expected output, `...` matches anything. stage.py has the stand-ins for models, data sets and ports.
"""

import contextlib
import inspect
import io
import re
import shutil
import sys
import textwrap
import types
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest
from typer.main import get_command

import engine
from benchmarks.__main__ import app as benchmarks
from tests.cli.reference import all_commands
from tests.docs.stage import ROOT, Stage

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]

FENCED = re.compile(
    r"^(?P<indent> *)(?P<fence>`{3,})(?P<kind>\w*)(?P<info>.*)\n(?P<text>(?s:.*?))^(?P=indent)(?P=fence)$",
    re.MULTILINE,
)
TYPED = re.compile(r"^tenet> (.*\n)", re.MULTILINE)


class Block(NamedTuple):
    kind: str
    title: str | None
    text: str
    line: int
    output: str | None
    """The `text` block that follows with nothing in between."""


def blocks(markdown):
    found = list(FENCED.finditer(markdown))
    for block, after in zip(found, [*found[1:], None], strict=False):
        title = re.search(r'title="(.+?)"', block["info"])
        adjacent = after and not markdown[block.end() : after.start()].strip()
        is_output = adjacent and after["kind"] == "text" and not after["info"]
        output = textwrap.dedent(after["text"]) if is_output else None
        line = markdown.count("\n", 0, block.start("text"))
        yield Block(block["kind"], title and title[1], textwrap.dedent(block["text"]), line, output)


def tidy(output):
    return "\n".join(line.rstrip() for line in output.splitlines()).strip("\n")


def matches(expected, actual):
    """A line of only `...` stands for any number of lines, or none."""
    pieces = re.split(r"^ *\.\.\.\n|\.\.\.", tidy(expected) + "\n", flags=re.MULTILINE)
    return bool(re.fullmatch(".*".join(map(re.escape, pieces)), tidy(actual) + "\n", re.DOTALL))


def expect(expected, actual, where):
    assert matches(expected, actual), f"{where} printed\n{tidy(actual)}\n\nwhere the page has\n{tidy(expected)}"


def run_console(block, where, stage):
    before, *commands = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block.text, flags=re.MULTILINE)
    assert commands and not before, f"{where}: a console block starts with `$ `"
    for command, shown in zip(commands[::2], commands[1::2], strict=True):
        if "--watch" in command:
            printed = watch_a_save(stage.watch(command))
        else:
            printed = stage.run(command.replace("\\\n", ""), "".join(TYPED.findall(shown)))[1]
        expect(TYPED.sub("", shown), printed, f"{where}: `{command}`")


def watch_a_save(live):
    first, data = live.until("Ctrl-C\n"), Path("level.csv")
    data.write_text(data.read_text(encoding="utf-8").replace("120", "12"), encoding="utf-8")
    return first + live.until("% satisfiable\n")


def run_shell(block, where, stage):
    for line in block.text.replace("\\\n", "").splitlines():
        status, printed = stage.run(line)
        assert status == 0, f"{where}: `{line}` failed:\n{printed}"


def run_python(block, page, namespace, stage):
    # Padded, so that a traceback names the page's own line.
    code = compile("\n" * block.line + stage.addressed(block.text), str(page), "exec")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, namespace)
    if block.output is not None:
        expect(block.output, printed.getvalue(), f"{page.name}:{block.line}")


def compile_rules(block, where, stage):
    path = Path(block.title or "untitled.lp")
    path.write_text(block.text, encoding="utf-8")
    status, printed = stage.run(f"tenet compile {path.as_posix()}")
    assert status == 0, f"{where} does not compile:\n{printed}"
    if not block.title:
        path.unlink()


@pytest.fixture
def namespace(tmp_path, monkeypatch):
    """The globals of a page's Python blocks, which run in the page's folder."""
    shutil.copytree(ROOT / "rules", tmp_path / "rules")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TENET_HOME", str(tmp_path / "home"))
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    yield vars(module)
    for value in vars(module).values():
        if isinstance(value, engine.Graph):
            value.close()


@pytest.fixture
def stage(page, namespace):
    with Stage(page.name) as stage:
        yield stage


def has_examples(page):
    return any(block.kind in ("lp", "python", "console", "sh") for block in blocks(page.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=lambda page: page.name)
def test_the_examples_do_what_the_page_says(page, namespace, stage):
    for block in blocks(page.read_text(encoding="utf-8")):
        where = f"{page.name}:{block.line}"
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, encoding="utf-8")
        if block.kind == "lp":
            compile_rules(block, where, stage)
        elif block.kind == "python":
            run_python(block, page, namespace, stage)
        elif block.kind == "console":
            run_console(block, where, stage)
        elif block.kind == "sh":
            run_shell(block, where, stage)
        else:
            assert not re.match(r"(\$|tenet|python|pip) ", block.text), f"{where}: commands go in `sh` or `console`"


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / link for link in re.findall(r"\]\((.+?)\)", prose(index))}
    assert set(index.parent.rglob("*.md")) - listed == {index}


@pytest.mark.parametrize("name", ["Makefile", "ARCHITECTURE.md", "CONTRIBUTING.md"])
def test_the_test_files_that_are_named_exist(name):
    named = re.findall(r"tests/[\w/]+\.py", (ROOT / name).read_text(encoding="utf-8"))
    assert named and [path for path in named if not (ROOT / path).is_file()] == []


def test_commands_that_are_named_in_prose_exist_with_their_flags():
    commands = {f"tenet {name}": command for name, command in all_commands().items()}
    commands |= {f"python -m benchmarks {name}": each for name, each in get_command(benchmarks).commands.items()}
    unknown = []
    for page in PAGES:
        for span in re.findall(r"`((?:tenet|python -m benchmarks) [a-z][^`\n]*)`", prose(page)):
            words = re.match(r"[a-z0-9 -]+?(?= --|$| ?[^a-z0-9 -])", span)[0]
            meant = [each for name, each in commands.items() if f"{words} ".startswith(f"{name} ")]
            meant = meant or [each for name, each in commands.items() if name.startswith(f"{words} ")]
            flags = {flag for command in meant for parameter in command.params for flag in parameter.opts}
            if not meant or set(re.findall(r"--[\w-]+", span)) - flags - {"--help"}:
                unknown.append(f"{page.name}: {span}")
    assert unknown == []


def test_the_python_page_has_every_public_name_and_parameter():
    spans = re.findall(r"`([^`\n]+)`", prose(ROOT / "docs/reference/python.md"))
    members = {name: member for name, member in inspect.getmembers(engine.Graph) if not name.startswith("_")}
    missing = [name for name in [*engine.__all__, *members] if not any(re.match(rf"@?{name}\b", s) for s in spans)]
    for name, function in {"Graph": engine.Graph, **members}.items():
        if callable(function):
            words = {word for span in spans if re.match(rf"@?{name}\(", span) for word in re.findall(r"\w+", span)}
            parameters = inspect.signature(function).parameters.values()
            named = [
                p.name for p in parameters if p.name != "self" and p.kind not in (p.POSITIONAL_ONLY, p.VAR_KEYWORD)
            ]
            missing += [f"{name}({parameter})" for parameter in named if parameter not in words]
    assert missing == []


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        ("a\nb\n", "a  \nb", True),
        ("a\n", "a\nb\n", False),
        ("", "warning", False),
        ("a.c", "abc", False),
        ("took ... s", "took 0.1 s", True),
        ("a\n...\nd", "a\nb\nc\nd", True),
        ("a\n...\nd", "a\nd", True),
        ("a\n...\nd", "a\nb", False),
    ],
)
def test_expected_output_is_exact_but_for_dots(expected, actual, same):
    assert matches(expected, actual) is same


def test_blocks_are_found_with_their_titles_and_output():
    markdown = (
        '```lp title="a.lp"\na.\n```\n\n'
        "```python\nprint(1)\n```\n\n```text\n1\n```\n\n```python\npass\n```\n\nProse.\n\n```text\n2\n```\n"
    )
    assert [(b.kind, b.title, b.text, b.output) for b in blocks(markdown) if b.kind != "text"] == [
        ("lp", "a.lp", "a.\n", None),
        ("python", None, "print(1)\n", "1\n"),
        ("python", None, "pass\n", None),
    ]
