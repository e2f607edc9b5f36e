"""Writing the graph to a file whose suffix says the format, whole or not at all."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from affkg.errors import InputError, suggestion
from affkg.files import atomic_path, atomic_write, refuse_overwriting
from affkg.kg import ids
from affkg.kg.database.graph import Graph, statement
from affkg.kg.export import pddl, rdf
from affkg.kg.export.activities import activities
from affkg.kg.export.networks import write_graphml
from affkg.kg.export.ontology import resources
from affkg.kg.export.overwriting import check_new_folder, check_overwrite, file_stem
from affkg.kg.export.pddl.text import HEADER
from affkg.kg.export.selection import Selection, select
from affkg.kg.export.steps import STEP_LABELS, read_episodes, read_steps
from affkg.kg.export.tables import TABLES, Embeddings, write_csv
from affkg.progress import Progress, no_progress

MAX_EPISODES_IN_MEMORY = 50_000
"""For the formats that a library builds in memory, at up to 90 kB for each episode with its relations."""
_FOLDER = ""


class _Format(NamedTuple):
    name: str
    signature: str | None = None
    """A regular expression for the start of affkg's files. None if they cannot be told from others."""
    in_memory: bool = False
    one_video: bool = False
    write_rdf: Callable[[Iterable[rdf.Resource], dict[str, str], Path], None] | None = None


_RDF_XML = _Format(
    "RDF/XML",
    r'[^#]*xmlns:affkg="urn:affkg:terms#"[^>]*>\s*<rdf:Description[^>]*>\s*<rdf:type[^>]*#Ontology"/>',
    in_memory=True,
    write_rdf=rdf.write_rdf_xml,
)
_FORMATS = {
    ".ttl": _Format(
        "Turtle",
        "".join(f"@prefix {name}: <[^>]*> .\n" for name in [*rdf.PREFIXES, "kb"]),
        write_rdf=rdf.write_turtle,
    ),
    ".jsonld": _Format("JSON-LD", r'\{"@context": \{"affkg": ', in_memory=True, write_rdf=rdf.write_json_ld),
    **dict.fromkeys((".owl", ".rdf", ".xml"), _RDF_XML),
    ".graphml": _Format("GraphML", r'.*<key id="[dk]\d+" for="node" attr.name="fingerprint"', in_memory=True),
    ".csv": _Format("CSV", "|".join(",".join(columns) + "[,\r]" for _, columns in TABLES.values())),
    ".npz": _Format("NumPy arrays", r"PK.{28}video_started\.npy"),
    ".npy": _Format("a NumPy matrix"),
    ".json": _Format("an activity file", one_video=True),
    ".pddl": _Format("a PDDL task", HEADER, one_video=True),
    ".rrd": _Format("a Rerun recording", r"RRF\d.{0,200}affkg", one_video=True),
    _FOLDER: _Format("activity files"),
}


@dataclass(frozen=True)
class Exported:
    """What was written."""

    path: Path
    format: str
    videos: int
    notes: tuple[str, ...] = ()
    """What to know before the file is used."""


def check(path: Path, table: str | None = None, base: str | None = None, *, replace: bool = False) -> str:
    """Return the suffix that decides the format, or "" for a folder. Raises `InputError`."""
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(
            f"affkg cannot export {suffix} files{suggestion(suffix, _FORMATS)}. End the name with one of "
            f"{', '.join(filter(None, _FORMATS))}; or, for activity files, name a folder with no suffix."
        )
    for file in _files(path):
        if file.is_dir():
            raise InputError(f"{file} is a folder. Give another name for the file.")
    if not suffix:
        check_new_folder(path, "the activity files")
    if suffix == ".rrd" and not find_spec("rerun"):
        raise InputError("Writing a Rerun file needs rerun-sdk. Run `pip install 'affkg[rerun]'`.")
    if table is not None and suffix != ".csv":
        raise InputError("--table chooses what a CSV file holds. Leave it out, or name a file FILE.csv.")
    if table is not None and table not in TABLES:
        raise InputError(
            f"There is no table {table!r}{suggestion(table, TABLES)}. Give one of {', '.join(TABLES)}."
        )
    if base is not None and _FORMATS[suffix].write_rdf is None:
        raise InputError("--base sets the IRIs of RDF. Leave it out, or name a file affkg.ttl or affkg.owl.")
    rdf.prefixes(rdf.BASE if base is None else base)
    for file in () if replace else _files(path):
        check_overwrite(file, _FORMATS[suffix].signature, "Name another file, or add --replace.")
    return suffix


def export(
    graph: Graph,
    path: Path,
    videos: Sequence[str] = (),
    *,
    table: str | None = None,
    base: str | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> Exported:
    """Write the videos with these names or ids, or all, in the format that the path's suffix names.

    `table` is what a CSV file holds, by default `affordances`. `base` is the namespace of RDF's individuals.
    It writes over an earlier export, and with `replace` over any file that no stored video was read from.
    Raises `InputError`.
    """
    suffix = check(path, table, base, replace=replace)
    if replace:
        stored = graph.cypher(statement("videos", __package__), {"videos": None})
        refuse_overwriting(
            [path, *_files(path)], (Path(video["source"]) for video in stored if video["source"])
        )
    with select(graph, videos, progress) as selection:
        _check_size(selection, suffix)
        notes = _knowrob_notes(path)
        if suffix == _FOLDER:
            _write_folder(selection, path.resolve())
        elif suffix == ".pddl":
            notes = _write_pddl(selection, path)
        else:
            with atomic_write(path) as draft:
                _write_file(selection, draft, table or "affordances", base or rdf.BASE)
    return Exported(path, _FORMATS[suffix].name, len(selection.videos), notes)


def _files(path: Path) -> tuple[Path, ...]:
    """Return the files that an export writes. A folder has none that could exist already."""
    return (path, *(pddl.companions(path) if path.suffix.lower() == ".pddl" else ())) if path.suffix else ()


def _knowrob_notes(path: Path) -> tuple[str, ...]:
    """KnowRob names a graph after its file's stem, and on loading deletes any other graph of that name."""
    if path.suffix.lower() not in (".owl", ".rdf", ".xml", ".ttl") or "affkg" in path.stem.lower():
        return ()
    return (
        f"Loading this into KnowRob deletes any graph named {path.stem!r}, such as a map in another "
        f"{path.stem}.owl. For KnowRob, name it affkg-{path.name}.",
    )


def _check_size(selection: Selection, suffix: str) -> None:
    if _FORMATS[suffix].one_video and len(selection.videos) > 1:
        otherwise = ", or name a folder with no suffix. For JSON-LD, name a file affkg.jsonld"
        raise InputError(
            f"A {suffix} file holds one video, and there are {len(selection.videos)}. Choose one with "
            f"--video and its name or id{otherwise if suffix == '.json' else ''}."
        )
    if _FORMATS[suffix].in_memory and (episodes := selection.count_episodes()) > MAX_EPISODES_IN_MEMORY:
        raise InputError(
            f"{_FORMATS[suffix].name} is built in memory and takes {MAX_EPISODES_IN_MEMORY:,} episodes, but "
            f"there are {episodes:,}. Choose videos with --video, or write .ttl or .csv, which have no limit."
        )


def _write_file(selection: Selection, path: Path, table: str, base: str) -> None:
    suffix = path.suffix.lower()
    if write_rdf := _FORMATS[suffix].write_rdf:
        write_rdf(resources(selection, base), rdf.prefixes(base), path)
    elif suffix == ".graphml":
        write_graphml(selection, path)
    elif suffix == ".csv":
        write_csv(selection, path, table)
    elif suffix == ".json":
        next(activities(selection)).save(path)
    elif suffix == ".rrd":
        from affkg.kg.export.rerun_file import write_rerun

        nodes = next(selection.by_video(STEP_LABELS))
        write_rerun(next(activities(selection)), read_steps(nodes, read_episodes(nodes)), path)
    else:
        Embeddings(selection).write(path)


def _write_pddl(selection: Selection, path: Path) -> tuple[str, ...]:
    """Write all three files before any takes its name, and return the notes on them."""
    video, *nodes = next(selection.by_video(STEP_LABELS))
    task, (domain, plan) = pddl.pddl_files(video, nodes), pddl.companions(path)
    with ExitStack() as drafts:
        for file, text in ((path, task.problem), (domain, task.domain), (plan, task.plan)):
            drafts.enter_context(atomic_write(file)).write_text(text, "ascii")
    inferred = [f"Actions in it that were not seen, and are added to make it whole: {task.inferred}."]
    return f"Its domain is {domain}, and the demonstration is the plan {plan}.", *inferred[: task.inferred]


def _write_folder(selection: Selection, folder: Path) -> None:
    with atomic_path(folder) as draft:
        for activity in activities(selection):
            activity.save(draft / f"{file_stem(activity.video.name, ids.video_id(activity))}.json")
