"""Parts: patches that objects of one affordance share, as bags of visual words with an SVM.

The paper picks five parts for each affordance by hand. Here they are clusters of patches that objects with
the affordance have and the others lack. Pictures of named parts, such as handles, can be given too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from affkg.kg.predict.attributes import linear
from affkg.kg.predict.attributes.classifier import LEAST_EXAMPLES, HeldOut
from affkg.kg.predict.attributes.features import (
    SIDE,
    Array,
    Arrays,
    Specimen,
    centres,
    nearest,
    sample,
    sift,
    visual_words,
)

NONE = "none"
PARTS_EACH = 5
LEAST_OBJECTS, MOST_OBJECTS = 4, 50
"""With an affordance, and without it."""
_MOST_PATCHES = 1200
_SIZES = (48, 80)
_WINDOWS = np.array(
    [(x, y, size) for size in _SIZES for x, y in product(range(0, SIDE - size + 1, 16), repeat=2)]
)
_LEAST_WORDS = 12
_LEAST_Z = 2.0
"""How many standard errors held-out objects with the affordance must rank above the others."""


@dataclass(frozen=True)
class Parts:
    """Detectors in families: one for each affordance, and one for each named part."""

    arrays: Arrays

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.arrays["names"].tolist())

    @classmethod
    def fit(
        cls,
        uses: Mapping[str, tuple[Sequence[Specimen], Sequence[Specimen]]],
        examples: Sequence[tuple[str, Specimen]],
    ) -> tuple[Self, dict[Specimen, dict[str, float]], HeldOut] | None:
        """Find parts, from each affordance's objects and the others, and from examples of named ones.

        Also return, for the objects trained on, each family's confidence from detectors that had not seen
        them. None if no part holds up on held-out objects.
        """
        uses = {
            name: (sample(yes, MOST_OBJECTS), sample(no, MOST_OBJECTS))
            for name, (yes, no) in sorted(uses.items())
            if min(len(yes), len(no)) >= LEAST_OBJECTS
        }
        objects = {one: sift(*one.pixels()) for pair in uses.values() for side in pair for one in side}
        shown = {one: [sift(*one.pixels(size)) for size in _SIZES] for _, one in examples}
        if not objects and not shown:
            return None
        words = visual_words([own for _, own in [*objects.values(), *(both[1] for both in shown.values())]])
        bags = {one: _patches(*own, words) for one, own in objects.items()}
        others = list(_some(list(bags.values()), 300)[:, None]) if bags else []
        bags |= {
            one: np.array([_bag(nearest(own, words), len(words)) for _, own in both])
            for one, both in shown.items()
        }
        families = {name: _family(*pair, bags, mined=True) for name, pair in uses.items()}
        for name in sorted({name for name, _ in examples} - {NONE}):
            yes, no = ([one for own, one in examples if (own == name) == side] for side in (True, False))
            stray = {Specimen(None, group=str(at)): patch for at, patch in enumerate(others)}
            if min(len(yes), len(no) + len(stray)) >= LEAST_EXAMPLES:
                families[name] = _family(yes, [*no, *stray], bags | stray, mined=False)
        kept = {name: family for name, family in families.items() if family}
        if not kept:
            return None
        members = [(name, own, n) for name, own in kept.items() for n in range(own.weights.shape[1])]
        arrays = {
            "words": words,
            "weights": np.hstack([family.weights for family in kept.values()]),
            "names": np.array([f"{name}/{n + 1}" if own.mined else name for name, own, n in members]),
            "families": np.array([name for name, _, _ in members]),
            "curves": np.array([own.curve for _, own, _ in members]),
        }
        unseen = {
            one: {name: own.held_out[one] for name, own in kept.items() if one in own.held_out}
            for one in objects
        }
        yes_, chance = np.concatenate([own.trials for own in kept.values()], axis=1)
        return cls(arrays), unseen, HeldOut((chance > 0.5) == yes_, np.maximum(chance, 1 - chance))

    def __call__(self, specimen: Specimen, held_out: Mapping[str, float] = {}) -> list[tuple[str, float]]:
        """Return an object's parts with their confidences, the surest first; or else `NONE`."""
        own = self.arrays
        margins = linear.scores(_patches(*sift(*specimen.pixels()), own["words"]), own["weights"]).max(axis=0)
        found, likeliest = [], 0.0
        for family in dict.fromkeys(own["families"].tolist()):
            best = int(np.where(own["families"] == family, margins, -np.inf).argmax())
            chance = held_out.get(family, float(_chance(margins[best], *own["curves"][best])))
            likeliest = max(likeliest, chance)
            if chance > 0.5:
                found.append((self.names[best], round(chance, 3)))
        return sorted(found, key=lambda part: -part[1]) or [(NONE, round(1 - likeliest, 3))]


@dataclass(frozen=True)
class _Family:
    weights: Array
    curve: Array
    """The slope and the shift from its best score to log odds."""
    mined: bool
    held_out: dict[Specimen, float]
    trials: Array
    """Two rows: whether each example is a yes, and its held-out chance."""


def _family(
    yes: Sequence[Specimen], no: Sequence[Specimen], bags: Mapping[Specimen, Array], mined: bool
) -> _Family | None:
    every, truth = [*yes, *no], np.arange(len(yes) + len(no)) < len(yes)

    def detectors(among: Array) -> Array:
        own, others = ([bags[every[at]] for at in np.flatnonzero(among & side)] for side in (truth, ~truth))
        groups, background = _shared(own, others) if mined else [np.vstack(own)], _some(others, _MOST_PATCHES)
        sets = [(np.vstack([group, background]), len(group)) for group in groups]
        return np.stack(
            [linear.svm(rows, np.arange(len(rows)) < count)[:, 1] for rows, count in sets], axis=1
        )

    dealt, margins = linear.folds(truth, [one.group for one in every]), np.zeros(len(every))
    for out in (dealt == fold for fold in set(dealt)):
        weights = detectors(~out)
        margins[out] = [linear.scores(bags[every[at]], weights).max() for at in np.flatnonzero(out)]
    # Mann and Whitney's statistic.
    above = np.mean(np.sign(margins[truth, None] - margins[~truth])) / 2
    if above < _LEAST_Z * np.sqrt((len(every) + 1) / (12 * len(yes) * len(no))) - 0.02:
        return None
    slope, shift = linear.platt(margins, truth)
    # The two sides are sampled, so an affordance's odds are those among equally many of each.
    shift -= np.log(len(yes) / len(no)) * mined
    chance, curve = _chance(margins, slope, shift), np.array([slope, shift])
    held_out = dict(zip(every, chance.tolist(), strict=True))
    return _Family(detectors(dealt >= 0), curve, mined, held_out, np.array([truth, chance]))


def _shared(own: list[Array], others: list[Array]) -> list[Array]:
    """Return the patches of the clusters that an affordance's objects come nearest, and others least."""
    seeds = centres(_some(own, _MOST_PATCHES), 4 * PARTS_EACH)
    seeds = seeds / (np.linalg.norm(seeds, axis=1, keepdims=True) + 1e-6)
    near, far = (np.array([(patches @ seeds.T).max(axis=0) for patches in side]) for side in (own, others))
    groups = []
    for seed in np.argsort(-np.mean(near[:, None] > far, axis=(0, 1)), kind="stable")[:PARTS_EACH]:
        holders = np.argsort(-near[:, seed], kind="stable")[: max(3, len(own) // 2)]
        groups.append(np.vstack([own[at][np.argsort(-own[at] @ seeds[seed])[:2]] for at in holders]))
    return groups


def _patches(places: Array, descriptors: Array, words: Array) -> Array:
    """Return the bag of words of each window that holds enough of the object, or else of all of it."""
    offsets, said = places - _WINDOWS[:, None, :2], nearest(descriptors, words)
    inside = ((offsets >= 0) & (offsets < _WINDOWS[:, None, 2:])).all(axis=2)
    bags = [_bag(said[own], len(words)) for own in inside if own.sum() >= _LEAST_WORDS]
    return np.array(bags or [_bag(said, len(words))])


def _bag(said: Array, length: int) -> Array:
    return np.sqrt(np.bincount(said, minlength=length) / max(len(said), 1), dtype=np.float32)


def _some(bags: list[Array], most: int) -> Array:
    return np.random.default_rng(0).permutation(np.vstack(bags))[:most]


def _chance(margins: Array, slope: float, shift: float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh((slope * margins + shift) / 2))
