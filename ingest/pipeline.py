"""From a recording to an activity."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from affkg.activity import Activity, Video
from affkg.ingest.attributes import AttributeExtractor
from affkg.ingest.metadata import video_of
from affkg.ingest.metric import PathExtractor
from affkg.ingest.motion import MotionExtractor
from affkg.ingest.networks import Networks, shared_networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.overlay import Overlay
from affkg.ingest.perception.default import perceive, prompted_frames
from affkg.ingest.perception.lifting import scenes_from_masks
from affkg.ingest.perception.supplied.label_images import LabelImages
from affkg.ingest.perception.supplied.tracks import (
    SuppliedTrack,
    annotated_tracks,
    read_tracks,
    seeded_tracks,
)
from affkg.ingest.recordings import Playback, open_recording
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.relations.image_boxes import relate_boxes
from affkg.ingest.relations.paper import PaperRelations
from affkg.ingest.sampling import analysed_frames, detail_camera, working_camera
from affkg.ingest.scene import Scene, SceneConsumer
from affkg.ingest.skeletons import SkeletonCollector
from affkg.ingest.unit_check import check_depth_unit
from affkg.progress import Progress, no_progress

_DEFAULTS = ExtractOptions()


def extract(
    source: Path | str | Playback,
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = no_progress,
    overlay: Path | None = None,
    on_scene: Callable[[Scene], None] | None = None,
    tracks: Sequence[SuppliedTrack] = (),
) -> Activity:
    """Return what happens in a recording.

    Args:
        source: A recording's path, or an open recording.
        options: How to read it and what to find its entities with.
        progress: Is told how many frames are done.
        overlay: An MP4 file to draw the result into.
        on_scene: Is called with each analysed frame's scene.
        tracks: Boxes to take in place of a file's or the recording's own. No other objects are looked for.

    Raises:
        InputError: The recording, or a file that the options name, cannot be used.
        ModelError: A network cannot be fetched or loaded.
    """
    recording = _open(source, options)
    given = _given_tracks(recording, options, tracks)
    with Overlay(overlay, recording) if overlay else nullcontext() as drawing:
        if recording.has_depth:
            listeners = [on_scene] if on_scene else []
            if drawing:
                listeners.append(lambda scene: drawing.add(scene.masked))
            activity = _from_scenes(recording, options, given, progress, listeners)
        else:
            activity = _from_boxes(recording, options, given, progress)
        if drawing:
            progress("Drawing the overlay", 0, 0)
            drawing.finish(activity)
    return activity


class _GivenTracks(NamedTuple):
    """The boxes that come with a recording or from the user."""

    tracks: list[SuppliedTrack]
    search: bool
    """Whether affkg looks for further objects: it does beside seeds, and not beside a detector's boxes."""


def _open(source: Path | str | Playback, options: ExtractOptions) -> Playback:
    """Open a recording, and refuse one that cannot be analysed before any network is loaded."""
    read = replace(options.read, depth_optional=options.tracks is not None)
    recording = source if isinstance(source, Playback) else open_recording(source, read)
    recording.require_clock()
    recording.require_aligned()
    return recording


def _given_tracks(
    recording: Playback, options: ExtractOptions, tracks: Sequence[SuppliedTrack]
) -> _GivenTracks:
    if tracks:
        detected = list(tracks)
    elif options.tracks:
        detected = read_tracks(options.tracks, recording, options.first_class)
    else:
        detected = annotated_tracks(recording)
    return _GivenTracks(detected + seeded_tracks(options.seeds, recording), search=not detected)


def _from_boxes(
    recording: Playback, options: ExtractOptions, given: _GivenTracks, progress: Progress
) -> Activity:
    """Return the activity of a recording with no depth, in which boxes are related in the picture."""
    with recording.digesting(progress):
        entities, episodes = relate_boxes(recording, given.tracks, options.relations)
    return Activity(video=video_of(recording, options), entities=entities, episodes=episodes)


def _from_scenes(
    recording: Playback,
    options: ExtractOptions,
    given: _GivenTracks,
    progress: Progress,
    listeners: Sequence[Callable[[Scene], None]],
) -> Activity:
    """Return the activity of a recording with depth: perceive each scene, then gather what they showed."""
    networks = shared_networks(options.models, options.device)
    check_depth_unit(recording, networks)
    consumers = scene_consumers(recording, options, networks)
    skeletons = next(consumer for consumer in consumers if isinstance(consumer, SkeletonCollector))
    prompted = (index for index in prompted_frames(given.tracks) if index in recording.selection)
    indices = sorted({*analysed_frames(recording), *prompted})
    meter = _FrameMeter(progress, f"Watching {recording.name}", indices)
    with recording.digesting(progress):
        for scene in _scenes(recording, options, networks, given, indices, meter, skeletons):
            for add in (*(consumer.add for consumer in consumers), *listeners):
                add(scene)
            meter.tick()
        meter.finish()
    return gather(video_of(recording, options), consumers)


def scene_consumers(
    recording: Playback, options: ExtractOptions, networks: Networks, earlier: Sequence[SceneConsumer] = ()
) -> list[SceneConsumer]:
    """Return all that is measured of a recording, in the order in which each needs the others' results.

    `earlier` are the consumers of a live stream's part before, whose frame the positions stay in.
    """
    frame = next((one.world_frame for one in earlier if isinstance(one, PathExtractor)), None)
    motion = MotionExtractor(recording)
    return [
        RelationExtractor(recording),
        SkeletonCollector(recording.has_skeletons, networks),
        *(
            [motion]
            if options.relations == "default"
            else [motion.history, PaperRelations(recording, options.relations)]
        ),
        PathExtractor(recording, motion.history, frame),
        AttributeExtractor(recording, options, networks),
    ]


def gather(video: Video, consumers: Sequence[SceneConsumer]) -> Activity:
    """Return the checked activity of the scenes that the consumers have seen so far."""
    activity = Activity(video=video, entities=[], episodes=[])
    for consumer in consumers:
        activity = consumer.finish(activity)
    episodes = sorted(
        activity.episodes, key=lambda one: (one.start_frame, one.end_frame, one.subject, one.object or "")
    )
    return Activity.model_validate(dict(activity) | {"episodes": episodes})


def _scenes(
    recording: Playback,
    options: ExtractOptions,
    networks: Networks,
    given: _GivenTracks,
    indices: list[int],
    meter: _FrameMeter,
    skeletons: SkeletonCollector,
) -> Iterator[Scene]:
    """Yield the scenes at `indices`, from the user's masks, the paper's perception or the default one."""
    camera = working_camera(recording.camera)
    if options.masks:
        masked = LabelImages(options.masks, recording, options.first_class).frames(indices, camera)
    elif options.perception == "paper":
        from affkg.ingest.perception.paper import paper_frames

        masked = paper_frames(recording, indices, camera, options.weights, networks.device, skeletons.pose)
    else:
        frames = meter.counted(recording.frames(indices, detail_camera(recording.camera)))
        return perceive(recording, frames, networks, given.tracks, given.search)
    return scenes_from_masks(recording, meter.counted(masked), networks)


class _FrameMeter:
    """Reports progress in frames of the recording. Each frame counts half when read and half when done."""

    def __init__(self, progress: Progress, task: str, indices: list[int]) -> None:
        self._progress, self._task, self._ticks = progress, task, 0
        self._steps, self._frames = 2 * len(indices), indices[-1] - indices[0] + 1

    def tick(self) -> None:
        """Count half a frame."""
        self._ticks += 1
        self._progress(self._task, self._ticks * self._frames // self._steps, self._frames)

    def finish(self) -> None:
        """Reach the total, though frames were damaged or had no mask."""
        if self._ticks < self._steps:
            self._progress(self._task, self._frames, self._frames)

    def counted[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, counting each."""
        for item in items:
            self.tick()
            yield item
