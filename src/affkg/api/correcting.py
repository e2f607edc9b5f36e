"""Corrections to what was observed, and why something was not found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from affkg.api.session import File, Session, optional_path
from affkg.errors import InputError
from affkg.ingest.options import Device, ExtractOptions
from affkg.ingest.seeds import Seed

if TYPE_CHECKING:
    from affkg.activity import Activity
    from affkg.activity.edits import Edit
    from affkg.kg.corrections.making import EditMaker
    from affkg.kg.corrections.results import Corrected, Correction
    from affkg.queries.explanation import Explanation


class CorrectingMethods(Session):
    """A user's corrections. They are kept apart from what was observed, and outlast new analyses.

    A `video` is a name or an id. An entity is its name, its id or its category. An `episode` is the id of
    a `SpatialRelation`, or `(subject, relation, object)`, with `at_s` in it if there are several. A time
    in seconds stands for the nearest frame, and both ends of an episode are included.
    """

    def add_object(
        self,
        video: str,
        *,
        frame: int | None = None,
        time_s: float | None = None,
        box: Sequence[float] | None = None,
        point: Sequence[float] | None = None,
        name: str | None = None,
        source: File | None = None,
        device: Device = "auto",
        models: File | None = None,
    ) -> Corrected:
        """Track a missed object through the video's recording, or its copy at `source`, and add it.

        Show it in one frame, by a `box` (x0, y0, x1, y1) or a `point` (x, y) in pixels of the colour image.
        """
        from affkg.ingest.added_object import track_object
        from affkg.ingest.source_video import open_source
        from affkg.kg.corrections.terms import frame_of
        from affkg.kg.store.correcting import read_terms

        if frame is None and time_s is None:
            raise InputError("Say when the object shows there: give a frame, or a time in seconds.")
        corners = Seed.corners(box, point)
        terms = read_terms(self.graph, video)
        shown = frame_of(terms.activity.video, "the moment", frame, time_s) or 0
        seed = Seed(shown, corners, new_id := terms.new_entity_id(name))
        recording = open_source(terms.activity.video, optional_path(source))
        options = self._with_own_categories(ExtractOptions(device=device, models=optional_path(models)))
        tracked = track_object(terms.activity, recording, seed, terms.names, options, self._progress)
        where = f"at {seed.place} in frame {seed.frame}"
        return self._correct(terms.video, lambda maker: maker.add_object(tracked, new_id, where))

    def merge_entities(self, video: str, keep: str, *others: str) -> Corrected:
        """Make entities that are one thing part of `keep`: their boxes, episodes and labels."""
        return self._correct(video, lambda maker: maker.merge(keep, others))

    def delete_entities(self, video: str, *entities: str) -> Corrected:
        """Delete entities that are not there, with their episodes."""
        return self._correct(video, lambda maker: maker.delete(entities))

    def add_episode(
        self,
        video: str,
        subject: str,
        relation: str,
        object: str | None = None,
        *,
        start_frame: int | None = None,
        end_frame: int | None = None,
        start_s: float | None = None,
        end_s: float | None = None,
    ) -> Corrected:
        """State that a relation, such as `Cont`, `contains` or `tilted`, holds: by default all the time."""
        from affkg.kg.corrections.making import EpisodeTimes

        times = EpisodeTimes(start_frame, end_frame, start_s, end_s)
        return self._correct(video, lambda maker: maker.add_episode(subject, relation, object, times))

    def change_episode(
        self,
        video: str,
        episode: str | Sequence[str],
        *,
        at_s: float | None = None,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        start_frame: int | None = None,
        end_frame: int | None = None,
        start_s: float | None = None,
        end_s: float | None = None,
    ) -> Corrected:
        """Change what is given of an episode, and make it sure. With nothing to change, confirm it."""
        from affkg.kg.corrections.making import EpisodeTimes

        changes = subject, relation, object, EpisodeTimes(start_frame, end_frame, start_s, end_s)
        return self._correct(
            video, lambda maker: maker.change_episode(maker.find_episode(episode, at_s), *changes)
        )

    def delete_episode(
        self, video: str, episode: str | Sequence[str], *, at_s: float | None = None
    ) -> Corrected:
        """Delete an episode that did not happen."""
        return self._correct(video, lambda maker: maker.delete_episode(maker.find_episode(episode, at_s)))

    def corrections(self, video: str | None = None) -> list[Correction]:
        """Return the corrections of a video, or of all, oldest first."""
        from affkg.kg.store.correcting import list_corrections

        return list_corrections(self.graph, video)

    def undo_correction(self, video: str, correction: str | None = None) -> Corrected:
        """Take away the correction with this id, or the latest. The others stay."""
        from affkg.kg.store.correcting import undo

        return undo(self.graph, video, correction)

    def observed_activity(self, video: str) -> Activity:
        """Return a video's activity as it was observed, without its corrections."""
        from affkg.kg.store.correcting import observed

        return observed(self.graph, video)

    def explain(self, video: str, name: str, entity: str | None = None) -> Explanation:
        """Say which condition of an affordance or a verb fails in a video: for one entity, or for all."""
        from affkg.kg.store.correcting import read_names
        from affkg.queries.explanation import explain

        return explain(self.graph, read_names(self.graph, video), name, entity)

    def _correct(self, video: str, make: Callable[[EditMaker], Edit]) -> Corrected:
        from affkg.kg.store.correcting import correct

        return correct(self.graph, video, make)
