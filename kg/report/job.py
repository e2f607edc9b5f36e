"""Writing the report: one HTML file that holds its data, its pictures and its code."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from affkg.errors import InputError
from affkg.files import replacing
from affkg.kg.database.graph import Graph
from affkg.kg.report.clusters import Census
from affkg.kg.report.reading import Reading, text
from affkg.kg.report.videos import Chapter, chapter
from affkg.progress import Progress, silent

DEFAULT_FILE = Path("affkg-report.html")
FULL_SIZE_VIDEOS = 50
"""In a report of more videos than this, whole frames are made smaller."""
_SCRIPTS = ("page", "videos", "objects", "plots", "clusters", "main")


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
    """Raise `InputError` unless the path can name a report."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / DEFAULT_FILE}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, and {path} is not the name of one. End it with .html.")


def report(
    graph: Graph,
    path: Path | str = DEFAULT_FILE,
    videos: Sequence[str] = (),
    *,
    key_frames: bool = True,
    progress: Progress = silent,
) -> Reported:
    """Write the report on the videos with these names or ids, or on all, whole or not at all.

    Without `key_frames`, any whole frames in the graph are left out. Raises `InputError`.
    """
    done, census = Reported(Path(path)), Census()
    check(done.path)
    with graph.writing() as tx:  # affkg's writers wait, so that all pages are of one state
        (model,) = tx.run(text("cypher/overview.cypher"))
        reading = (
            Reading(tx, [videos] if isinstance(videos, str) else videos, progress)
            if videos or model["videos"]
            else None
        )

        def chapters() -> Iterator[Chapter]:
            small = reading is not None and len(reading.videos) > FULL_SIZE_VIDEOS
            for video, entities in reading.owners(key_frames) if reading else ():
                own = chapter(video, entities, census, small=small)
                done.videos += 1
                done.objects += own.objects
                done.whole_frames += own.whole_frames
                yield own

        def learned() -> dict[str, object]:
            found = census.summary(reading.shared() if reading else ())
            done.clusters = len(found["clusters"])
            return found | {"preset": model["preset"], "cut": model["cut"]}

        style, script = text("report.css"), "\n".join(text(f"{name}.js") for name in _SCRIPTS)
        page = _template().generate(
            style=style, script=script, fingerprint=_fingerprint, chapters=chapters(), learned=learned
        )
        with replacing(done.path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(page)
    return done


def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": str}
    return environment.from_string(text("report.html"))


def _fingerprint(code: str) -> str:
    """Return the source by which the content security policy allows this code and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
