"""Label images, and the entities that their labels stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from affkg.activity import Kind
from affkg.ingest.frames import Frame


@dataclass(frozen=True)
class EntityInfo:
    """The id and the kind of the entity that a label stands for."""

    id: str
    kind: Kind
    person: str | None = None
    """The id of the body that a hand or head belongs to."""
    part_of: str | None = None
    """The id of the object that a lid, door or drawer is part of."""


@dataclass(frozen=True)
class MaskedFrame:
    """A frame at the working size, and the entity that each of its pixels shows."""

    frame: Frame
    labels: NDArray[np.uint16]
    """(height, width) as the frame; 0 is no entity."""
    identities: Mapping[int, EntityInfo]
    """For every label in `labels`. An identity lasts through the recording."""


def unused_id(kind: Kind, taken: Iterable[EntityInfo]) -> str:
    """Return the first id like `object-1` that nobody has."""
    ids = {entity.id for entity in taken}
    return next(name for number in count(1) if (name := f"{kind}-{number}") not in ids)
