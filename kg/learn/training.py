"""graph2vec's training, by gensim's Doc2Vec. Import this only to train, since gensim is slow to load."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from affkg.kg.learn.documents import stable_hash
from affkg.kg.learn.inference import DIMENSIONS, LEARNING_RATE, NEGATIVES, NOISE_POWER, Indices, Vectors
from affkg.progress import Progress

_TASK = "Training graph2vec"


class _Corpus:
    """The documents, shuffled for each epoch, which gensim does not do.

    gensim drops a document's words beyond its limit, so a longer one comes in pieces that share its tag.
    """

    def __init__(self, documents: Sequence[list[str]], seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.pieces = [
            TaggedDocument(piece, [tag])
            for tag, document in enumerate(documents)
            for piece in self._split(document)
        ]

    def _split(self, document: list[str]) -> list[list[str]]:
        """Split at random, or each piece would pull the one vector its own way."""
        pieces = math.ceil(len(document) / MAX_WORDS_IN_BATCH)
        if pieces > 1:
            document = [document[index] for index in self._random.permutation(len(document))]
        return [document[start::pieces] for start in range(pieces)]

    def __iter__(self) -> Iterator[TaggedDocument]:
        return (self.pieces[index] for index in self._random.permutation(len(self.pieces)))


class _EpochProgress(CallbackAny2Vec):  # type: ignore[misc]
    """Reports each epoch. gensim calls this on the caller's thread, so an exception ends the training."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done = progress, 0

    def on_epoch_end(self, model: Doc2Vec) -> None:
        self._done += 1
        self._progress(_TASK, self._done, model.epochs)


def word_vectors(
    documents: Sequence[Indices], words: Indices, epochs: int, seed: int, progress: Progress
) -> Vectors:
    """Train PV-DBOW and return its output weights, (words, DIMENSIONS), for `words` in ascending order."""
    progress(_TASK, 0, epochs)
    tokens = np.array([str(word) for word in words.tolist()], object)  # gensim takes an integer for a row
    corpus = _Corpus([tokens[np.searchsorted(words, document)].tolist() for document in documents], seed)
    model = Doc2Vec(
        dm=0,
        vector_size=DIMENSIONS,
        negative=NEGATIVES,
        ns_exponent=NOISE_POWER,
        alpha=LEARNING_RATE,
        sample=0,
        min_count=1,
        workers=1,  # more would race, and give another result each time
        seed=seed,
        hashfxn=stable_hash,
    )
    model.build_vocab(corpus.pieces)
    model.train(
        corpus, total_words=model.corpus_total_words, epochs=epochs, callbacks=[_EpochProgress(progress)]
    )
    return np.asarray(model.syn1neg[[model.wv.key_to_index[token] for token in tokens]])
