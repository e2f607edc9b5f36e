from dataclasses import replace

import numpy as np
import pytest

from benchmarks.attribute_objects import simulated, tabletop


@pytest.fixture(scope="session")
def table():
    return tabletop(0)


@pytest.fixture(scope="session")
def known():
    """Sixty simulated objects, measured but not named, as version 0.3.0 left them. That spares 30 s."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("affkg.ingest.attributes.embed_object", lambda *_: np.ones(768))
        objects = list(simulated(range(12)))
    unnamed = dict.fromkeys(["image_embedding", "category", "category_confidence"])
    return [replace(one, entity=one.entity.model_copy(update=unnamed)) for one in objects]
