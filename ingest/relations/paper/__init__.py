"""Toumpa and Cohn's relations, from boxes and depth ranges."""

from affkg.activity import Activity
from affkg.ingest.options import Relations
from affkg.ingest.recordings import Playback
from affkg.ingest.scene import Scene


class PaperRelations:
    def __init__(self, recording: Playback, relations: Relations) -> None: ...

    def add(self, scene: Scene) -> None: ...

    def finish(self, activity: Activity) -> Activity:
        return activity
