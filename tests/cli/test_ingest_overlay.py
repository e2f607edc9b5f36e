"""Overlays from `ingest`, and keeping outputs off inputs. Boxes on colour-only clips need no network."""

from pathlib import Path

import av
import numpy as np
import pytest

import affkg as api
from affkg.errors import InputError
from affkg.ingest.inputs import protect_inputs
from affkg.ingest.options import ExtractOptions
from tests.kg.activities import PUT_IN, activity

TRACKS = ("--tracks", "boxes.csv")


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for shade, path in enumerate(map(Path, ("clip.mp4", "other.mp4", "day-2/clip.mp4"))):
        path.parent.mkdir(exist_ok=True)
        with av.open(path, "w") as video:
            stream = video.add_stream("libx264", rate=10, width=320, height=240)
            picture = np.full((240, 320, 3), 60 * shade, np.uint8)
            for _ in range(10):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            video.mux(stream.encode())
    rows = (f"{n},1,100,100,80,80,1,bin\n{n},2,120,120,20,20,1,hand\n" for n in range(1, 11))
    Path("boxes.csv").write_text("".join(rows))
    activity(PUT_IN).save(Path("robot.json"))


def frames(path):
    with av.open(path) as video:
        return len(list(video.decode(video=0)))


def test_a_recording_gets_its_overlay_even_if_it_is_stored(graph, affkg):
    affkg("ingest", "clip.mp4", *TRACKS)
    said = affkg("ingest", "clip.mp4", "robot.json", *TRACKS, "--overlay", "seen.mp4").stdout
    assert "Already stored" in said
    assert said.count("Wrote the overlay seen.mp4") == 1
    assert frames("seen.mp4") == 10


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_gets_a_film_for_each_recording(graph, jobs):
    clips, options = ("clip.mp4", "day-2/clip.mp4", "other.mp4"), ExtractOptions(tracks=Path("boxes.csv"))
    with api.connect() as kb:
        films = [own.overlay for own in kb.ingest(*clips, options=options, overlay="films", jobs=jobs)]
    assert sorted(films) == sorted(Path("films").iterdir())
    assert (films[2].name, [*map(frames, films)]) == ("other.mp4", [10, 10, 10])


@pytest.mark.parametrize(
    ("sources", "keywords", "message"),
    [
        (["clip.mp4", "other.mp4"], {"overlay": "seen.mp4"}, "Give --overlay a folder"),
        (["clip.mp4"], {"overlay": "seen.avi"}, "Name a file FILE.mp4"),
        (["clip.mp4"], {"overlay": "seen.mp4", "ray": "auto"}, "other machines"),
        (["robot.json"], {"overlay": "seen.mp4"}, "holds no video"),
        ([activity(PUT_IN)], {"overlay": "seen.mp4"}, "recordings on disk"),
        (["clip.mp4"], {"overlay": "clip.mp4"}, "would replace its input"),
        (["clip.mp4", "other.mp4"], {"overlay": "."}, "would replace its input"),
    ],
)
def test_overlays_with_no_place_are_refused_before_anything_is_stored(graph, sources, keywords, message):
    with api.connect() as kb, pytest.raises(InputError, match=message):
        kb.ingest(*sources, **keywords)
    assert graph.cypher("MATCH (v:Video) RETURN v") == []


@pytest.mark.parametrize("overlay", ["clip.mp4", "soft.mp4", "hard.mp4", "here/clip.mp4", "new/../clip.mp4"])
def test_extract_draws_over_its_recording_by_no_path(overlay):
    Path("soft.mp4").symlink_to("clip.mp4")
    Path("hard.mp4").hardlink_to("clip.mp4")
    Path("here").symlink_to(".")
    with pytest.raises(InputError, match="would replace its input"):
        api.extract("clip.mp4", ExtractOptions(tracks=Path("boxes.csv")), overlay=overlay)


def test_files_that_options_name_or_folders_hold_are_inputs():
    Path("day-2/linked.json").symlink_to("../robot.json")
    for paths, options in (([], ExtractOptions(tracks=Path("robot.json"))), (["day-2"], ExtractOptions())):
        with pytest.raises(InputError, match="would replace its input"):
            protect_inputs([None, Path("robot.json")], map(Path, paths), options)
    protect_inputs([Path("day-2/new.json"), Path("other.mp4")], [Path("day-2")], ExtractOptions())
