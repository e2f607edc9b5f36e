"""Files that are written whole or not at all."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from affkg.files import atomic_write

WRITER = """
import sys, pathlib, affkg.files
with affkg.files.atomic_write(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("theirs")
    print(flush=True)
    input()
"""


def writer(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes)
    process.stdout.readline()
    return process


def write(path, text="ours"):
    with atomic_write(path) as draft:
        draft.write_text(text)


def test_a_killed_writer_leaves_the_earlier_file(tmp_path):
    write(path := tmp_path / "graph.backup")
    with writer(path) as process:
        process.kill()
    assert (path.read_text(), [*tmp_path.glob("[!.]*")]) == ("ours", [path])


def test_a_living_writers_draft_is_left_alone(tmp_path):
    path = tmp_path / "graph.ttl"
    with writer(path) as process:
        write(path)
        assert path.read_text() == "ours"
        process.communicate(b"\n")
    assert (process.returncode, path.read_text(), list(tmp_path.iterdir())) == (0, "theirs", [path])


def test_threads_that_write_one_file_leave_one_of_their_texts(tmp_path):
    path, texts = tmp_path / "graph.ttl", [str(number) * 1000 for number in range(100)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: write(path, text), texts))
    assert path.read_text() in texts
    assert list(tmp_path.iterdir()) == [path]
