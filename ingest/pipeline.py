"""From a recording to an activity."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from affkg.activity import Activity
from affkg.ingest.attributes import Portraits
from affkg.ingest.metadata import video_of
from affkg.ingest.motion import Motions
from affkg.ingest.networks import Networks, loaded
from affkg.ingest.options import ExtractOptions
from affkg.ingest.overlay import Overlay
from affkg.ingest.perception.default import perceive, prompted_frames
from affkg.ingest.perception.lifting import lift
from affkg.ingest.perception.supplied.flat import relate_boxes
from affkg.ingest.perception.supplied.label_images import LabelImages
from affkg.ingest.perception.supplied.tracks import Track, annotated_tracks, read_tracks, seeded_tracks
from affkg.ingest.recordings import Playback, open_recording
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.relations.paper import PaperRelations
from affkg.ingest.sampling import analysed, detail_camera, working_camera
from affkg.ingest.scene import Scene, Witness
from affkg.ingest.skeletons import Skeletons
from affkg.progress import Progress, silent

_DEFAULTS = ExtractOptions()


def extract(
    source: Path | str | Playback,
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = silent,
    overlay: Path | None = None,
    onlooker: Callable[[Scene], None] | None = None,
) -> Activity:
    """Return what happens in a recording, and draw it into the MP4 file `overlay` if that is given.

    `onlooker` is shown each scene.

    Raises:
        InputError: The recording, or a file that the options name, cannot be used.
        ModelError: A network cannot be fetched or loaded.
    """
    read = replace(options.read, depth_optional=options.tracks is not None)
    recording = source if isinstance(source, Playback) else open_recording(source, read)
    recording.require_clock()
    tracks = read_tracks(options.tracks, recording) if options.tracks else annotated_tracks(recording)
    search, tracks = not tracks, tracks + seeded_tracks(options.seeds, recording)
    with Overlay(overlay, recording) if overlay else nullcontext() as drawing:
        if recording.has_depth:
            activity = _watch(recording, options, tracks, search, progress, drawing, onlooker)
        else:
            entities, episodes = relate_boxes(recording, tracks, options.relations)
            activity = Activity(video=video_of(recording, options), entities=entities, episodes=episodes)
        if drawing:
            progress("Drawing the overlay", 0, 0)
            drawing.finish(activity)
    return activity


def _watch(
    recording: Playback,
    options: ExtractOptions,
    tracks: list[Track],
    search: bool,
    progress: Progress,
    drawing: Overlay | None,
    onlooker: Callable[[Scene], None] | None,
) -> Activity:
    prompted = (index for index in prompted_frames(tracks) if index in recording.selection)
    indices, networks = sorted({*analysed(recording), *prompted}), loaded(options.models, options.device)
    skeletons = Skeletons(recording.has_skeletons, networks)
    witnesses: list[Witness] = [
        RelationExtractor(recording),
        skeletons,
        Motions(recording)
        if options.relations == "default"
        else PaperRelations(recording, options.relations),
        Portraits(recording, options, networks),
    ]
    meter = _Meter(progress, f"Watching {recording.name}", indices)
    for scene in _scenes(recording, options, networks, tracks, search, indices, meter, skeletons):
        for witness in witnesses:
            witness.add(scene)
        if drawing:
            drawing.add(scene.masked)
        if onlooker:
            onlooker(scene)
        meter.tick()
    meter.finish()
    activity = Activity(video=video_of(recording, options), entities=[], episodes=[])
    for witness in witnesses:
        activity = witness.finish(activity)
    episodes = sorted(
        activity.episodes, key=lambda e: (e.start_frame, e.end_frame, e.subject, e.object or "")
    )
    return Activity.model_validate(dict(activity) | {"episodes": episodes})


def _scenes(
    recording: Playback,
    options: ExtractOptions,
    networks: Networks,
    tracks: list[Track],
    search: bool,
    indices: list[int],
    meter: _Meter,
    skeletons: Skeletons,
) -> Iterator[Scene]:
    camera = working_camera(recording.camera)
    if options.masks:
        masked = LabelImages(options.masks, recording).frames(indices, camera)
    elif options.perception == "paper":
        from affkg.ingest.perception.paper import paper_frames

        masked = paper_frames(recording, indices, camera, options.weights, networks.device, skeletons.pose)
    else:
        frames = meter.counted(recording.frames(indices, detail_camera(recording.camera)))
        return perceive(recording, frames, networks, tracks, search)
    return lift(recording, meter.counted(masked), networks)


class _Meter:
    """Reports progress in frames of the recording. Each frame counts half when read and half when done."""

    def __init__(self, progress: Progress, task: str, indices: list[int]) -> None:
        self._progress, self._task, self._ticks = progress, task, 0
        self._steps, self._frames = 2 * len(indices), indices[-1] - indices[0] + 1

    def tick(self) -> None:
        self._ticks += 1
        self._progress(self._task, self._ticks * self._frames // self._steps, self._frames)

    def finish(self) -> None:
        """Reach the total, though frames were damaged or had no mask."""
        if self._ticks < self._steps:
            self._progress(self._task, self._frames, self._frames)

    def counted[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self.tick()
            yield item
