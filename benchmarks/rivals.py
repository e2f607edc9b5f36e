"""What the activity-graph paper compares itself with, from boxes in the image alone.

Sridhar's and Aksoy's methods are written from their outline. They
describe the same pairs and times as our graphlets do, which makes the scores comparable.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import CountVectorizer

from affkg.activity import Activity, Video
from affkg.ingest.options import ExtractOptions, Relations
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import open_recording
from affkg.ingest.relations.pairs import from_boxes
from affkg.ingest.relations.paper import PaperRelations
from affkg.ingest.relations.rcc import rcc5
from affkg.kg.evaluate.scores import Interaction
from affkg.kg.graphlets import PAUSE_S
from affkg.progress import Progress, no_progress

Boxes = NDArray[np.float64]
"""(frames, 4), with NaN where the entity is not seen."""


def boxes(activity: Activity) -> dict[str, Boxes]:
    """Return each entity's boxes in the frames that were analysed, and the frames' numbers under `""`."""
    frames = np.unique([row[0] for entity in activity.entities for row in entity.track])
    found = {"": frames}
    for entity in activity.entities:
        track = np.array(entity.track).reshape(-1, 5)
        found[entity.id] = np.full((len(frames), 4), np.nan)
        found[entity.id][np.searchsorted(frames, track[:, 0])] = track[:, 1:]
    return found


def each_relations(
    source: Path, options: ExtractOptions, progress: Progress = no_progress
) -> dict[Relations, Activity]:
    """Return a recording's activity under each of `--relations`, from one pass of perception."""
    recording = open_recording(source, options.read)
    paper = PaperRelations(recording, "paper")
    default = extract(recording, options, progress, on_scene=paper.add)
    return {"default": default, "paper": paper.finish(default), "rcc5": from_boxes(default)}


def chain(tracks: dict[str, Boxes], video: Video, interaction: Interaction) -> str:
    """Return a pair's RCC5 relations around an interaction, a digit for each run. 9 is an unseen entity."""
    times, margin = np.array([video.seconds(frame) for frame in tracks[""]]), PAUSE_S + 1e-9
    near = (times >= video.seconds(interaction.start_frame) - margin) & (
        times <= video.seconds(interaction.end_frame) + margin
    )
    a, b = tracks[interaction.object][near], tracks[interaction.partner][near]
    return "".join(str(code) for code, _ in groupby(np.where(np.isnan(a + b)[:, 0], 9, rcc5(a, b)))) or "9"


def sridhar(chains: Sequence[str]) -> NDArray[np.float64]:
    """Return the cosine distances of histograms of events, which are up to three successive RCC5 episodes."""
    seen = ["".join(code for code, _ in groupby(codes.replace("9", ""))) or "0" for codes in chains]
    events = CountVectorizer(analyzer="char", ngram_range=(1, 3)).fit_transform(seen)
    return np.asarray(pdist(events.toarray(), "cosine").clip(0))


def aksoy(chains: Sequence[str]) -> NDArray[np.float64]:
    """Return one minus the share that two event chains' rows have in their longest common substring.

    A row is the changes between absent, apart, touching and overlapping, which have no direction.
    """
    states = [
        "".join(code for code, _ in groupby(codes.translate(str.maketrans("34", "22")))) for codes in chains
    ]
    rows = [[codes[at : at + 2] for at in range(max(len(codes) - 1, 1))] for codes in states]
    return np.array(
        [
            1 - SequenceMatcher(None, one, other, False).find_longest_match().size / max(len(one), len(other))
            for one, other in combinations(rows, 2)
        ]
    )
