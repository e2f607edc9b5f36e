"""SigLIP 2's vector for an object, and what follows from it: the category and the colour."""

from collections.abc import Sequence

import numpy as np

from affkg.activity import Entity
from affkg.categories import Vocabulary, attribute_vocabulary
from affkg.ingest.attributes.appearance import VALUE_DIGITS
from affkg.ingest.attributes.crops import ObjectCrop
from affkg.ingest.geometry.arrays import Array, Floats
from affkg.ingest.networks import Networks
from affkg.ingest.perception.close_ups import embed_mask

CONTEXTS = 1.7, 2.1, 1.4
"""The side of the square that is shown, in the object's longer sides, for its best view and the next ones.

What lies around a thing helps to tell what it is. The squares differ, since a still thing's views do not.
"""


def embed_object(color: Array, crop: ObjectCrop, networks: Networks, context: float = CONTEXTS[0]) -> Floats:
    """Return the unit vector (768,) of an object in its RGB frame, which may be larger than the crop's."""
    mask = np.zeros(crop.image_shape, np.bool_)
    mask[crop.window] = crop.mask
    return embed_mask(color, mask, networks, context)


def with_category(entity: Entity, embeddings: Sequence[Floats], vocabulary: Vocabulary) -> Entity:
    """Return the entity with the mean of its views' vectors, and the category and colour that this gives."""
    total = np.sum(embeddings, axis=0, dtype=np.float64)
    embedding = (total / np.linalg.norm(total)).round(VALUE_DIGITS).tolist()
    attributes = (entity.attributes or {}) | {"colour": attribute_vocabulary("colour").likeliest(embedding)}
    update = {"image_embedding": embedding, "attributes": dict(sorted(attributes.items()))}
    return entity.model_copy(update=update | vocabulary.category(embedding, entity.size))
