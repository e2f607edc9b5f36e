"""Training on the graph: what people were seen to do, and what the user stated."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from affkg.attributes import SURROUNDINGS
from affkg.kg.database.graph import Transaction
from affkg.kg.predict.examples import Answer, Example
from affkg.kg.predict.options import TrainOptions
from affkg.kg.predict.statements import statement
from affkg.kg.predict.stored import StoredObject, read_objects, save_model, write_predictions
from affkg.kg.predict.training import Trained, train
from affkg.progress import Progress, silent

_PREFIXES = "0123456789abcdef"
"""A video's id is hexadecimal, and starts the ids of its entities."""
_STANDING = "supportable"
"""What an object shows by merely being there."""
_IMPLIED = dict.fromkeys(("pourable", "can-receive-pour", "drinkable", "stirrable"), "can-contain")
"""No sensor shows the liquid in a cup, so a cup is seldom seen to contain anything."""


def train_graph(
    tx: Transaction,
    options: TrainOptions,
    examples: Sequence[Example] | None = None,
    progress: Progress = silent,
) -> tuple[Trained, int]:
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
    tx.run(statement("delete_predicted"))
    return trained, write_predictions(tx, trained.model, objects)


def examples_of(objects: Sequence[StoredObject], hold_out: str = "object") -> list[Example]:
    """Return an example of each object, with the uses of all its sightings.

    What the user stated outranks what was observed, and a statement about this very sighting outranks both.
    """
    kin = DisjointSet(own.id for own in objects)
    for own in objects:
        for other in own.same:
            if other in kin:
                kin.merge(own.id, other)
    shown: dict[str, set[str]] = defaultdict(set)
    known: dict[str, dict[str, Answer]] = defaultdict(dict)
    for own in objects:
        shown[_video(own)] |= _uses(own)
        known[kin[own.id]] |= dict.fromkeys(_uses(own), Answer.YES)
    for own in objects:
        known[kin[own.id]] |= _statements(own)
    untried = dict.fromkeys(set().union(*known.values()), Answer.UNTRIED)
    examples = []
    for own in objects:
        passed_over = shown[_video(own)] if set(own.observed) - {_STANDING} else set()
        answers = untried | dict.fromkeys(passed_over, Answer.UNSEEN) | known[kin[own.id]] | _statements(own)
        # Where a thing happens to stand says nothing of it. What a person brings it near does.
        ignored = () if "reach" in own.attributes else SURROUNDINGS
        attributes = {name: value for name, value in own.attributes.items() if name not in ignored}
        examples.append(Example(attributes, answers, kin[own.id] if hold_out == "object" else _video(own)))
    return examples


def _video(own: StoredObject) -> str:
    return own.id.partition("/")[0]


def _uses(own: StoredObject) -> set[str]:
    return {*own.observed, *(_IMPLIED[name] for name in own.observed if name in _IMPLIED)}


def _statements(own: StoredObject) -> dict[str, Answer]:
    return dict.fromkeys(own.stated, Answer.YES) | dict.fromkeys(own.denied, Answer.NO)
