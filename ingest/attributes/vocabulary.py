"""The categories of a workspace: affkg's, and the user's, whose phrases are embedded once."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from affkg import settings
from affkg.categories import Vectors, Vocabulary, default_vocabulary, prompt, shipped_vectors
from affkg.categories.terms import Term, merged, read_terms, user_file
from affkg.errors import InputError
from affkg.files import atomic_write
from affkg.ingest.networks import Networks
from affkg.ingest.networks.weights import SIGLIP

log = logging.getLogger(__name__)


def user_terms(file: Path | None, workspace: Path | None = None) -> list[Term]:
    """Return the categories in `file`, or else in the workspace's, if it has one. Raises `InputError`."""
    path = file or user_file(workspace)
    return read_terms(path, default_vocabulary().names) if file or path.exists() else []


def extended_vocabulary(terms: Sequence[Term], networks: Networks) -> Vocabulary:
    """Return affkg's categories with the user's `terms`."""
    if not terms:
        return default_vocabulary()
    phrases = {phrase for term in terms for phrase in term.phrases}
    vectors = {**shipped_vectors(), **_embedded(sorted(phrases - shipped_vectors().keys()), networks)}
    return Vocabulary(merged([*default_vocabulary().terms, *terms]), vectors, phrases)


def _embedded(phrases: list[str], networks: Networks) -> Vectors:
    """Return the phrases' vectors, each from the cache if it is there."""
    vectors = {}
    for phrase in phrases:
        key = hashlib.sha256(f"{SIGLIP.revision} {prompt(phrase)}".encode()).hexdigest()[:32]
        file = settings.cache() / "phrases" / f"{key}.npy"
        try:
            vectors[phrase] = np.load(file)
        except OSError, ValueError, EOFError:
            log.info("Learning the word %r. This is done once.", phrase)
            (vectors[phrase],) = networks.embed_texts([prompt(phrase)])
            with suppress(InputError), atomic_write(file) as draft:  # A cache that is read-only costs time.
                np.save(draft, vectors[phrase])
    return vectors
