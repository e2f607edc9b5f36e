import os
import shutil
from dataclasses import replace

import pytest

from affkg import batch
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.kg.store.videos import remove
from simulator.recordings.scene import clip
from simulator.recordings.writers import save, write_folder
from tests.kg.activities import PUT_IN, STACK, activity, snapshot


def run(graph, *paths, **options):
    return [(own.verdict, own.read) for own in batch.ingest(graph, paths, **options)]


@pytest.fixture
def tracked(tmp_path):
    """Colour frames and their boxes, which need no network."""
    folder = write_folder(tmp_path / "clip", clip())
    shutil.rmtree(folder / "depth")
    (tmp_path / "boxes.txt").write_text("".join(f"{frame},1,10,10,40,40,1\n" for frame in range(1, 7)))
    return folder, ExtractOptions(ReadOptions(fps=10), tracks=tmp_path / "boxes.txt")


def test_a_finished_recording_is_skipped_until_something_changes(graph, tracked):
    folder, options = tracked
    assert run(graph, folder, options=options) == [("added", True)]
    assert run(graph, folder, options=replace(options, device="cpu")) == [("unchanged", False)]
    assert run(graph, folder, options=options, again=True) == [("unchanged", True)]

    other = replace(options, read=ReadOptions(fps=5))
    assert run(graph, folder, options=other) == [("replaced", True)]
    assert run(graph, folder, options=options) == [("replaced", True)]

    before = options.tracks.stat()
    options.tracks.write_text(options.tracks.read_text().replace("40", "50"))
    os.utime(options.tracks, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(graph, folder, options=options) == [("replaced", True)]

    save(folder / "rgb/0.png", clip().colors[5])
    assert run(graph, folder, options=options) == [("added", True)]
    assert run(graph, folder, options=options) == [("unchanged", False)]


def test_an_interrupted_batch_resumes(graph, tmp_path, affkg):
    for name in "abc":
        activity(PUT_IN, name).save(tmp_path / f"{name}.json")

    def interrupt(outcome):
        if outcome.path.stem == "b":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch.ingest(graph, [tmp_path], each=interrupt)
    assert run(graph, tmp_path) == [("unchanged", False), ("unchanged", False), ("added", True)]
    remove(graph, "b")
    assert graph.cypher("MATCH (n) WHERE n.id STARTS WITH 'source:' RETURN count(n) AS n") == [{"n": 2}]
    done = affkg("ingest", tmp_path)
    assert "1 added, 2 unchanged" in done.stdout
    assert "--again" in done.stderr
    assert "--again" not in affkg("ingest", tmp_path, "--again").stderr


def test_skipping_leaves_the_last_of_two_analyses_of_one_video(graph, tmp_path):
    activity(PUT_IN, digest="one").save(tmp_path / "a.json")
    activity(STACK, digest="one").save(tmp_path / "b.json")
    run(graph, tmp_path)
    first = snapshot(graph)
    run(graph, tmp_path)
    assert snapshot(graph) == first
