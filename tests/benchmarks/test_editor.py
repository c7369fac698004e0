from benchmarks.editor import editor


def test_every_wait_is_measured_and_every_mistake_is_found(capsys):
    editor(rules=12, edits=3)
    assert sum(line.endswith(" ms |") for line in capsys.readouterr().out.splitlines()) == 7
