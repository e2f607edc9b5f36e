"""The trained attribute model: from attributes to the probability of each affordance. Needs no database."""

import json
import zlib
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from affkg.errors import ModelError
from affkg.kg.predict.calibration import Calibration
from affkg.kg.predict.encoding import Attribute, Measure, Table, encode
from affkg.kg.predict.examples import Attributes, Floats
from affkg.kg.predict.exemplars import Exemplars, points
from affkg.kg.predict.network import Network
from affkg.kg.predict.options import FORMAT, check_format
from affkg.kg.predict.records import Record


class AttributeModel(Record):
    """Either a network for each affordance, or exemplars for them all."""

    format: int = FORMAT
    method: str
    affordances: list[str]
    attributes: list[Annotated[Attribute, Field(discriminator="kind")]]
    calibrations: list[Calibration]
    networks: list[Network] = Field(default_factory=list)
    exemplars: Exemplars | None = None

    def scores(self, objects: Sequence[Attributes]) -> Floats:
        """Return an uncalibrated score for each object and affordance."""
        return self._scores(encode(self.attributes, objects), len(objects))

    def probabilities(self, objects: Sequence[Attributes]) -> Floats:
        """Return a row for each object, with the probability of each of `affordances`."""
        return self._calibrated(self.scores(objects))

    def effects(self, objects: Sequence[Attributes]) -> Floats:
        """Return, by object, affordance and attribute, the probability that knowing the attribute adds."""
        table, copies = encode(self.attributes, objects), len(self.attributes) + 1
        for place, name in enumerate(table):
            table[name] = np.tile(table[name], (copies, 1))
            table[name][place * len(objects) : (place + 1) * len(objects)] = np.nan
        chances = self._calibrated(self._scores(table, copies * len(objects)))
        chances = chances.reshape(copies, len(objects), len(self.affordances))
        return np.asarray(np.moveaxis(chances[-1] - chances[:-1], 0, -1))

    def calibrated(self, calibrations: list[Calibration]) -> Self:
        """Return this uncalibrated model with a calibration for each affordance."""
        networks = [own.calibrated(line) for own, line in zip(self.networks, calibrations, strict=False)]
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

    def _scores(self, table: Table, count: int) -> Floats:
        if self.exemplars:
            return self.exemplars.scores(points(self.attributes, table, count))
        table = expanded(self.attributes, table)
        return np.column_stack([network.scores(table, count) for network in self.networks])

    def _calibrated(self, scores: Floats) -> Floats:
        lines = [network.calibration for network in self.networks] or self.calibrations
        return np.column_stack([line(own) for line, own in zip(lines, scores.T, strict=True)])


def expanded(attributes: Sequence[Attribute], table: Table) -> Table:
    """Return a table as the networks read it."""
    vectors = [own for own in attributes if isinstance(own, Measure) and len(own.centre) > 1]
    return table | {own.name: own.expand(table[own.name]) for own in vectors}
