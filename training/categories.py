"""Bring the shipped vectors of affkg's vocabularies up to date: `python -m training.categories [--all]`.

It embeds the phrases that are new, or with `--all` every one, as is needed after a change of model or prompt.
"""

import sys

import numpy as np

from affkg.categories import (
    CATEGORIES_FILE,
    DESCRIBED,
    VECTORS_FILE,
    attribute_terms,
    prompt,
    shipped_vectors,
)
from affkg.categories.terms import read_terms
from affkg.ingest.networks import Networks


def listed_phrases() -> list[str]:
    """Return each phrase of the vocabularies once, in order."""
    lists = [read_terms(CATEGORIES_FILE), *map(attribute_terms, DESCRIBED)]
    return sorted({phrase for terms in lists for term in terms for phrase in term.phrases})


def main() -> None:
    phrases, vectors = listed_phrases(), {} if "--all" in sys.argv else dict(shipped_vectors())
    new = [phrase for phrase in phrases if phrase not in vectors]
    vectors.update(zip(new, Networks().embed_texts(list(map(prompt, new))), strict=True))
    rows = np.array([vectors[phrase] for phrase in phrases], np.float16)
    np.savez_compressed(VECTORS_FILE, phrases=phrases, vectors=rows)
    print(f"Embedded {len(new)} of {len(phrases)} phrases.")


if __name__ == "__main__":
    main()
