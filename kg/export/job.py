"""Writing the graph to a file whose suffix says the format, whole or not at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from affkg.errors import InputError, suggestion
from affkg.files import drafting, replacing
from affkg.kg import ids
from affkg.kg.database.graph import Graph
from affkg.kg.export import rdf
from affkg.kg.export.activities import activities
from affkg.kg.export.networks import write_graphml
from affkg.kg.export.ontology import resources
from affkg.kg.export.selection import Selection, select
from affkg.kg.export.tables import TABLES, Embeddings, write_csv
from affkg.progress import Progress, silent

_RDF = {
    ".ttl": rdf.turtle,
    ".owl": rdf.rdf_xml,
    ".rdf": rdf.rdf_xml,
    ".xml": rdf.rdf_xml,
    ".jsonld": rdf.json_ld,
}
_FORMATS = {".ttl": "Turtle", ".jsonld": "JSON-LD"} | dict.fromkeys((".owl", ".rdf", ".xml"), "RDF/XML")
_FORMATS |= {".graphml": "GraphML", ".csv": "CSV", ".npz": "NumPy arrays", ".npy": "a NumPy matrix"}
_FORMATS |= {".json": "an activity file", "": "activity files"}


@dataclass(frozen=True)
class Exported:
    """What was written."""

    path: Path
    format: str
    videos: int


def check(path: Path, table: str | None = None, base: str | None = None) -> str:
    """Return the suffix that decides the format, or "" for a folder. Raises `InputError`."""
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(
            f"affkg cannot export {suffix} files{suggestion(suffix, _FORMATS)}. End the name with one of "
            f"{', '.join(filter(None, _FORMATS))}; or, for activity files, name a folder with no suffix."
        )
    if suffix and path.is_dir():
        raise InputError(f"{path} is a folder. Give another name for the file.")
    if not suffix and path.exists() and not (path.is_dir() and next(path.iterdir(), None) is None):
        raise InputError(
            f"{path} exists and is not an empty folder. Name a new folder for the activity files."
        )
    if table is not None and suffix != ".csv":
        raise InputError("--table chooses what a CSV file holds. Leave it out, or name a file FILE.csv.")
    if table is not None and table not in TABLES:
        raise InputError(
            f"There is no table {table!r}{suggestion(table, TABLES)}. Give one of {', '.join(TABLES)}."
        )
    if base is not None and suffix not in _RDF:
        raise InputError("--base sets the IRIs of RDF. Leave it out, or name a file FILE.ttl or FILE.owl.")
    rdf.prefixes(rdf.BASE if base is None else base)
    return suffix


def export(
    graph: Graph,
    path: Path,
    videos: Sequence[str] = (),
    *,
    table: str | None = None,
    base: str | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write the videos with these names or ids, or all, in the format that the path's suffix names.

    `table` is what a CSV file holds, by default `affordances`. `base` is the namespace of RDF's individuals.
    Raises `InputError`.
    """
    suffix = check(path, table, base)
    with select(graph, videos, progress) as selection:
        if suffix:
            with replacing(path) as draft:
                _write_file(selection, draft, table or "affordances", base or rdf.BASE)
        else:
            _write_folder(selection, path.resolve())
    return Exported(path, _FORMATS[suffix], len(selection.videos))


def _write_file(selection: Selection, path: Path, table: str, base: str) -> None:
    match path.suffix.lower():
        case ".graphml":
            write_graphml(selection, path)
        case ".csv":
            write_csv(selection, path, table)
        case ".npz" | ".npy":
            Embeddings(selection).write(path)
        case ".json" if len(selection.videos) > 1:
            raise InputError(
                f"An activity file holds one video, and there are {len(selection.videos)}. Choose one with "
                "--video, or name a folder with no suffix. For JSON-LD, name a file FILE.jsonld."
            )
        case ".json":
            next(activities(selection)).save(path)
        case suffix:
            with path.open("w", encoding="utf-8") as file:
                file.writelines(_RDF[suffix](resources(selection, base), rdf.prefixes(base)))


def _write_folder(selection: Selection, folder: Path) -> None:
    with drafting(folder) as draft:
        for activity in activities(selection):
            name = re.sub(r"[^\w-]+", "_", activity.video.name)[:48]
            activity.save(draft / f"{name}.{ids.video_id(activity)}.json")
