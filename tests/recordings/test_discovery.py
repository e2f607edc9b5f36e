"""Finding what looks like a recording in a folder, and nothing else."""

import shutil
import zipfile

import av
import numpy as np
import pytest

from affkg.errors import RecordingError
from affkg.ingest.recordings import find_recordings, open_recording
from affkg.ingest.recordings.video import OVERLAY_COMMENT
from simulator.recordings.scene import clip
from simulator.recordings.writers import WRITERS, save, write_folder
from tests.recordings.episode_writers import arrays_of, write_frames, write_store

MASK = (clip().depths[0] < 1100).astype(np.uint8)


def pictures(folder, images, name="{}.png"):
    for index, image in enumerate(images):
        save(folder / name.format(index), image)
    return folder


def zipped(path):
    shutil.make_archive(path.with_suffix(""), "zip", write_folder(path.parent / ".unpacked", clip(3)))


UNREADABLE = {
    "zed.svo2": (lambda path: save(path, bytes(99)), "ZED"),
    "zed.SVO": (lambda path: save(path, b"x" * 99), "ZED"),
    "xtion.oni": (lambda path: save(path, b"NI10" + bytes(99)), "OpenNI"),
    "pico.rrf": (lambda path: save(path, bytes(99)), "Royale"),
    "episode_3.pkl": (lambda path: save(path, b"\x80\x04."), "pickle"),
    "run.bag.part": (lambda path: save(path, bytes(99)), "download"),
    "phone.mov": (lambda path: write_frames(path, clip(3).colors), "colour video with no depth"),
    "episode.hdf5": (lambda path: save(path, b"\x89HDF\r\n\x1a\n" + bytes(999)), "HDF5 file is cut short"),
    "empty.h5": (lambda path: save(path, b""), "empty"),
    "pointer.h5": (lambda path: save(path, "version https://git-lfs"), "git lfs pull"),
    "colour.npz": (lambda path: write_store(path, {"rgb": clip().colors}), "no depth"),
    "states.h5": (lambda path: write_store(path, {"data/demo_0/actions": np.zeros((5, 7))}), "colour images"),
    "takes.zip": (zipped, "Unpack"),
    "takes.tar.gz": (lambda path: save(path, b"\x1f\x8b" + bytes(99)), "Unpack"),
    "takes.tar.zst": (lambda path: save(path, b"\x28\xb5\x2f\xfd" + bytes(99)), "Unpack"),
    "no_depth": (lambda path: pictures(path / "rgb", clip().colors), "no depth"),
    "loose": (lambda path: pictures(path, clip().colors, "{}.jpg"), "no depth"),
    "no_colour": (lambda path: pictures(path / "depth", clip().depths), "no colour"),
    "misnamed": (lambda path: write_folder(path, clip(), depth="dep/{}.png"), "dep/"),
    "misnamed_pictures": (lambda path: write_folder(path, clip(), color="pics/{}.png"), "pics/"),
    "bundles": (
        lambda path: [np.savez(save(path / f"{n}.npz", ""), rgb=c, depth=d) for n, c, d in clip()],
        "a frame",
    ),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_cannot_be_read_is_found_and_gives_its_cause(tmp_path, name):
    good, (write, cause) = write_folder(tmp_path / "day/a_take", clip(3)), UNREADABLE[name]
    write(tmp_path / "day" / name)
    first, found = find_recordings(tmp_path)
    assert (first, found.relative_to(tmp_path).parts[:2]) == (good, ("day", name))
    with pytest.raises(RecordingError, match=cause):
        open_recording(found)


def test_results_weights_and_a_recordings_own_files_are_passed_over(tmp_path):
    take, bag = write_folder(tmp_path / "take", clip(3)), WRITERS["ros1"](tmp_path / "run", clip(3))
    for video in (
        take / "rgb.mp4",
        take / "extra/side.mp4",
        bag.with_suffix(".mp4"),
        tmp_path / "a_overlay.mp4",
    ):
        write_frames(video, clip(3).colors)
    with av.open(take / "rgb.mp4") as source, av.open(tmp_path / "film.mp4", "w") as film:
        film.metadata["comment"] = OVERLAY_COMMENT
        stream = film.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            film.mux(packet)
    for folder in (take / "left", tmp_path / "take_masks/mug"):
        pictures(folder, clip().colors)
    pictures(tmp_path / "objects", [MASK] * 4)
    pictures(tmp_path / "report", clip(2).colors)
    shutil.make_archive(take, "zip", take)
    write_store(
        tmp_path / "embeddings.npz", {"embeddings": np.zeros((40, 128), "f4"), "ids": np.array(["a"])}
    )
    write_store(tmp_path / "objects.npz", {"masks": [MASK] * 4})
    kernels = {
        "patch/kernel": np.zeros((8, 3, 16, 16), "f4"),
        "depthwise_conv/0": np.zeros((3, 3, 32, 1), "f4"),
    }
    write_store(tmp_path / "model.h5", kernels)
    with zipfile.ZipFile(tmp_path / "queries.zip", "w") as archive:
        archive.writestr("a.cypher", "RETURN 1")
    for name in ("model.safetensors", "model.pt", "scaler.pkl", "graph.ttl", "embeddings.npy"):
        save(tmp_path / name, np.zeros(3) if name.endswith(".npy") else b"x")
    assert find_recordings(tmp_path) == [bag, take]


def test_takes_in_and_beside_a_recording_are_all_found(tmp_path):
    write_folder(tmp_path, clip(3))
    inner = [
        write_store(tmp_path / "a.h5", arrays_of(clip(3))),
        WRITERS["ros1"](tmp_path / "b", clip(3)),
        save(tmp_path / "c.svo", b"x"),
        write_folder(tmp_path / "depth_loose", clip(3), "color_{}.png", "depth_{}.png"),
        write_folder(tmp_path / "depth_test", clip(3)),
        pictures(tmp_path / "take2/rgb", clip(3).colors).parent,
    ]
    assert find_recordings(tmp_path) == [tmp_path, *inner]


def test_each_cameras_folder_is_a_recording_unless_one_is_chosen(tmp_path):
    cameras = [write_folder(tmp_path / "take" / name, clip(3)) for name in ("cam0", "cam1")]
    cameras.append(pictures(tmp_path / "take/cam2/rgb", clip(3).colors).parent)
    assert find_recordings(tmp_path) == cameras
    video = write_frames(tmp_path / "take/phone.mp4", clip(3).colors)
    assert find_recordings(tmp_path) == [*cameras, video]
    assert find_recordings(tmp_path, "cam1") == [tmp_path / "take"]


def test_numbered_episodes_are_not_frames(tmp_path):
    paths = [write_store(tmp_path / f"rgb_depth_{number}.npz", arrays_of(clip(2))) for number in range(4)]
    assert find_recordings(tmp_path) == paths
