"""`affkg train` and `affkg predict`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import Format, FormatOption, note, print_rows, say
from affkg.errors import InputError
from affkg.ingest.options import Device
from affkg.kg.predict.options import METHODS, TrainOptions

if TYPE_CHECKING:
    from affkg.kg.predict.answers import Prediction, Reason

app = typer.Typer()

_SHOWN = 0.3
"""In a table, affordances below this probability share one line."""

ModelsOption = Annotated[
    Path | None, typer.Option(envvar="AFFKG_MODELS", help="Take the networks from this folder.")
]
DeviceOption = Annotated[Device, typer.Option(help="Where the networks run.")]


@app.command()
def train(
    table: Annotated[
        Path | None,
        typer.Option(help="Learn from this CSV file, which has the column affordances, not from the graph."),
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(help="Pictures for the attribute classifiers, as in FOLDER/material/metal/*.jpg."),
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = TrainOptions.method,
    folds: Annotated[int, typer.Option(help="The folds of the cross-validation.")] = TrainOptions.folds,
    hold_out: Annotated[
        Literal["object", "video"], typer.Option(help="What of the graph stays together in a fold.")
    ] = "object",
    only: Annotated[
        str, typer.Option(metavar="NAME,...", help="Use only these attributes, such as pose.")
    ] = "",
    features: Annotated[
        Literal["default", "paper", "geometry", "dinov2"],
        typer.Option(help="What the attribute classifiers look at."),
    ] = "default",
    models: ModelsOption = None,
    device: DeviceOption = "auto",
    style: FormatOption = Format.TABLE,
) -> None:
    """Learn to tell affordances from how objects look, and print held-out scores."""
    chosen = tuple(only.lower().replace("-", "_").replace(",", " ").split())
    with knowledge_base() as kb:
        done = kb.train(
            table=table, examples=examples, method=method.lower(), folds=folds, only=chosen,
            hold_out=hold_out, features=features, models=models, device=device
        )  # fmt: skip
    for classifier in done.classifiers:
        accuracy = "" if classifier.accuracy is None else f", held-out accuracy {classifier.accuracy:.2f}"
        summary = f"{len(classifier.classes)} classes from {classifier.examples} examples{accuracy}. " * bool(
            classifier.classes
        )
        note(f"{classifier.attribute}: {summary}{classifier.note}".rstrip())
    print_rows([asdict(score) for score in done.scores], style)
    if any(score.unseen for score in done.scores):
        note("An unseen use is scored as a no, so the true precision is at least that shown.")
    for line in done.notes:
        note(line)
    if done.examples:
        note(
            f"Trained on {done.examples} examples, in {done.groups} groups that were held out whole. "
            f"The graph now has {done.predicted} predicted affordances. Next: affkg predict IMAGE"
        )


@app.command()
def predict(
    image: Annotated[Path, typer.Argument(help="A colour picture.")],
    depth: Annotated[Path | None, typer.Option(help="Its depth image, aligned with it.")] = None,
    box: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X0,Y0,X1,Y1", help="An object's corners in pixels. Repeat it for more objects."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write an annotated picture to this file.")
    ] = None,
    intrinsics: Annotated[
        str | None,
        typer.Option(metavar="FX,FY,CX,CY|FILE", help="The camera's intrinsics, or a calibration file."),
    ] = None,
    depth_scale: Annotated[
        float | None, typer.Option(help="Metres per stored depth unit (0.001), or units per metre (1000).")
    ] = None,
    aligned: Annotated[
        bool, typer.Option("--aligned", help="Depth is aligned, though its edges suggest otherwise.")
    ] = False,
    models: ModelsOption = None,
    device: DeviceOption = "auto",
    style: FormatOption = Format.TABLE,
) -> None:
    """Say what can be done with the objects in one picture."""
    boxes = [_box(text) for text in box or []]
    with knowledge_base() as kb:
        found = kb.predict(
            image,
            depth,
            boxes=boxes,
            intrinsics=intrinsics,
            depth_scale=depth_scale,
            aligned=aligned,
            output=output,
            models=models,
            device=device,
        )
    if style is Format.TABLE:
        for place, prediction in enumerate(found.objects):
            _show(prediction, first=place == 0)
    else:
        rows = [
            {"object": prediction.object, "box": list(prediction.box)}
            | {"category": prediction.category, "category_confidence": prediction.category_confidence}
            | asdict(estimate)
            | {
                "similar": [asdict(other) for other in prediction.similar],
                "attributes": prediction.attributes,
            }
            for prediction in found.objects
            for estimate in prediction.affordances
        ]
        print_rows(rows, style)
    for line in found.notes:
        note(line)
    if not found.objects:
        note("No object was found. Point one out with --box X0,Y0,X1,Y1.")
    if output:
        note(f"Wrote {output}.")


def _box(text: str) -> tuple[float, ...]:
    try:
        x0, y0, x1, y1 = map(float, text.strip("[]() ").replace(",", " ").split())
    except ValueError as error:
        raise InputError(
            f"The box {text!r} is not four numbers. Write it as in --box 40,60,220,310."
        ) from error
    return x0, y0, x1, y1


def _show(prediction: Prediction, first: bool) -> None:
    box = ",".join(f"{side:.0f}" for side in prediction.box)
    category = f": {prediction.category}" * bool(prediction.category)
    say("\n" * (not first) + f"{prediction.object} at {box}{category}")
    shown = [estimate for estimate in prediction.affordances if estimate.probability >= _SHOWN]
    width = max((len(estimate.affordance) for estimate in shown), default=0)
    for estimate in shown:
        reasons = ", ".join(map(_reason, estimate.because))
        line = f"  {estimate.affordance:{width}}  {estimate.probability:.2f}  {estimate.source:7}  {reasons}"
        say(line.rstrip())
    if rest := prediction.affordances[len(shown) :]:
        unlikely = (f"{estimate.affordance} {estimate.probability:.2f}" for estimate in rest)
        say(f"  unlikely: {', '.join(unlikely)}")
    for other in prediction.similar:
        uses = f": {', '.join(other.affordances)}" * bool(other.affordances)
        say(f"  like {other.object} in {other.video} ({other.similarity:.2f}){uses}")


def _reason(reason: Reason) -> str:
    value = f"{reason.value:.3g}" if isinstance(reason.value, float) else reason.value
    return f"{reason.attribute}{f' {value}' * (value is not None)} ({reason.effect:+.2f})"
