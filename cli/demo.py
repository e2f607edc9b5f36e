"""`affkg demo`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import affkg
from affkg.cli.graph import print_outcome
from affkg.cli.output import print_rows, say, show_progress
from affkg.ingest.options import ExtractOptions
from affkg.settings import external_uri

if TYPE_CHECKING:
    from affkg.demo import DemoAnswer

_UNSHOWN = {"id", "graphlet", "source", "times", "examples", "what", "confidence", "seen_in"}


def demo(
    stop: Annotated[bool, typer.Option("--stop", help="Only stop the demo's Neo4j.")] = False,
    models: Annotated[Path | None, typer.Option(envvar="AFFKG_MODELS", help="As for ingest.")] = None,
) -> None:
    """Turn simulated recordings into a graph, and ask it a few questions.

    The demo has its own workspace and its own Neo4j. It never touches your graph.
    """
    from affkg.demo import workspace

    home = workspace()
    if stop:
        stopped = affkg.LocalServer(home).stop()
        say("Stopped the demo's Neo4j." if stopped else "The demo's Neo4j was not running.")
        return
    say(f"The demo's recordings are simulated. They and their graph stay apart from yours, in {home}.\n")
    with show_progress() as progress:
        found = affkg.run_demo(ExtractOptions(models=models), progress, each=print_outcome)
    for answer in found:
        _print(answer)
    variables = f"{'NEO4J_URI= ' if external_uri() else ''}AFFKG_HOME={shlex.quote(str(home))}"
    say(f"\nSee the graph:  {variables} affkg db browser")
    say(f"Read a report:  {variables} affkg report")
    say(f"Ask more:       {variables} affkg query")
    say("When done:      affkg demo --stop")
    say("Your own data:  affkg ingest RECORDING.bag")


def _print(answer: DemoAnswer) -> None:
    flags = [word for name, value in answer.parameters.items() for word in (f"--{name}", value)]
    say(f"\n{answer.question}  (query {shlex.join([answer.query, *flags])})")
    print_rows([{key: value for key, value in row.items() if key not in _UNSHOWN} for row in answer.rows])
