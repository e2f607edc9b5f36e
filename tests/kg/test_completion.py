"""Tab completion, typed into an interactive bash."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="bash is not on PATH")
TYPED = {
    "affkg ing\t": "affkg ingest",
    "affkg db bro\t": "affkg db browser",
    "affkg query subs\t--obj\tmug --aff\tcan-cont\t": (
        "affkg query substitutes --object mug --affordance can-contain"
    ),
    "affkg query objects --affordance=stac\t--sou\tpre\t--for\tjs\t": (
        "affkg query objects --affordance=stackable --source predicted --format json"
    ),
    "affkg query similar --els\t--lim\t": "affkg query similar --elsewhere --limit",
    "affkg query min\t--col\t": "affkg query mine --colour",
}


def test_commands_queries_parameters_and_affordances_complete(tmp_path):
    folder = tmp_path / "home/queries"
    (folder / "affordances").mkdir(parents=True)
    (folder / "mine.cypher").write_text("// @param colour: text\nRETURN $colour")
    (folder / "broken.cypher").write_bytes(b"\xff")
    (folder / "affordances/stackable.cypher").write_text("RETURN $video")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {
        "HOME": str(tmp_path),
        "AFFKG_HOME": str(folder.parent),
        "PATH": path,
        "TERM": "dumb",
    }
    # Ctrl-A goes to the start of the line, so that the completed command is written down and not run.
    lines = [
        "affkg --install-completion",
        ". ~/.bashrc",
        *(f"{keys}>> lines\x01echo " for keys in TYPED),
        "exit",
    ]
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["bash", "--norc", "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=tmp_path,
        env=variables | {"PS1": "> ", "PROMPT_COMMAND": "printf ready"},
        start_new_session=True,
    ) as shell:
        try:
            for line in lines:
                shown = b""
                while not re.search(b"ready.*> ", shown):
                    assert select.select([ours], [], [], 120)[0], shown
                    shown += os.read(ours, 4096)
                os.write(ours, f"{line}\n".encode())
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)
    assert (tmp_path / "lines").read_text().splitlines() == list(TYPED.values())
    assert [path.name for path in folder.parent.iterdir()] == ["queries"]  # no database was started


def test_completing_loads_no_heavy_library(affkg):
    words = {"COMP_WORDS": "affkg query objects --affordance hold", "COMP_CWORD": 4}
    done = affkg(_AFFKG_COMPLETE="complete_bash", PYTHONPROFILEIMPORTTIME=1, **words)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.split() == ["holdable"]
    assert not loaded & {"neo4j", "numpy", "jinja2", "pydantic"}
