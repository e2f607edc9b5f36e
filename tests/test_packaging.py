"""The package, built and installed away from the checkout."""

import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The committed state, so that no build touches the checkout."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


def test_the_wheel_holds_every_file_of_the_package(clone, tmp_path):
    wanted = {
        f"affkg/{file.relative_to(base)}"
        for base, folders in ((clone, ["cli", "ingest", "kg", "queries"]), (clone / "src/affkg", ["."]))
        for folder in folders
        for file in (base / folder).rglob("*")
        if file.is_file()
    }
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("affkg/")} == wanted


def test_an_install_from_a_git_url_ingests(clone, affkg, graph, tmp_path):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, f"git+{clone.as_uri()}"], check=True)
    where = [sys.executable, "-c", "import affkg.kg; print(affkg.kg.__file__)"]
    assert str(site) in subprocess.check_output(where, env={"PYTHONPATH": str(site)}, cwd=tmp_path, text=True)
    example = (ROOT / "docs/graph.md").read_text().split("```json")[1].split("```")[0]
    (tmp_path / "example.json").write_text(example)
    affkg("ingest", tmp_path / "example.json", PYTHONPATH=site)
    assert graph.cypher("MATCH (video:Video) RETURN video.name AS name") == [{"name": "bin"}]


def test_every_lower_bound_is_the_version_that_is_locked_and_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = chain.from_iterable(project["project"]["optional-dependencies"].values())
    constraints = (ROOT / "constraints.txt").read_text()
    locked = {pin.name: pin.specifier for pin in map(Requirement, constraints.splitlines())}
    assert "://" not in constraints
    for requirement in map(Requirement, [*project["project"]["dependencies"], *extras]):
        (lowest,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
        assert lowest in locked[requirement.name], requirement
        assert version(requirement.name) in locked[requirement.name], requirement
