"""The commands that find and name kinds of use: `learn` and `label`."""

from contextlib import suppress
from typing import Annotated

import typer

from affkg.cli.database import open_graph
from affkg.cli.output import note, print_rows, say, show_progress
from affkg.errors import InputError
from affkg.kg.learn.options import PRESETS, LearnOptions

_CLUSTERS_SHOWN = 20
_CUTS = ", ".join(f"{preset.cut} for {name}" for name, preset in PRESETS.items())


def learn(
    cut: Annotated[
        str | None,
        typer.Option(
            metavar="DISTANCE|bic|aic",
            help="The cosine distance within which shapes cluster, or a criterion to choose it by. "
            f"Smaller gives more clusters. [default: {_CUTS}]",
        ),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="|".join(PRESETS), help="paper is Toumpa and Cohn's configuration.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the training. [default: 0]")] = None,
    train: Annotated[
        bool, typer.Option(help="With --no-train, keep the model and the embeddings, and only cluster again.")
    ] = True,
) -> None:
    """Embed every interaction with graph2vec, and cluster them."""
    if not train and (preset, seed) != (None, None):
        raise InputError("--preset and --seed choose how to train. Leave them out, or leave out --no-train.")
    options = LearnOptions(_cut(cut), seed or 0, LearnOptions.preset if preset is None else preset.lower())
    from affkg.kg.learn import job
    from affkg.queries.catalogue import find_query

    with open_graph() as graph:
        with show_progress() as progress:
            learned = job.learn(graph, options, progress) if train else job.recut(graph, options.cut)
        clusters = find_query("clusters").run(graph, examples=1)
    say(
        f"Graphlets: {learned.graphlets}. Distinct shapes: {learned.shapes}. "
        f"Clusters: {learned.clusters}, at the cut {learned.cut:.3g}."
    )
    shown = ("name", "size", "id", "typical")
    print_rows([{key: row[key] for key in shown} for row in clusters[:_CLUSTERS_SHOWN]])
    say("With examples: affkg query clusters")
    if learned.dormant:
        note(f"Your names that no cluster bears now, kept for a finer cut: {', '.join(learned.dormant)}")


def _cut(text: str | None) -> float | str | None:
    if text is None:
        return None
    with suppress(ValueError):
        return float(text)
    return text.lower()


def label(
    target: Annotated[str, typer.Argument(help="The id or the name of an object, a graphlet or a cluster.")],
    name: Annotated[str | None, typer.Argument(help="Its new name.")] = None,
    video: Annotated[str | None, typer.Option(help="Look only in the video with this name or id.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take your name back.")] = False,
) -> None:
    """Name an object, a graphlet or a cluster. Names survive `learn` and `ingest`."""
    if clear == (name is not None):
        raise InputError("Give either a new name or --clear, as in: affkg label object-1 mug --video bin")
    from affkg.kg.store import names

    with open_graph() as graph:
        named = names.label(graph, target, name, video)
    say(f"The {named.kind} {named.id} " + ("has no name of yours now." if clear else f"is now named {name}."))
