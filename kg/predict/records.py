"""The parts of a trained model are plain records, which are saved as JSON."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from affkg.kg.predict.examples import Floats

_DECIMALS = 7


def _rounded(value: object) -> Floats:
    """Round at once, so that a model answers the same before and after it is saved."""
    return np.asarray(value, np.float64).round(_DECIMALS)


Array = Annotated[Floats, PlainValidator(_rounded), PlainSerializer(np.ndarray.tolist)]


class Record(BaseModel):
    """A frozen part of a model."""

    model_config = ConfigDict(frozen=True, extra="forbid")
