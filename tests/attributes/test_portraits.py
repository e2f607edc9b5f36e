import io
import tracemalloc
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image

from affkg.activity import Activity, Entity, Episode
from affkg.attributes import GEOMETRY, POSE, REACH
from affkg.ingest.attributes import AttributeExtractor
from affkg.ingest.attributes.pictures import key_moments
from affkg.ingest.attributes.surroundings import context_attributes
from affkg.ingest.frames import Camera
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.metadata import video_of
from affkg.ingest.networks import shared_networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import Playback, ReadOptions
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Source
from affkg.ingest.scene import Scene
from affkg.ingest.timeline import FrameClock

SKIN, BLUE = (230, 40, 40), (30, 60, 220)
WHO = {1: EntityInfo("cup", "object"), 2: EntityInfo("hand", "hand")}


def labels_with(fingers):
    labels = np.zeros((120, 160), np.uint16)
    labels[30:90, 60:100] = 1
    labels[50:70, 100 - fingers : 160 if fingers else 0] = 2
    return labels


def watch(fingers, each=lambda index: None, **options):
    """Show a blue cup that a red hand covers by so many pixels in each frame."""

    def fetch(index, _):
        return np.array([(200, 200, 200), BLUE, SKIN], np.uint8)[labels_with(fingers[index])], None

    lens = Lens(Camera(160, 120, 150, 150, 80, 60))
    source = Source("test", len(fingers), lambda: nullcontext(fetch), None, 10, lens)
    recording = Playback("cup", source, ReadOptions())
    portraits = AttributeExtractor(recording, ExtractOptions(**options), shared_networks())
    for frame in recording.frames():
        masked = MaskedFrame(frame, labels_with(fingers[frame.index]), WHO)
        portraits.add(Scene(View(frame, recording.camera), masked, {}, {}, frame.depth))
        each(frame.index)
    cup = Entity(id="cup", kind="object", track=[(at, 60, 30, 100, 90) for at in range(len(fingers))])
    return portraits.finish(Activity(video=video_of(recording), entities=[cup], episodes=[]))


def test_the_view_that_no_hand_covers_is_chosen():
    activity = watch([20, 10, 0, 30])
    (cup,) = activity.entities
    assert (cup.picture.frame, cup.picture.box) == (2, (60, 30, 100, 90))
    assert (cup.attributes["colour"].value, cup.attributes["orientation"].value) == ("blue", "vertical")
    assert (cup.attributes["aspect_ratio"].value, cup.attributes["aspect_ratio"].confidence) == (0.6667, 1)
    assert not cup.attributes.keys() & {"height", *GEOMETRY, *POSE, *REACH}
    assert activity.key_frames is None


def test_no_pixel_of_a_person_is_kept_not_even_a_transparent_one():
    (cup,) = watch([25, 25]).entities
    pixels = np.asarray(Image.open(io.BytesIO(cup.picture.data))).astype(int)
    assert not pixels[20:40, 15:, 3].any()
    assert (pixels[..., 0] - pixels[..., 2]).max() < 30
    assert cup.attributes["aspect_ratio"].confidence < 0.8


def test_memory_does_not_grow_with_length():
    used = {}
    tracemalloc.start()
    try:
        watch([20] * 300, lambda index: used.update({index > 30: tracemalloc.get_traced_memory()[0]}))
    finally:
        tracemalloc.stop()
    assert used[True] - used[False] < 2 * 160 * 120 * 4  # two depth images


def test_simulated_things_measure_as_they_were_made(known):
    for one in known:
        values = {name: attribute.value for name, attribute in one.entity.attributes.items()}
        assert values["height"] == pytest.approx(2 * one.thing.half[2], abs=0.015)
        if one.thing.name in ("pot", "bin", "crate", "carton", "card"):
            assert (values["hollowness"] > 0.4) == one.thing.hollow == (values["top_flatness"] < 0.3)
        assert values["orientation"] == {"can": "vertical", "card": "horizontal"}.get(
            one.thing.name, values["orientation"]
        )


def test_balls_are_spherical_and_boxes_have_flat_faces(known):
    def median(name, shape):
        return np.median([one.entity.attributes[name].value for one in known if one.shape == shape])

    assert median("sphericity", "round") > 0.7 > 0.3 > median("sphericity", "cylindrical")
    assert median("planarity", "boxy") > 0.75 > 0.5 > median("planarity", "round")
    assert median("roundness", "cylindrical") > 0.75 > median("roundness", "boxy")


def in_use(holds, times=None, posed=21):
    """Return the activity and the clock of a cup that is held in some frames, with a skeleton in one."""
    video = {"name": "clip", "frames": 30, "fps": 10, "width": 64, "height": 48, "times": times}
    track = [(frame, 0, 0, 9, 9) for frame in range(30)]
    joints = {"head": [(0, 0, 0, 1), (posed, 0, 0, 2)], "left_hand": [(0, 1, 0, 1), (posed, 0.3, 0, 2)]}
    entities = [
        Entity(id="cup", kind="object", track=track),
        Entity(id="on_scene", kind="body", track=track, skeleton={"head": [(20, 0.3, 0.1, 2)]}),
        Entity(id="user", kind="body", track=track, skeleton=joints),
        Entity(id="hand", kind="hand", track=track, person="user"),
    ]
    episodes = [
        Episode(
            calculus="RCC2", relation="C", subject="hand", object="cup", start_frame=first, end_frame=last
        )
        for first, last in holds
    ]
    activity = Activity(video=video, entities=entities, episodes=episodes)
    return activity, FrameClock.of_video(activity.video, 30)


def context_of(activity, clock):
    return context_attributes(activity, activity.entities[0], clock, [(20, 0.3, 0.1, 2)])


def test_the_person_is_measured_while_holding_the_object():
    found = context_of(*in_use([(15, 25)]))
    assert (found["head_to_left_hand"].value, found["distance_to_left_hand"].value) == (0.3, 0.1)
    assert "left_elbow_angle" not in found


def test_a_skeleton_from_after_a_pause_does_not_stand_for_the_frame_before():
    times = [frame / 10 + 60 * (frame > 20) for frame in range(30)]
    assert not context_of(*in_use([(15, 25)], times)).keys() & {*POSE, *REACH}


def test_the_longest_hold_is_the_longest_in_time_and_not_in_frames():
    times = [frame / 10 + 0.4 * np.clip(frame - 18, 0, 5) for frame in range(30)]
    assert context_of(*in_use([(2, 12), (18, 22)], times, posed=20))["head_to_left_hand"].value == 0.3


def test_neighbouring_frames_are_two_key_moments_across_a_pause():
    for pause_s, expected in ((0, {0, 20, 29}), (60, {0, 20, 21, 29})):
        activity, clock = in_use([(20, 21)], [frame / 10 + pause_s * (frame > 20) for frame in range(30)])
        assert key_moments(activity, range(30), clock) == expected


@pytest.mark.slow
def test_the_real_bin_and_toy_get_their_pictures_and_key_frames(clips):
    activity = extract(clips / "bin.bag", ExtractOptions(key_frames=True))
    toy, bin_ = sorted((one for one in activity.entities if one.picture), key=lambda e: e.convexity)[::-1]
    assert toy.attributes["colour"].value == "blue"
    assert bin_.attributes["hollowness"].value > 0.6 > 0.3 > toy.attributes["hollowness"].value
    assert np.dot(toy.appearance, bin_.appearance) < 0.5
    assert {0, 39} < {picture.frame for picture in activity.key_frames}
    assert activity.key_frames[0].image().size == (640, 480)
