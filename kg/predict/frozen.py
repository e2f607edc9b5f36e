"""The parts of a trained model are frozen pydantic models, which are saved as JSON."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from affkg.kg.predict.examples import Floats

_DECIMALS = 7


def _rounded(value: object) -> Floats:
    """Round at once, so that a model answers the same before and after it is saved."""
    return np.asarray(value, np.float64).round(_DECIMALS)


Array = Annotated[Floats, PlainValidator(_rounded), PlainSerializer(np.ndarray.tolist)]


class FrozenModel(BaseModel):
    """A part of a model. A field's alias is its key in the stored JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)
