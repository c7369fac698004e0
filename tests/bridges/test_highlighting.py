import pkgutil
import tomllib
from pathlib import Path

from pygments import token

ROOT = Path(__file__).parents[2]
ENTRY = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pygments.lexers"]["tenet"]
LEXER = pkgutil.resolve_name(ENTRY)()


def test_tokens_are_styled_by_their_role():
    text = '#relation p(age: int?). %* a %* b *% *% q(key) :- p(age: A), &text.length["%"](A), $.\n'
    text += "#script (python)\ndef f(): pass\n#end.\n"
    styles = {part: kind for kind, part in LEXER.get_tokens(text)}
    assert {part: styles[part] for part in ("q", "key", "age", "int", "%* a %* b *% *%", "$", "def", "#end.")} == {
        "q": token.Name.Function,
        "key": token.Name.Constant,
        "age": token.Name.Attribute,
        "int": token.Keyword.Type,
        "%* a %* b *% *%": token.Comment,
        "$": token.Error,
        "def": token.Keyword,
        "#end.": token.Keyword,
    }
    assert "".join(part for _, part in LEXER.get_tokens(text)) == text


def test_the_projects_files_come_back_whole_and_without_an_error():
    for path in ROOT.glob("rules/*/*.lp"):
        tokens = list(LEXER.get_tokens_unprocessed(text := path.read_text(encoding="utf-8")))
        assert "".join(part for _, _, part in tokens) == text
        assert token.Error not in {kind for _, kind, _ in tokens}, path
