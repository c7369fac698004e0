import pytest

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import TableOptions, read_facts
from engine.terms.schema import Column, Relation, Type


def _type(text):
    name, optional = text.removesuffix("?"), text.endswith("?")
    return Type("enum", tuple(name.split("|")), optional) if "|" in name else Type(name, (), optional)


def _relation(declaration):
    """A relation from `name column:type ...`. A star marks the key, and `a|b` is an enum."""
    name, *fields = declaration.split()
    pairs = [field.lstrip("*").split(":") for field in fields]
    columns = tuple(Column(n, _type(t)) for n, t in pairs)
    return Relation(name, columns, tuple(i for i, field in enumerate(fields) if field[0] == "*") or None)


@pytest.fixture
def declare():
    return lambda *declarations: {each.signature: each for each in map(_relation, declarations)}


@pytest.fixture
def load(tmp_path, monkeypatch, declare):
    """Write text, bytes or a workbook to a file, and read its facts."""
    monkeypatch.chdir(tmp_path)

    def load(content, *declarations, name="t.csv", limits=None, **options):
        path = (tmp_path / name).relative_to(tmp_path)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.save(path)
        return read_facts(path, declare(*declarations), TableOptions(**options), limits or Limits(), load.warnings)

    load.warnings = []
    return load


@pytest.fixture
def warned(load):
    """The warnings so far, as one text."""
    return lambda: "\n".join(map(str, load.warnings))


@pytest.fixture
def refusal(load):
    """The message with which a file is refused."""

    def refusal(*args, **options):
        with pytest.raises(InputError) as caught:
            load(*args, **options)
        return str(caught.value)

    return refusal
