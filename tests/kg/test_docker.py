"""What can be checked of docker/ with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from affkg.cli import serve

ROOT = Path(__file__).resolve().parents[2]
COMPOSE = ROOT / "docker/compose.yaml"


def test_the_image_copies_all_that_the_package_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = {"src", *(link.name for link in (ROOT / "src/affkg").iterdir() if link.is_symlink())}
    needed = {
        *folders,
        "scripts",
        "pyproject.toml",
        "constraints.txt",
        "LICENSE",
        project["project"]["readme"],
    }
    copies = re.findall(r"^COPY (?!--)(.+) \S+$", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)
    let_in = re.findall(r"^!(.+)", (ROOT / "docker/Dockerfile.dockerignore").read_text(), re.MULTILINE)
    assert set(" ".join(copies).split()) == set(let_in) == needed


def test_every_setting_is_one_that_neo4j_has(graph):
    names = yaml.safe_load(COMPOSE.read_text())["services"]["neo4j"]["environment"].keys() - {"NEO4J_AUTH"}
    settings = {name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_") for name in names}
    assert "dbms.usage_report.enabled" in settings
    assert settings <= {row["name"] for row in graph.cypher("SHOW SETTINGS YIELD name")}


def test_ports_are_on_loopback_and_the_password_has_no_default():
    services = yaml.safe_load(COMPOSE.read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port.partition(":")[0] for port in ports] == ["127.0.0.1"] * 3
    assert services["neo4j"]["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_compose_accepts_the_file_only_with_a_password():
    def config(**variables):
        command = ["docker-compose", "-f", COMPOSE, "--profile", "command", "config", "--format", "json"]
        variables = os.environ | {"PWD": str(ROOT)} | variables
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)

    refused = config(NEO4J_PASSWORD="")
    assert (refused.returncode != 0, "NEO4J_PASSWORD" in refused.stderr) == (True, True)
    services = json.loads(config(NEO4J_PASSWORD="long enough").stdout)["services"]
    assert services["neo4j"]["environment"]["NEO4J_AUTH"] == "neo4j/long enough"
    assert "long enough" not in str(services["neo4j"]["healthcheck"])
    assert services["affkg"]["build"]["context"] == str(ROOT)
    assert services["server"]["environment"] == services["affkg"]["environment"]


def test_the_service_runs_a_command_that_affkg_takes():
    service = yaml.safe_load(COMPOSE.read_text())["services"]["server"]
    name, *arguments = service["command"]
    flags = get_command(serve.app).make_context(name, arguments).params
    assert (name, flags["host"]) == ("serve", "0.0.0.0")
    assert service["ports"][0].endswith(f":{flags['port']}")
