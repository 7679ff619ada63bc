"""Runs the action's steps in a repository, with a stand-in for `gh` that keeps its comments in files."""

import hashlib
import os
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

import snout

SCRIPT = "a = LOAD 'in' AS (n:int);\nb = FILTER a BY n > 1;\nSTORE b INTO 'out';\n"
GH = """#!/bin/bash
echo "$*" >>"$RUNNER_TEMP/calls"
last=${!#}
case "$*" in
  release*) cp "$RUNNER_TEMP"/release/* . ;;
  *--jq*) touch "$RUNNER_TEMP/posted"
    jq --rawfile body "$RUNNER_TEMP/posted" -n '[{id: 7, $body, user: {type: "Bot"}}]' | jq "$last" ;;
  *) [ "$GH_TOKEN" = writes ] && cp "${last#body=@}" "$RUNNER_TEMP/posted" ;;
esac
"""


@dataclass
class Runner:
    action: Path
    temp: Path

    def step(self, name: str, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {
            "PATH": f"{self.temp}:{Path(snout.find_snout_bin()).parent}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_PATH": str(self.temp / "path"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_REPOSITORY": "shop/jobs",
            "GH_TOKEN": "writes",
            "PULL_REQUEST": "3",
            "INPUT_PATHS": "my jobs\n",
            "INPUT_CHECK_ARGS": "",
            "INPUT_SINCE": "main",
            "INPUT_FAIL_ON_DIFFERENCE": "false",
        }
        return subprocess.run(["bash", self.action, name], env=environment | variables, capture_output=True, text=True)

    def read(self, name: str) -> str:
        return (self.temp / name).read_text()


def git(*arguments: str) -> None:
    subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments], check=True)


def commit(name: str, text: str) -> None:
    Path("my jobs", name).write_text(text)
    git("add", ".")
    git("commit", "--quiet", "--message", name)


@pytest.fixture
def runner(repository: Path, tmp_path_factory: pytest.TempPathFactory) -> Runner:
    git("init", "--quiet", "--initial-branch", "main")
    Path("my jobs").mkdir()
    commit("job.pig", SCRIPT)
    git("switch", "--quiet", "--create", "change")
    temp = tmp_path_factory.mktemp("runner")
    (temp / "gh").write_text(GH)
    (temp / "gh").chmod(0o755)
    return Runner(repository / "scripts/github-action", temp)


def test_a_mistake_becomes_an_annotation(runner: Runner) -> None:
    assert runner.step("check").returncode == 0
    commit("job.pig", SCRIPT.replace("'in'", "'$IN'"))
    checked = runner.step("check", INPUT_CHECK_ARGS="--strict\n--hints")
    assert checked.returncode == 1
    assert ",file=my jobs/job.pig,line=1," in checked.stdout


def test_fixtures_run_if_there_are_any(runner: Runner) -> None:
    assert runner.step("test").returncode == 0
    commit("job.pigtest.toml", "[[test]]\ngiven.a = [1]\nexpect.b = [1]")
    assert "1 failed" in runner.step("test").stdout


def test_one_comment_follows_the_pull_request(runner: Runner) -> None:
    def push() -> str:
        assert runner.step("compare").returncode == runner.step("comment").returncode == 0
        return runner.read("posted")

    assert push() == ""
    commit("job.pig", SCRIPT.replace(">", ">="))
    assert "**Found a difference.**" in push()
    assert runner.step("compare", INPUT_FAIL_ON_DIFFERENCE="true").returncode == 1
    commit("job.pig", SCRIPT)
    assert "**No script is affected.**" in push()
    assert runner.read("calls").count("POST repos/shop/jobs/issues/3/comments") == 1
    assert runner.read("calls").count("PATCH repos/shop/jobs/issues/comments/7") == 1
    assert runner.read("output").split() == [
        f"comparison={word}" for word in ("same", "different", "different", "same")
    ]


def test_a_fork_gets_the_report_in_the_summary(runner: Runner) -> None:
    commit("job.pig", SCRIPT.replace(">", ">="))
    runner.step("compare")
    commented = runner.step("comment", GH_TOKEN="reads")
    assert (commented.returncode, commented.stdout[:11]) == (0, "::warning::")
    assert "**Found a difference.**" in runner.read("summary")


def test_a_missing_history_names_the_remedy(runner: Runner) -> None:
    compared = runner.step("compare", INPUT_SINCE="origin/main")
    assert compared.returncode == 1
    assert "fetch-depth: 0" in compared.stdout


@pytest.mark.parametrize("is_intact", [True, False])
def test_a_release_is_installed_only_if_its_checksum_matches(runner: Runner, is_intact: bool) -> None:
    archive = runner.temp / "release/snout-1.2.3-x86_64-unknown-linux-gnu.tar.gz"
    archive.parent.mkdir()
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(runner.temp / "gh", "snout-1.2.3-x86_64-unknown-linux-gnu/snout")
    digest = hashlib.sha256(archive.read_bytes() if is_intact else b"").hexdigest()
    (archive.parent / "SHA256SUMS").write_text(f"{digest}  {archive.name}\n{digest}  another.whl\n")
    release = {"ACTION_REF": "v1.2.3", "ACTION_REPOSITORY": "pig/snout", "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
    installed = runner.step("install", PATH=f"{runner.temp}:/usr/bin:/bin", **release)
    assert (installed.returncode == 0) == (runner.temp / "snout/bin/snout").exists() == is_intact
