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
from affkg.kg.predict.options import LIKELY

NONE = "none"
PARTS_EACH = 5
LEAST_OBJECTS, MOST_OBJECTS = 4, 50
"""With an affordance, and without it."""
_MAX_PATCHES = 1200
_BACKGROUND_PATCHES = 300
"""Of the graph's objects, as negatives for a named part."""
_RANK_SLACK = 0.02
"""Lets three examples on each side pass the rank test when they are perfectly apart."""
_WINDOW_SIZES_PX = (48, 80)
_WINDOWS = np.array(
    [(x, y, size) for size in _WINDOW_SIZES_PX for x, y in product(range(0, SIDE - size + 1, 16), repeat=2)]
)
_MIN_WORDS = 12
_MIN_Z = 2.0
"""How many standard errors held-out objects with the affordance must rank above the others."""


@dataclass(frozen=True)
class PartDetectors:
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
        objects = {
            specimen: sift(*specimen.pixels()) for pair in uses.values() for side in pair for specimen in side
        }
        shown = {
            specimen: [sift(*specimen.pixels(size)) for size in _WINDOW_SIZES_PX] for _, specimen in examples
        }
        if not objects and not shown:
            return None
        words = visual_words(
            [found for _, found in [*objects.values(), *(both[1] for both in shown.values())]]
        )
        bags = {specimen: _patches(*found, words) for specimen, found in objects.items()}
        others = list(_sample_patches(list(bags.values()), _BACKGROUND_PATCHES)[:, None]) if bags else []
        bags |= {
            specimen: np.array([_bag(nearest(found, words), len(words)) for _, found in both])
            for specimen, both in shown.items()
        }
        families = {name: _fit_family(*pair, bags, mined=True) for name, pair in uses.items()}
        for name in sorted({name for name, _ in examples} - {NONE}):
            yes, no = (
                [specimen for label, specimen in examples if (label == name) == side]
                for side in (True, False)
            )
            background = {Specimen(None, group=str(at)): patch for at, patch in enumerate(others)}
            if min(len(yes), len(no) + len(background)) >= LEAST_EXAMPLES:
                families[name] = _fit_family(yes, [*no, *background], bags | background, mined=False)
        kept = {name: family for name, family in families.items() if family}
        if not kept:
            return None
        members = [(name, family, n) for name, family in kept.items() for n in range(family.weights.shape[1])]
        arrays = {
            "words": words,
            "weights": np.hstack([family.weights for family in kept.values()]),
            "names": np.array([f"{name}/{n + 1}" if family.mined else name for name, family, n in members]),
            "families": np.array([name for name, _, _ in members]),
            "curves": np.array([family.curve for _, family, _ in members]),
        }
        unseen = {
            specimen: {
                name: family.held_out[specimen]
                for name, family in kept.items()
                if specimen in family.held_out
            }
            for specimen in objects
        }
        truth, probability = np.concatenate([family.trials for family in kept.values()], axis=1)
        return (
            cls(arrays),
            unseen,
            HeldOut((probability > LIKELY) == truth, np.maximum(probability, 1 - probability)),
        )

    def __call__(self, specimen: Specimen, held_out: Mapping[str, float] = {}) -> list[tuple[str, float]]:
        """Return an object's parts with their confidences, the surest first; or else `NONE`."""
        arrays = self.arrays
        margins = linear.scores(_patches(*sift(*specimen.pixels()), arrays["words"]), arrays["weights"]).max(
            axis=0
        )
        found, likeliest = [], 0.0
        for family in dict.fromkeys(arrays["families"].tolist()):
            best = int(np.where(arrays["families"] == family, margins, -np.inf).argmax())
            probability = held_out.get(family, float(_probability(margins[best], *arrays["curves"][best])))
            likeliest = max(likeliest, probability)
            if probability > LIKELY:
                found.append((self.names[best], round(probability, 3)))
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


def _fit_family(
    yes: Sequence[Specimen], no: Sequence[Specimen], bags: Mapping[Specimen, Array], mined: bool
) -> _Family | None:
    every, truth = [*yes, *no], np.arange(len(yes) + len(no)) < len(yes)

    def detectors(among: Array) -> Array:
        positives, others = (
            [bags[every[at]] for at in np.flatnonzero(among & side)] for side in (truth, ~truth)
        )
        groups, background = (
            _discriminative_patches(positives, others) if mined else [np.vstack(positives)],
            _sample_patches(others, _MAX_PATCHES),
        )
        sets = [(np.vstack([group, background]), len(group)) for group in groups]
        return np.stack(
            [linear.svm(rows, np.arange(len(rows)) < count)[:, 1] for rows, count in sets], axis=1
        )

    fold_of_row, margins = linear.folds(truth, [specimen.group for specimen in every]), np.zeros(len(every))
    for out in (fold_of_row == fold for fold in set(fold_of_row)):
        weights = detectors(~out)
        margins[out] = [linear.scores(bags[every[at]], weights).max() for at in np.flatnonzero(out)]
    # Mann and Whitney's statistic.
    above = np.mean(np.sign(margins[truth, None] - margins[~truth])) / 2
    if above < _MIN_Z * np.sqrt((len(every) + 1) / (12 * len(yes) * len(no))) - _RANK_SLACK:
        return None
    slope, shift = linear.platt(margins, truth)
    # The two sides are sampled, so an affordance's odds are those among equally many of each.
    shift -= np.log(len(yes) / len(no)) * mined
    probability, curve = _probability(margins, slope, shift), np.array([slope, shift])
    held_out = dict(zip(every, probability.tolist(), strict=True))
    return _Family(detectors(fold_of_row >= 0), curve, mined, held_out, np.array([truth, probability]))


def _discriminative_patches(positives: list[Array], others: list[Array]) -> list[Array]:
    """Return the patches of the k-means clusters that best tell the positive objects from the others."""
    seeds = centres(_sample_patches(positives, _MAX_PATCHES), 4 * PARTS_EACH)
    seeds = seeds / (np.linalg.norm(seeds, axis=1, keepdims=True) + 1e-6)
    near, far = (
        np.array([(patches @ seeds.T).max(axis=0) for patches in side]) for side in (positives, others)
    )
    groups = []
    for seed in np.argsort(-np.mean(near[:, None] > far, axis=(0, 1)), kind="stable")[:PARTS_EACH]:
        holders = np.argsort(-near[:, seed], kind="stable")[: max(3, len(positives) // 2)]
        groups.append(
            np.vstack([positives[at][np.argsort(-positives[at] @ seeds[seed])[:2]] for at in holders])
        )
    return groups


def _patches(positions: Array, descriptors: Array, words: Array) -> Array:
    """Return the bag of words of each window that holds enough of the object, or else of all of it."""
    offsets, word_ids = positions - _WINDOWS[:, None, :2], nearest(descriptors, words)
    inside = ((offsets >= 0) & (offsets < _WINDOWS[:, None, 2:])).all(axis=2)
    bags = [_bag(word_ids[window], len(words)) for window in inside if window.sum() >= _MIN_WORDS]
    return np.array(bags or [_bag(word_ids, len(words))])


def _bag(word_ids: Array, length: int) -> Array:
    return np.sqrt(np.bincount(word_ids, minlength=length) / max(len(word_ids), 1), dtype=np.float32)


def _sample_patches(bags: list[Array], most: int) -> Array:
    return np.random.default_rng(0).permutation(np.vstack(bags))[:most]


def _probability(margins: Array, slope: float, shift: float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh((slope * margins + shift) / 2))
