"""Neo4j Browser with affkg's style, and with the catalogue as a guide and as favourites.

The server gives out the first `browser` folder on its class path. Ours is a copy of Browser's jar whose page
first runs a script of ours.
"""

import json
import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from affkg.files import replacing

if TYPE_CHECKING:
    from affkg.queries.catalogue import Query

GUIDE = "browser/affkg.html"
"""The guide's path on the server."""

_HERE = Path(__file__).parent
_VIDEO = "COLLECT {{ MATCH (v:Affkg:Video) RETURN v.name SKIP {} LIMIT 1 }}[0]"
# Examples are looked up after the login, so that no name from the graph stands in a file.
_EXAMPLES = {
    "object": "COLLECT { MATCH (e:Affkg:Entity {kind: 'object'})-[:AFFORDS]->() RETURN e.id LIMIT 1 }[0]",
    "cluster": "COLLECT { MATCH (c:Affkg:Cluster {leaf: true}) RETURN c.id LIMIT 1 }[0]",
    "affordance": "'can-contain'",
    "text": "''",
    "boolean": "false",
    "count": "10",
}


class Page(NamedTuple):
    """A query, as Browser needs it."""

    query: Query
    setting: str
    """The command that gives its parameters their defaults or examples; empty if it has none."""


def install(home: Path, jars: Sequence[Path]) -> Path:
    """Unpack Browser in a server's `home`, and return the folder for the front of its class path."""
    (jar,) = (jar for jar in jars if jar.name.startswith("neo4j-browser-"))
    web = home / "web"
    if not (web / jar.stem).exists():  # written last
        shutil.rmtree(web, ignore_errors=True)
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(web, [name for name in archive.namelist() if name.startswith("browser/")])
        page = web / "browser" / "index.html"
        page.write_bytes(page.read_bytes().replace(b"<script", b'<script src="affkg.js"></script><script', 1))
        (web / jar.stem).touch()
    refresh(home)
    return web


def refresh(home: Path) -> None:
    """Write the script and the guide. The server gives them to anyone, so they hold nothing of the user's."""
    import jinja2

    from affkg.queries.catalogue import built_in_queries

    pages = _pages(built_in_queries())
    prepared = {
        "style": _rules((_HERE / "browser.grass").read_text(encoding="utf-8")),
        "opening": _opening(),
        "favourites": _favourites(pages),
    }
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
    for template, name in (("browser.js", "browser/affkg.js"), ("browser.html", GUIDE)):
        with replacing(home / "web" / name) as draft:
            text = templates.get_template(template).render(prepared=prepared, pages=pages)
            draft.write_text(text, encoding="utf-8")


def own_favourites(workspace: Path) -> list[str]:
    """Return the favourites for the user's own queries."""
    from affkg.queries.catalogue import own_queries

    return _favourites(_pages(own_queries(workspace).good))


def write_for_dropping(workspace: Path) -> list[Path]:
    """Write the style and the favourites as files that can be dropped on any Neo4j Browser."""
    from affkg.queries.catalogue import queries

    folder = workspace / "browser"
    style, favourites = folder / "affkg.grass", folder / "affkg-favourites.zip"
    with replacing(style) as draft:
        shutil.copyfile(_HERE / "browser.grass", draft)
    with replacing(favourites) as draft, zipfile.ZipFile(draft, "w") as archive:
        for place, text in enumerate(_favourites(_pages(queries(workspace)))):
            archive.writestr(f"affkg/{place:03}.cypher", text)
    return [style, favourites]


def _opening() -> str:
    """Return the query that draws the three layers, with no parameters left to set."""
    from affkg.queries.catalogue import find_query

    layers = find_query("layers")
    values = examples(layers)
    body = (
        re.sub(r"(?m)^(//.*|CYPHER 5)\n", "", layers.cypher)
        .replace("$video", "name")
        .replace("$limit", values["limit"])
    )
    return f"// The three layers of one video\nCYPHER 5\nWITH {values['video']} AS name\n{body}"


def _pages(queries: dict[str, Query]) -> list[Page]:
    pages = []
    for query in queries.values():
        # This form has the server work out the values. A plain map would turn whole numbers into floats.
        values = examples(query)
        lines = ",\n".join(f"  {value} AS {name}" for name, value in values.items())
        pages.append(Page(query, lines and f":param [{{{', '.join(values)}}}] => {{ RETURN\n{lines}\n}}"))
    return pages


def examples(query: Query) -> dict[str, str]:
    """Return, in Cypher, each parameter's default, or else an example."""
    values, videos = {}, 0
    for own in query.parameters:
        if not own.required:
            values[own.name] = json.dumps(own.default, ensure_ascii=False)
        elif own.type == "video":
            values[own.name], videos = _VIDEO.format(videos), videos + 1
        else:
            values[own.name] = _EXAMPLES.get(own.type) or json.dumps(next(iter(own.choices), 0))
    return values


def _favourites(pages: list[Page]) -> list[str]:
    """The first line names a favourite. Browser shows no rows for two statements, so each has its own."""
    texts = []
    for query, setting in pages:
        if setting:
            texts.append(f"// {query.name} 1: set the parameters\n{setting}")
        texts.append(f"// {query.name}{' 2' if setting else ''}: {query.title}\n{query.cypher}")
    return texts


def _rules(grass: str) -> list[tuple[str, dict[str, str]]]:
    return [
        (selector, {key: value.strip('"') for key, value in re.findall(r"([\w-]+): ([^;]+);", rule)})
        for selector, rule in re.findall(r"(?m)^(\S+) \{(.*)\}$", grass)
    ]
