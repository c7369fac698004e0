from pathlib import Path

import pytest

from tests.cli.support import process, write


def test_check_changes_nothing_and_then_fmt_does(tenet):
    for name, text in {"rules/a.lp": "a:-b.", "rules/b.lp": "b.\n", ".hidden/c.lp": "c:-b."}.items():
        write(name, text)
    untidy = Path("rules/a.lp")
    assert tenet("fmt", "--check", ".") == (1, f"would format {untidy}\n", "")
    assert untidy.read_text() == "a:-b."
    assert tenet("fmt", ".") == (0, f"formatted {untidy}\n", "")
    assert untidy.read_text() == "a :- b.\n"
    assert tenet("fmt", "--check", ".") == (0, "", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_keeps_its_encoding_and_its_line_ends(tenet, encoding):
    Path("a.lp").write_bytes('\ufeffa("é"):-b.\r\nb.'.encode(encoding))
    assert tenet("fmt", "a.lp").status == 0
    assert Path("a.lp").read_bytes() == '\ufeffa("é") :- b.\r\nb.\r\n'.encode(encoding)


def test_a_bad_file_stays_and_does_not_stop_the_others(tenet):
    run = tenet("fmt", write("a.lp", "a:-(."), write("t.csv", "a,b"), "absent.lp", write("b.lp", "b:-c."))
    assert (run.status, run.out, run.err.count("error: ")) == (2, "formatted b.lp\n", 3)
    assert (Path("a.lp").read_text(), Path("t.csv").read_text()) == ("a:-(.", "a,b")


def test_a_dash_is_standard_input():
    assert process("fmt", "-", stdin='a("é"):-b.') == (0, 'a("é") :- b.\n', "")
    run = process("check", "-", write("b.lp", "b."), stdin="a :- b.\nc(.\nd(.")
    assert (run.status, run.out, run.err[:12]) == (2, "% 2 errors, 0 warnings\n", "<stdin>:2:3:")
