"""The container does not change what is seen."""

import pytest

from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import open_recording
from simulator.recordings.scene import Clip, millimetres, real
from simulator.recordings.writers import WRITERS


@pytest.mark.slow
def test_one_scene_in_each_family_of_lossless_containers_gives_the_same_relations(tmp_path):
    recording = open_recording(real("clips/bin.bag"))
    frames = list(recording.frames())
    pairs = Clip(recording.camera, [f.color for f in frames], [millimetres(f.depth) for f in frames])

    kinds = ("realsense-db3-zstd", "ros1-32fc1", "tum")
    first, *others = (extract(WRITERS[kind](tmp_path / kind, pairs)).episodes for kind in kinds)

    assert {"Sup", "C"} <= {episode.relation for episode in first}
    assert others == [first] * len(others)
