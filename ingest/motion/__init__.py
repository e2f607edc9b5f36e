"""Motion episodes and metric sizes."""

from affkg.activity import Activity
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene


class Motions:
    def __init__(self, recording: Playback) -> None: ...

    def add(self, scene: Scene) -> None: ...

    def finish(self, activity: Activity) -> Activity:
        return activity
