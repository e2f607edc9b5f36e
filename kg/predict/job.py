"""Training on the graph: what people were seen to do, and what the user stated."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from affkg.kg.predict.examples import Answer, Example
from affkg.kg.predict.options import TrainOptions
from affkg.kg.predict.statements import statement
from affkg.kg.predict.stored import StoredObject, read_objects, save_model, write_predictions
from affkg.kg.predict.training import Trained, train
from affkg.kg.store.graph import Graph
from affkg.progress import Progress, silent

_PREFIXES = "0123456789abcdef"
"""A video's id is hexadecimal, and starts the ids of its entities."""


def train_graph(
    graph: Graph,
    options: TrainOptions,
    examples: Sequence[Example] | None = None,
    progress: Progress = silent,
) -> tuple[Trained, int]:
    """Train on `examples`, or else on the graph's objects. Store the model and its predictions together.

    Returns the result, and the number of predicted affordances.
    """
    with graph.writing() as tx:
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
    unseen = {name: Answer.UNSEEN for own in objects for name in (*own.observed, *own.stated, *own.denied)}
    pooled: dict[str, dict[str, Answer]] = defaultdict(lambda: dict(unseen))
    for own in objects:
        pooled[kin[own.id]] |= dict.fromkeys(own.observed, Answer.YES)
    for own in objects:
        pooled[kin[own.id]] |= _statements(own)
    return [
        Example(
            own.attributes,
            pooled[kin[own.id]] | _statements(own),
            kin[own.id] if hold_out == "object" else own.id.partition("/")[0],
        )
        for own in objects
    ]


def _statements(own: StoredObject) -> dict[str, Answer]:
    return dict.fromkeys(own.stated, Answer.YES) | dict.fromkeys(own.denied, Answer.NO)
