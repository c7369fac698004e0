"""`python -m benchmarks`: one sub-command a benchmark."""

import typer

from benchmarks.accuracy.command import FilesAfterOneFlag, finqa, gsm8k
from benchmarks.cluster import cluster
from benchmarks.consensus.command import consensus
from benchmarks.council.command import council, council_recall
from benchmarks.editor import editor
from benchmarks.learning.command import drift, lattice
from benchmarks.live.command import live
from benchmarks.serving.command import serving

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command(cls=FilesAfterOneFlag)(gsm8k)
app.command(cls=FilesAfterOneFlag)(finqa)
app.command()(cluster)
app.command()(consensus)
app.command()(council)
app.command()(council_recall)
app.command()(drift)
app.command()(editor)
app.command()(lattice)
app.command()(live)
app.command()(serving)


@app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def updates(context: typer.Context) -> None:
    """Compare the cost of updates with clingo, CLIPS, pyDatalog and Nemo. Needs the `bench` extra."""
    try:
        from benchmarks.updates import command
    except ModuleNotFoundError as error:
        typer.echo(f'error: this benchmark needs {error.name}\n  hint: pip install -e ".[bench]"', err=True)
        raise typer.Exit(2) from None
    inner = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    inner.command()(command.updates)
    inner(context.args, prog_name=context.command_path)


@app.callback()
def main() -> None:
    """Tenet's benchmarks."""


if __name__ == "__main__":
    app(prog_name="python -m benchmarks")
