"""A method for each thing that a user can do with the graph.

Each checks its arguments before it connects, and imports its libraries only when it is called.
"""

from typing import Self

from affkg.api.asking import AskingMethods
from affkg.api.correcting import CorrectingMethods
from affkg.api.exporting import ExportingMethods
from affkg.api.learning import LearningMethods
from affkg.api.live import LiveMethods
from affkg.api.predicting import PredictingMethods
from affkg.api.searching import SearchingMethods
from affkg.api.session import File, optional_path
from affkg.api.storing import StoringMethods
from affkg.progress import Progress, no_progress

_USUAL_QUERIES = ("objects", "affordances", "entities", "timeline")


def connect(workspace: File | None = None, progress: Progress = no_progress) -> KnowledgeBase:
    """Open the graph of `NEO4J_URI`, or else the workspace's own, starting its Neo4j if need be.

    Given a `workspace`, open that one's, whatever the environment says. `progress` hears of all long work.
    """
    return KnowledgeBase(optional_path(workspace), progress).open()


class KnowledgeBase(
    StoringMethods,
    LiveMethods,
    AskingMethods,
    SearchingMethods,
    CorrectingMethods,
    LearningMethods,
    PredictingMethods,
    ExportingMethods,
):
    """affkg's graph. It connects when it is first used, and threads may share it.

    Every method raises `AffkgError` for what a user can put right.
    """

    def open(self, *, warm_up: bool = False) -> Self:
        """Connect now. With `warm_up`, have the usual queries planned, so that first answers are quick."""
        graph = self.graph
        for name in _USUAL_QUERIES if warm_up else ():
            self.find_query(name).warm_plan_cache(graph)
        return self
