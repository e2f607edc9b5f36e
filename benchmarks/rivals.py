"""What the activity-graph paper compares itself with, from boxes in the image alone.

Sridhar's and Aksoy's methods are written from their outline, with the assumptions in docs/evaluation.md. They
describe the same pairs and times as our graphlets do, which makes the scores comparable.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import CountVectorizer

from affkg.activity import Activity, Entity, Episode
from affkg.calculi import BODY_PARTS
from affkg.ingest.episodes import Timeline, episodes
from affkg.ingest.relations.rcc import rcc2, rcc5
from affkg.kg.evaluate.scores import Interaction
from affkg.kg.graphlets import PAUSE_S

Boxes = NDArray[np.float64]
"""(frames, 4), with NaN where the entity is not seen."""

_WITHOUT_DEPTH = (None, "Adj", "Conti", "Cont", "Adj", "Supi", "Sup")
"""RCC5's DR, PO, PP, PPi and EQ, then On and its inverse, under the names of their DiSR counterparts."""


def boxes(activity: Activity) -> dict[str, Boxes]:
    """Return each entity's boxes in the frames that were analysed, and the frames' numbers under `""`."""
    frames = np.unique([row[0] for entity in activity.entities for row in entity.track])
    found = {"": frames}
    for entity in activity.entities:
        track = np.array(entity.track).reshape(-1, 5)
        found[entity.id] = np.full((len(frames), 4), np.nan)
        found[entity.id][np.searchsorted(frames, track[:, 0])] = track[:, 1:]
    return found


def from_boxes(activity: Activity) -> Activity:
    """Replace an activity's episodes by RCC5 with On between objects, and RCC2 with body parts."""
    tracks = boxes(activity)
    timeline = Timeline(tracks[""].astype(np.int64), activity.video.fps)

    def relate(one: Entity, other: Entity) -> list[Episode]:
        a, b, parts = tracks[one.id], tracks[other.id], (one.kind in BODY_PARTS) + (other.kind in BODY_PARTS)
        if parts == 2 or not len(a):
            return []
        if parts:
            return episodes(timeline, _held(rcc2(a, b), a, b), (None, "C"), "RCC2", one.id, other.id)
        codes = rcc5(a, b)
        codes = np.select([codes != 1, _on(a, b), _on(b, a)], [codes, 5, 6], np.int8(1))
        codes[codes == 4] = 1
        return episodes(timeline, _held(codes, a, b), _WITHOUT_DEPTH, "DiSR", one.id, other.id)

    found = [episode for pair in combinations(activity.entities, 2) for episode in relate(*pair)]
    return activity.model_copy(update={"episodes": found})


def _on(a: Boxes, b: Boxes) -> NDArray[np.bool_]:
    """Section 5.1's On for boxes that overlap, with y pointing down."""
    return np.asarray((a[:, 1::2] <= b[:, 1::2]).all(axis=1) & (a[:, 0] >= b[:, 0]) & (a[:, 2] <= b[:, 2]))


def _held(codes: NDArray[np.int8], a: Boxes, b: Boxes) -> NDArray[np.int8]:
    """While either box is missing, the last relation lasts."""
    last = np.maximum.accumulate(np.where(np.isnan(a + b)[:, 0], 0, np.arange(1, len(codes) + 1)))
    return np.asarray(np.r_[np.int8(0), codes][last])


def chain(tracks: dict[str, Boxes], fps: float, own: Interaction) -> str:
    """Return a pair's RCC5 relations around an interaction, a digit for each run. 9 is an unseen entity."""
    near = (tracks[""] >= own.start_frame - PAUSE_S * fps) & (tracks[""] <= own.end_frame + PAUSE_S * fps)
    a, b = tracks[own.object][near], tracks[own.partner][near]
    return "".join(str(code) for code, _ in groupby(np.where(np.isnan(a + b)[:, 0], 9, rcc5(a, b)))) or "9"


def sridhar(chains: Sequence[str]) -> NDArray[np.float64]:
    """Return the cosine distances of histograms of events, which are up to three successive RCC5 episodes."""
    seen = ["".join(code for code, _ in groupby(own.replace("9", ""))) or "0" for own in chains]
    events = CountVectorizer(analyzer="char", ngram_range=(1, 3)).fit_transform(seen)
    return np.asarray(pdist(events.toarray(), "cosine").clip(0))


def aksoy(chains: Sequence[str]) -> NDArray[np.float64]:
    """Return one minus the share that two event chains' rows have in their longest common substring.

    A row is the changes between absent, apart, touching and overlapping, which have no direction.
    """
    states = [
        "".join(code for code, _ in groupby(own.translate(str.maketrans("34", "22")))) for own in chains
    ]
    rows = [[own[at : at + 2] for at in range(max(len(own) - 1, 1))] for own in states]
    return np.array(
        [
            1 - SequenceMatcher(None, one, other, False).find_longest_match().size / max(len(one), len(other))
            for one, other in combinations(rows, 2)
        ]
    )
