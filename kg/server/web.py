"""The pages that the local server gives out.

It serves the first `browser` folder on its class path. Ours is a copy of Neo4j Browser's jar whose page first
runs a script of ours. `affkg.kg.browser` writes that script and the guide.
"""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

FOLDER = "web"
"""In the server's home."""
SCRIPT, GUIDE = "browser/affkg.js", "browser/affkg.html"
"""Paths on the server, and in `FOLDER`."""


def unpack_browser(home: Path, jars: Sequence[Path]) -> Path:
    """Unpack Browser in a server's `home`, and return the folder for the front of its class path."""
    (jar,) = (jar for jar in jars if jar.name.startswith("neo4j-browser-"))
    web = home / FOLDER
    if not (web / jar.stem).exists():  # written last
        shutil.rmtree(web, ignore_errors=True)
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(web, [name for name in archive.namelist() if name.startswith("browser/")])
        page = web / "browser" / "index.html"
        page.write_bytes(page.read_bytes().replace(b"<script", b'<script src="affkg.js"></script><script', 1))
        (web / jar.stem).touch()
    (web / GUIDE).unlink(missing_ok=True)  # it may be an earlier release's, and the next connection writes it
    return web


def lacks_guide(home: Path) -> bool:
    """Tell whether a running server has no guide yet."""
    return (home / FOLDER).is_dir() and not (home / FOLDER / GUIDE).exists()
