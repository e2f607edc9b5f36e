"""Hands for a detector that knows only objects."""

from collections.abc import Iterable, Iterator

import numpy as np

from affkg.calculi import BODY_PARTS
from affkg.ingest.perception.masks import Identity, MaskedFrame


def with_people(supplied: Iterable[MaskedFrame], perceived: Iterable[MaskedFrame]) -> Iterator[MaskedFrame]:
    """Yield the things of `supplied` with the hands, heads and bodies of `perceived`, for the same frames.

    The user's things keep every pixel that they have. The user's own people are replaced.
    """
    labels_of: dict[tuple[bool, Identity], int] = {}
    for own, other in zip(supplied, perceived, strict=True):
        labels = np.zeros_like(own.labels)
        identities = {}
        taken = {identity.id for identity in own.identities.values() if identity.kind not in BODY_PARTS}
        for source, people in ((other, True), (own, False)):
            table = np.zeros(max(source.identities, default=0) + 1, np.uint16)
            for label, identity in source.identities.items():
                if (identity.kind in BODY_PARTS) == people and not (people and identity.id in taken):
                    table[label] = labels_of.setdefault((people, identity), len(labels_of) + 1)
                    identities[int(table[label])] = identity
            mapped = table[source.labels]
            np.copyto(labels, mapped, where=mapped > 0)
        yield MaskedFrame(own.frame, labels, identities)
