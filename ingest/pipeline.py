"""From a recording to an activity."""

from dataclasses import asdict
from pathlib import Path

from affkg.activity import Activity, Video
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.perception.default import perceive
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.recordings import open_recording
from affkg.ingest.relations.chronicle import Chronicle
from affkg.ingest.sampling import analysed, prefetched, working_camera
from affkg.progress import Progress, silent


def extract(path: Path, options: ExtractOptions | None = None, progress: Progress = silent) -> Activity:
    """Return what happens in a recording."""
    options = options or ExtractOptions()
    recording = open_recording(path, options.read)
    indices, camera = analysed(recording), working_camera(recording.camera)
    lookout = Lookout(Networks(options.models, options.device), recording)
    chronicle = Chronicle(recording.camera, recording.fps)
    for done, scene in enumerate(perceive(prefetched(recording.frames(indices, camera)), camera, lookout), 1):
        chronicle.add(scene)
        progress(f"Watching {recording.name}", done, len(indices))
    entities, episodes = chronicle.finish()
    video = Video(
        name=recording.name,
        frames=recording.frame_count,
        fps=recording.fps,
        width=recording.camera.width,
        height=recording.camera.height,
        digest=recording.digest,
        settings=asdict(options.read),
    )
    return Activity(video=video, entities=entities, episodes=episodes)
