"""Records a real Apache Pig's answers into .cases files, in place. `scripts/record-cases` starts it.

usage: scripts/record-cases [--all] [--quiet] [--pig-version=RELEASE] FILE.cases...

Only cases without answers are recorded, unless --all is given. The scripts really run, so record only
cases that you wrote. With --pig-version, every case runs on that release, and the answers that differ
go to tests/conformance/releases.
"""

from __future__ import annotations

import copy
import os
import re
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import releases
from casefile import SCRIPT, Case, java_tool, printable, read_cases, stored_outputs, write_cases

# These leave static state behind in Pig, so such a case gets a JVM of its own.
NEEDS_FRESH_JVM = re.compile(r"^\s*(register|set|cd)\b", re.I | re.M)
REQUESTS_PER_JVM = 600


class Oracle:
    """A warm JVM running PigOracle.java in a scratch folder."""

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="oracle-"))
        self.folder = self.home / "case"
        self.folder.mkdir()
        self.process: subprocess.Popen[bytes] | None = None
        self.requests = 0
        source = Path(__file__).resolve().parent / "PigOracle.java"
        subprocess.run(
            [java_tool("javac"), "-nowarn", "-proc:none", "-cp", os.environ["PIG_CLASSPATH"], "-d", self.home, source],
            check=True,
        )

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process, self.requests = None, 0

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.home)

    def clear(self) -> None:
        for entry in self.folder.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def ask(self, verb: str, args: list[str], script: str = SCRIPT, seconds: int = 90) -> tuple[str, str]:
        """Pig's standard output, and its failure (empty on success)."""
        if self.requests > REQUESTS_PER_JVM:
            self.stop()
        if not self.process:
            options = [
                "-Xmx1500m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC",
                "-Dpig.jobcontrol.sleep=5",
                "-Dmapreduce.task.io.sort.mb=4",
                f"-Djava.io.tmpdir={self.home}",
                f"-Dhadoop.tmp.dir={self.home}/hadoop",
                *shlex.split(os.environ.get("PIG_OPTS", "")),
            ]
            command = [java_tool("java"), *options, "-cp", f"{self.home}:{os.environ['PIG_CLASSPATH']}", "PigOracle"]
            self.process = subprocess.Popen(
                command,
                cwd=self.folder,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        assert self.process.stdin and self.process.stdout
        self.requests += 1
        reply = self.home / "reply"
        self.process.stdin.write(("\t".join([verb, str(reply), script, *args]) + "\n").encode())
        while select.select([self.process.stdout], [], [], seconds)[0] and (line := self.process.stdout.readline()):
            if line.endswith(b"oracle-done\n"):
                return printable(reply.with_suffix(".out").read_bytes()), reply.with_suffix(".err").read_text()
        self.stop()
        return "", "oracle: Pig did not answer"


def rejection(failure: str) -> str:
    """Pig's error number and line, without its wording."""
    numbers = re.findall(r"ERROR (\d{3,4})", failure)
    line = re.search(r"(?:<file script.pig, |<|at )line (\d+), column", failure)
    return "rejected" + (f" error {numbers[-1]}" if numbers else "") + (f" line {line[1]}" if line else "") + "\n"


def record(oracle: Oracle, case: Case) -> str:
    """Fill in the case's answers; return Pig's own message where it failed."""
    isolated = NEEDS_FRESH_JVM.search("".join(case.inputs.values()))
    oracle.clear()
    case.lay_out(oracle.folder)
    case.answers = {}
    if isolated:
        oracle.stop()
    failure = ""
    if "run-only" not in case.flags:
        schemas, failure = oracle.ask("check", case.args)
        case.answers = {"check": rejection(failure)} if failure else {"check": "accepted\n", "schemas": schemas}
    if not failure and "check-only" not in case.flags:
        if isolated:
            oracle.stop()
        before = set(oracle.folder.rglob("*"))
        stdout, failure = oracle.ask("run", case.args)
        case.answers["run"] = "failed\n" if failure else "ok\n"
        if not failure:
            case.answers |= {"stdout": stdout} | stored_outputs(oracle.folder, before)
    if isolated:
        oracle.stop()
    if "oracle: " in failure:
        case.answers = {}
    return failure


def record_on_release(oracle: Oracle, release: str, cases: list[Case]) -> None:
    answered = []
    for case in cases:
        other = copy.deepcopy(case)
        try:
            record(oracle, other)
        except subprocess.CalledProcessError:
            print(f"{case.id}: its Java sources do not compile against Pig {release}")
            continue
        answered.append((case, other.answers))
    releases.save(release, answered)


def record_table_on_release(oracle: Oracle, release: str, path: Path) -> None:
    prelude, _, rows = path.read_text().partition("\n\n")
    differing = []
    for row in rows.splitlines():
        statement, expected = row.split("\t")
        case = Case(path.stem, statement, ["check-only"], inputs={SCRIPT: f"{prelude}\n{statement}\n"})
        failure = record(oracle, case)
        if not case.answers:
            sys.exit(f"{case.id}: {failure}")
        answer = releases.table_answer(case)
        if releases.RUNNING_NUMBER.sub("", answer) != releases.RUNNING_NUMBER.sub("", expected):
            differing.append(f"{statement}\t{answer}\n")
    releases.save_table(release, path.stem, prelude, differing)


def main() -> None:
    options = {word for word in sys.argv[1:] if word.startswith("--")}
    paths = [Path(word) for word in sys.argv[1:] if word not in options]
    if not paths:
        sys.exit(__doc__)
    release = next((word.partition("=")[2] for word in options if word.startswith("--pig-version=")), None)
    oracle = Oracle()
    try:
        for path in paths:
            if release and path.suffix == ".table":
                record_table_on_release(oracle, release, path)
                continue
            cases = read_cases(path)
            if release:
                record_on_release(oracle, release, cases)
                continue
            for case in cases:
                if case.answers and "--all" not in options:
                    continue
                try:
                    failure = record(oracle, case)
                except subprocess.CalledProcessError:
                    failure = "its Java sources do not compile"
                if failure and "--quiet" not in options:
                    lines = [line for line in failure.splitlines() if line.strip()]
                    verdict = "fails at run time" if case.answers.get("run") else "rejected"
                    print(f"{case.id}: {verdict}: {' '.join(lines[-2:])[-260:]}")
            write_cases(path, cases)
            print(f"{path}: {sum(bool(case.answers) for case in cases)} of {len(cases)} cases have answers")
    finally:
        oracle.close()


if __name__ == "__main__":
    main()
