"""Training on the graph: what people were seen to do, and what the user stated."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from affkg.attributes import SURROUNDINGS
from affkg.kg.database.graph import Transaction, statement
from affkg.kg.predict.examples import AffordanceLabel, Example
from affkg.kg.predict.options import TrainOptions
from affkg.kg.predict.stored import StoredObject, read_objects, save_model, write_predictions
from affkg.kg.predict.training import TrainedModel, train
from affkg.progress import Progress, no_progress

_PREFIXES = "0123456789abcdef"
"""A video's id is hexadecimal, and starts the ids of its entities."""
_PASSIVE = "supportable"
"""What an object shows by merely being there."""
_IMPLIED = dict.fromkeys(("pourable", "can-receive-pour", "drinkable", "stirrable"), "can-contain")
"""No sensor shows the liquid in a cup, so a cup is seldom seen to contain anything."""


def train_graph(
    tx: Transaction,
    options: TrainOptions,
    examples: Sequence[Example] | None = None,
    progress: Progress = no_progress,
) -> tuple[TrainedModel, int]:
    """Train on `examples`, or else on the graph's objects, and store the model and its predictions.

    Returns the result, and the number of predicted affordances.
    """
    objects: list[StoredObject] = []
    for done, prefix in enumerate(_PREFIXES, start=1):
        objects += read_objects(tx, prefix)
        progress("Reading objects", done, len(_PREFIXES))
    trained = train(
        examples_of(objects, options.hold_out) if examples is None else examples, options, progress
    )
    progress("Storing predictions", 0, 0)
    save_model(tx, trained.model)
    tx.run(statement("delete_predicted", __package__))
    return trained, write_predictions(tx, trained.model, objects)


def examples_of(objects: Sequence[StoredObject], hold_out: str = "object") -> list[Example]:
    """Return an example of each object, with the uses of all its sightings.

    What the user stated outranks what was observed, and a statement about this very sighting outranks both.
    """
    same_object = DisjointSet(sighting.id for sighting in objects)
    for sighting in objects:
        for other in sighting.same:
            if other in same_object:
                same_object.merge(sighting.id, other)
    shown: dict[str, set[str]] = defaultdict(set)
    known: dict[str, dict[str, AffordanceLabel]] = defaultdict(dict)
    for sighting in objects:
        shown[_video(sighting)] |= _uses(sighting)
        known[same_object[sighting.id]] |= dict.fromkeys(_uses(sighting), AffordanceLabel.YES)
    for sighting in objects:
        known[same_object[sighting.id]] |= _user_answers(sighting)
    untried = dict.fromkeys(set().union(*known.values()), AffordanceLabel.UNTRIED)
    examples = []
    for sighting in objects:
        passed_over = shown[_video(sighting)] if set(sighting.observed) - {_PASSIVE} else set()
        answers = (
            untried
            | dict.fromkeys(passed_over, AffordanceLabel.UNSEEN)
            | known[same_object[sighting.id]]
            | _user_answers(sighting)
        )
        # Where a thing happens to stand says nothing of it. What a person brings it near does.
        ignored = () if "reach" in sighting.attributes else SURROUNDINGS
        attributes = {name: value for name, value in sighting.attributes.items() if name not in ignored}
        examples.append(
            Example(
                attributes, answers, same_object[sighting.id] if hold_out == "object" else _video(sighting)
            )
        )
    return examples


def _video(sighting: StoredObject) -> str:
    return sighting.id.partition("/")[0]


def _uses(sighting: StoredObject) -> set[str]:
    return {*sighting.observed, *(_IMPLIED[name] for name in sighting.observed if name in _IMPLIED)}


def _user_answers(sighting: StoredObject) -> dict[str, AffordanceLabel]:
    return dict.fromkeys(sighting.stated, AffordanceLabel.YES) | dict.fromkeys(
        sighting.denied, AffordanceLabel.NO
    )
