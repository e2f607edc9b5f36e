"""Neo4j's jars: fetched from Maven Central into the cache, and pinned by checksum."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from affkg.errors import DatabaseError
from affkg.progress import Progress, no_progress
from affkg.settings import cache

_TASK = "Fetching Neo4j"
_REMEDY = (
    "Check the network and free space, or set AFFKG_MAVEN_URL to a mirror of Maven Central; then try again."
)


@dataclass(frozen=True)
class Jar:
    """A Maven artifact and the checksum of its file."""

    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        """Its name in a Maven repository and in the cache."""
        return "-".join(filter(None, (self.artifact, self.version, self.classifier))) + ".jar"

    def is_at(self, path: Path) -> bool:
        """Tell whether `path` holds exactly this jar."""
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def pinned() -> list[Jar]:
    """Return the jars of the server and its Browser."""
    lines = files(__package__).joinpath("jars.txt").read_text(encoding="utf-8").splitlines()
    return [Jar(*line.replace(" ", ":").split(":")) for line in lines if not line.startswith("#")]


def fetch(jars: list[Jar], progress: Progress = no_progress) -> list[Path]:
    """Return the jars' places in the cache, after downloading any that is missing or damaged."""
    folder = cache() / "neo4j"
    try:
        if not all(jar.is_at(folder / jar.filename) for jar in jars):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                _download([jar for jar in jars if not jar.is_at(folder / jar.filename)], folder, progress)
    except (OSError, RuntimeError) as error:
        raise DatabaseError(f"Cannot fetch Neo4j into {folder}: {error}. {_REMEDY}") from error
    return [folder / jar.filename for jar in jars]


def _download(jars: list[Jar], folder: Path, progress: Progress) -> None:
    from jgo.maven import MavenContext

    # jgo trusts any file that it finds, so it gets an empty folder, and only checked files leave that.
    drafts = folder / ".partial"
    shutil.rmtree(drafts, ignore_errors=True)
    mirror = os.environ.get("AFFKG_MAVEN_URL")
    maven = MavenContext(
        repo_cache=drafts, remote_repos={"mirror": mirror.rstrip("/")} if mirror else None, timeout=30
    )

    def download(jar: Jar) -> None:
        release = maven.project(jar.group, jar.artifact).at_version(jar.version)
        draft = release.artifact(classifier=jar.classifier).resolve()
        if not jar.is_at(draft):
            raise DatabaseError(f"The download of {jar.filename} does not match its checksum. {_REMEDY}")
        draft.replace(folder / jar.filename)

    pool = ThreadPoolExecutor(4)
    try:
        progress(_TASK, 0, len(jars))
        for done, job in enumerate(as_completed([pool.submit(download, jar) for jar in jars]), 1):
            job.result()
            progress(_TASK, done, len(jars))
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(drafts, ignore_errors=True)
