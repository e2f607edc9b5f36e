"""Objects' pictures and attributes."""

from affkg.activity import Activity
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene


class Portraits:
    def __init__(self, recording: Playback, options: ExtractOptions, networks: Networks) -> None: ...

    def add(self, scene: Scene) -> None: ...

    def finish(self, activity: Activity) -> Activity:
        return activity
