"""`affkg db backup` and `affkg db restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import say

if TYPE_CHECKING:
    from affkg.kg.backup.saving import BackupContents

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, such as graph.backup.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file if it exists.")] = False,
) -> None:
    """Write the whole graph to one file, with its models, pictures, and your labels and links."""
    with knowledge_base() as kb:
        contents = kb.backup(file, replace=replace)
    say(f"Backed up to {file}. {_counts(contents)}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `affkg db backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the graph that is there.")] = False,
) -> None:
    """Bring back the graph of a backup. If it is interrupted, the earlier graph stays."""
    with knowledge_base() as kb:
        restored = kb.restore(file, replace=replace)
    say(f"Restored {file}. {_counts(restored)}")
    if restored.recreated:
        say(f"Linked nodes of yours that the database lacked, and now has copies of: {restored.recreated}.")


def _counts(contents: BackupContents) -> str:
    return f"Videos: {contents.videos:,}. Nodes: {contents.nodes:,}. Links: {contents.links:,}."
