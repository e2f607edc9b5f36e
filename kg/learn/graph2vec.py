"""graph2vec (Narayanan et al.): a vector for each graph, trained to predict the graph's rooted subgraphs."""

from collections.abc import Sequence

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from numpy.typing import NDArray

from affkg.progress import Progress, silent

DIMENSIONS = 128
EPOCHS = 50


class _Epochs(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self._progress, self._done = progress, 0

    def on_epoch_end(self, model: Doc2Vec) -> None:
        self._done += 1
        self._progress("Training graph2vec", self._done, model.epochs)


def embed(documents: Sequence[list[str]], seed: int = 0, progress: Progress = silent) -> NDArray[np.float32]:
    """Return a unit vector for each document. The same documents and seed give the same vectors."""
    model = Doc2Vec(
        [TaggedDocument(words, [place]) for place, words in enumerate(documents)],
        vector_size=DIMENSIONS,
        dm=0,
        min_count=1,
        sample=0,
        epochs=EPOCHS,
        seed=seed,
        workers=1,  # more would make the order of updates, and so the result, vary
        callbacks=[_Epochs(progress)],
    )
    vectors: NDArray[np.float32] = model.dv.get_normed_vectors()
    return vectors
