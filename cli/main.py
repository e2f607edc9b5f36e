"""The `affkg` command. Command modules import heavy libraries inside their functions, so help is quick."""

import gc
import io
import sys

import typer

from affkg.cli import (
    backup,
    browser,
    correct,
    database,
    demo,
    download,
    evaluate,
    export,
    extract,
    graph,
    learning,
    mcp,
    predict,
    questions,
    recordings,
    report,
    search,
    serve,
)
from affkg.cli.completion import Commands
from affkg.cli.output import note
from affkg.errors import AffkgError, explain

INTERRUPTED = 130

app = typer.Typer(
    cls=Commands,
    help="Turn RGB-D recordings of people handling things into an affordance graph in Neo4j.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


app.command()(demo.demo)
app.command()(recordings.inspect)
app.command()(extract.extract)
app.command()(graph.ingest)
app.command()(learning.learn)
app.command()(learning.label)
app.command()(evaluate.evaluate)
app.add_typer(questions.app)
app.add_typer(search.app)
app.add_typer(correct.app)
app.command()(graph.remove)
app.add_typer(predict.app)
app.add_typer(report.app)
app.add_typer(export.app)
app.add_typer(serve.app)
app.add_typer(mcp.app)
app.command()(download.download)
database.app.add_typer(browser.app)
database.app.add_typer(backup.app)
app.add_typer(database.app, name="db")


def _unraisable(details: sys.UnraisableHookArgs) -> None:
    """Keep quiet about Neo4j's driver failing to close a connection that it never finished opening."""
    if "Bolt.__del__" not in (details.err_msg or ""):
        sys.__unraisablehook__(details)


def main() -> None:
    """Run the command line, ending an error or Ctrl-C with one line and a non-zero status."""
    sys.unraisablehook = _unraisable
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell
    try:
        app(prog_name="affkg")
    except (AffkgError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
    except MemoryError as error:
        note(f"Error: {explain(error)}")
        sys.exit(1)
    except SystemExit as ending:
        if ending.code == INTERRUPTED:  # typer's translation of Ctrl-C
            note("Interrupted. Finished work is kept, and nothing is half written.")
        raise
    finally:
        gc.freeze()  # or Python's exit would search every library for garbage: a sixth of a query's time
