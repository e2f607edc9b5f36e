"""Writing the report: one HTML file that holds its data, its pictures and its code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from affkg.errors import InputError
from affkg.files import atomic_write
from affkg.kg.database.graph import Graph, statement
from affkg.kg.export.overwriting import check_overwrite
from affkg.kg.report.assets import asset, page_html
from affkg.kg.report.clusters import ClusterCounter
from affkg.kg.report.selection import ReportSelection
from affkg.kg.report.videos import VideoSection, video_section
from affkg.progress import Progress, no_progress

DEFAULT_FILE = Path("affkg-report.html")
FULL_SIZE_VIDEOS = 50
"""In a report of more videos than this, whole frames are made smaller."""
_SIGNATURE = r"<!doctype html>.*<title>affkg report</title>"


@dataclass
class Reported:
    """What a report holds."""

    path: Path
    videos: int = 0
    objects: int = 0
    """Surfaces included."""
    clusters: int = 0
    whole_frames: int = 0
    """Pictures that may show people."""


def check(path: Path) -> None:
    """Raise `InputError` unless the path can name a report: it is new, or that of an earlier report."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / DEFAULT_FILE}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, and {path} is not the name of one. End it with .html.")
    check_overwrite(path, _SIGNATURE, "Give the report another name, or delete that file.")


def report(
    graph: Graph,
    path: Path | str = DEFAULT_FILE,
    videos: Sequence[str] = (),
    *,
    key_frames: bool = True,
    progress: Progress = no_progress,
) -> Reported:
    """Write the report on the videos with these names or ids, or on all, whole or not at all.

    Without `key_frames`, any whole frames in the graph are left out. Raises `InputError`.
    """
    result, counter = Reported(Path(path)), ClusterCounter()
    check(result.path)
    with graph.writing() as tx:  # affkg's writers wait, so that all pages are of one state
        (overview,) = tx.run(statement("overview", __package__))
        selection = ReportSelection(tx, videos, progress) if videos or overview["videos"] else None

        def sections() -> Iterator[VideoSection]:
            shrink = selection is not None and len(selection.videos) > FULL_SIZE_VIDEOS
            for video, entities in selection.videos_with_entities(key_frames) if selection else ():
                section = video_section(video, entities, counter, shrink_frames=shrink)
                result.videos += 1
                result.objects += section.objects
                result.whole_frames += section.whole_frames
                yield section

        def learned() -> dict[str, object]:
            summary = counter.summary(selection.shared_nodes() if selection else ())
            result.clusters = len(summary["clusters"])
            return summary | {"preset": overview["preset"], "cut": overview["cut"]}

        page = page_html([asset("embedded.js")], served=False, sections=sections(), learned=learned)
        with atomic_write(result.path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(page)
    return result
