"""Clusters of interactions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from affkg.api.session import File, Session
from affkg.kg.learn.options import LearnOptions

if TYPE_CHECKING:
    from affkg.kg.evaluate.job import Evaluation
    from affkg.kg.learn.job import Learned


class LearningMethods(Session):
    """Learning clusters, and scoring them."""

    def learn(
        self, cut: float | str | None = None, *, preset: str = LearnOptions.preset, seed: int = 0
    ) -> Learned:
        """Embed every interaction with graph2vec, and cluster them."""
        from affkg.kg.learn.job import learn

        options = LearnOptions(cut, seed, preset)
        return learn(self.graph, options, self._progress)

    def recut(self, cut: float | str | None = None) -> Learned:
        """Cluster the stored embeddings again, as `affkg learn --no-train` does."""
        from affkg.kg.learn.job import recut

        options = LearnOptions(cut)
        return recut(self.graph, options.cut)

    def evaluate(self, labels: File, *, complete: bool = False, baselines: bool = False) -> Evaluation:
        """Score the clusters and the named affordances against a CSV file of labels."""
        from affkg.kg.evaluate.job import evaluate
        from affkg.kg.evaluate.labels import read_labels

        truth = read_labels(Path(labels))
        return evaluate(self.graph, truth, complete=complete, compare=baselines)
