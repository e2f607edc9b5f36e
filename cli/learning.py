"""The commands that find and name kinds of use: `learn` and `label`."""

from contextlib import suppress
from typing import Annotated

import typer

from affkg.cli.completion import complete_affordance
from affkg.cli.database import knowledge_base
from affkg.cli.output import note, print_rows, say
from affkg.errors import InputError
from affkg.kg.learn.options import PRESETS, LearnOptions

_CLUSTERS_SHOWN = 20
_CUTS = ", ".join(f"{preset.cut} for {name}" for name, preset in PRESETS.items())


def learn(
    cut: Annotated[
        str | None,
        typer.Option(
            metavar="DISTANCE|silhouette|bic|aic",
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
    with knowledge_base() as kb:
        if train:
            chosen = LearnOptions.preset if preset is None else preset.lower()
            learned = kb.learn(_cut(cut), preset=chosen, seed=seed or 0)
        else:
            learned = kb.recut(_cut(cut))
        clusters = kb.query("clusters", examples=1)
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
    iri: Annotated[
        str | None, typer.Option("--iri", metavar="IRI", help="Your robot's own IRI for the object.")
    ] = None,
    node: Annotated[
        str | None, typer.Option(metavar="LABEL:KEY=VALUE", help="Link the object to this node of yours.")
    ] = None,
    affords: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AFFORDANCE",
            help="The object affords this. Repeatable.",
            autocompletion=complete_affordance,
        ),
    ] = None,
    not_affords: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AFFORDANCE", help="The object does not. Repeatable.", autocompletion=complete_affordance
        ),
    ] = None,
    material: Annotated[str | None, typer.Option(help="What the object is made of.")] = None,
    shape: Annotated[str | None, typer.Option(help="The object's shape.")] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT", help="Take back iri, node, material, shape, or your word on an affordance."
        ),
    ] = None,
) -> None:
    """Name an object, a graphlet or a cluster, or state facts about an object.

    A cluster's name becomes an affordance of its objects. What you say survives `learn` and `ingest`.
    """
    facts = (
        any(value is not None for value in (iri, node, material, shape)) or affords or not_affords or forget
    )
    if (clear and name is not None) or not (clear or facts or name is not None):
        raise InputError(
            "Give either a new name or --clear, as in: affkg label object-1 mug --video bin. "
            "`affkg label --help` lists what else you can state."
        )
    with knowledge_base() as kb:
        named = kb.label(
            target,
            name,
            video=video,
            iri=iri,
            node=node,
            affords=affords or [],
            not_affords=not_affords or [],
            material=material,
            shape=shape,
            forget=(forget or []) + ["name"] * clear,
        )
    thing = f"The {named.kind} {named.id}"
    if clear or name is not None:
        say(f"{thing} " + ("has no name of yours now." if clear else f"is now named {name}."))
    if facts:
        say(f"{thing} has these labels of yours: {', '.join(named.labels) or 'none'}.")
    for line in named.notes:
        note(line)
