"""The trained attribute model: from attributes to the probability of each affordance. Needs no database."""

import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from affkg.errors import ModelError
from affkg.kg.predict.calibration import PlattScaling
from affkg.kg.predict.counts import CategoryCounts
from affkg.kg.predict.encoding import Columns, Encoder, NumberEncoder, encode
from affkg.kg.predict.examples import Attributes, Floats
from affkg.kg.predict.frozen import FrozenModel
from affkg.kg.predict.instance_based import InstanceModel, points
from affkg.kg.predict.network import BayesianNetwork
from affkg.kg.predict.options import FORMAT, check_format
from affkg.kg.predict.weighting import NetworkWeight


class AttributeModel(FrozenModel):
    """Either a network for each affordance, or one instance-based model for them all."""

    format: int = FORMAT
    method: str
    affordances: list[str]
    attributes: list[Annotated[Encoder, Field(discriminator="kind")]]
    calibrations: list[PlattScaling]
    networks: list[BayesianNetwork] = Field(default_factory=list)
    instances: InstanceModel | None = Field(
        None, validation_alias="exemplars", serialization_alias="exemplars"
    )
    uses_prior: bool = True
    counts: CategoryCounts | None = None
    """None if no example had a category."""
    weights: dict[str, NetworkWeight] = Field(default_factory=dict)
    """For the affordances that the prior has too."""

    def scores(self, objects: Sequence[Attributes]) -> Floats:
        """Return uncalibrated scores, (objects, affordances)."""
        return self._scores(encode(self.attributes, objects), len(objects))

    def probabilities(self, objects: Sequence[Attributes]) -> Floats:
        """Return a row for each object, with the probability of each of `affordances`."""
        return self._calibrated(self.scores(objects)) if self.affordances else np.zeros((len(objects), 0))

    @cached_property
    def base_rates(self) -> Floats:
        """The probability of each of `affordances` for an object of which nothing is known."""
        return np.asarray(self.probabilities([{}])[0])

    def calibrated(self, calibrations: list[PlattScaling]) -> Self:
        """Return this uncalibrated model with a calibration for each affordance."""
        networks = [
            network.calibrated(scaling) for network, scaling in zip(self.networks, calibrations, strict=False)
        ]
        return self.model_copy(update={"networks": networks, "calibrations": calibrations})

    def to_bytes(self) -> bytes:
        """Return the model as JSON, compressed with zlib."""
        return zlib.compress(self.model_dump_json().encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read a saved model. Raises `ModelError` if it is damaged or newer than this affkg."""
        try:
            content = json.loads(zlib.decompress(data))
            check_format(content["format"])
            return cls.model_validate(content)
        except (zlib.error, ValueError, KeyError, TypeError) as error:
            raise ModelError("The stored attribute model is damaged. Run `affkg train` again.") from error

    def _scores(self, table: Columns, count: int) -> Floats:
        if self.instances:
            return self.instances.scores(points(self.attributes, table, count))
        table = expanded(self.attributes, table)
        return np.column_stack([network.scores(table, count) for network in self.networks])

    def _calibrated(self, scores: Floats) -> Floats:
        scalings = [network.calibration for network in self.networks] or self.calibrations
        return np.column_stack([scaling(column) for scaling, column in zip(scalings, scores.T, strict=True)])


UNTRAINED = AttributeModel(method="none", affordances=[], attributes=[], calibrations=[], instances=None)


def expanded(attributes: Sequence[Encoder], table: Columns) -> Columns:
    """Return the columns with each vector's radial basis features added, as the networks take them."""
    vectors = [
        encoder for encoder in attributes if isinstance(encoder, NumberEncoder) and len(encoder.centre) > 1
    ]
    return table | {encoder.name: encoder.expand(table[encoder.name]) for encoder in vectors}
