#!/usr/bin/env python3
"""Installs each package in a temporary folder and uses it there, as a user would."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from typing import Union

PROGRAM = "snout.exe" if sys.platform == "win32" else "snout"
NOTICES = "THIRD-PARTY-NOTICES.txt"
# For each example, its script and something that its run prints.
EXAMPLES = {
    "shop": ("report.pig", "(Porto,2,161.0)"),
    "javascript": ("subjects.pig", "Stored 2 rows"),
}
HOSTED_EXAMPLES = {
    "streaming": ("balances.pig", "(ada,2024-03-05,50)"),
    "python": ("latest.pig", "(harbour,15,15.0)"),
    "ruby": ("slugs.pig", "(1,hello-world)"),
    "java": ("sections.pig", "(docs,2)"),
}
PARSE_IN_NODE = """
import Parser from 'tree-sitter';
import Pig from 'tree-sitter-pig';
const parser = new Parser();
parser.setLanguage(Pig);
const { rootNode } = parser.parse("rows = LOAD 'in' AS (n:int); DUMP rows;");
const captures = new Parser.Query(Pig, Pig.HIGHLIGHTS_QUERY).captures(rootNode);
console.log(rootNode.hasError, captures.filter(({ name }) => name === 'type.builtin').map(({ node }) => node.text));
"""


class Failure(Exception):
    pass


def run(folder: Path, program: Union[str, Path], *arguments: Union[str, Path], says: str = "", given: str = "") -> None:
    # On Windows `npm` and `mvn` are batch files, which only a search finds.
    command = [shutil.which(str(program)) or str(program), *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=given.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode(errors="replace")
    if done.returncode != 0 or says not in said:
        fault = f"exited with {done.returncode}" if done.returncode else f"did not say {says!r}"
        raise Failure(f"`{' '.join(command)}` in {folder.name} {fault}:\n{said}")


def try_server(program: Path, folder: Path) -> None:
    requests: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **request}) for request in requests]
    given = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    run(folder, program, "lsp", given=given, says="hoverProvider")


def try_program(program: Path, examples: Path, scratch: Path, with_hosts: bool) -> None:
    try_server(program, scratch)
    if with_hosts:
        run(scratch, program, "setup", "java")
    for name, (script, printed) in (EXAMPLES | HOSTED_EXAMPLES if with_hosts else EXAMPLES).items():
        folder = scratch / name
        shutil.copytree(examples / name, folder, ignore=shutil.ignore_patterns("out", "target"))
        if (folder / "pom.xml").exists():
            run(folder, "mvn", "--batch-mode", "--quiet", "package")
        run(folder, program, "check", "--strict", says="Found no mistakes")
        run(folder, program, "run", script, says=printed)
        if any(folder.rglob("*.pigtest.toml")):
            run(folder, program, "test")


def unpacked(package: Path, scratch: Path) -> Path:
    """The one folder in an archive."""
    if package.suffix == ".zip":
        shutil.unpack_archive(package, scratch / "unpacked")
    else:
        shutil.unpack_archive(package, scratch / "unpacked", "gztar", filter="data")
    (folder,) = (scratch / "unpacked").iterdir()
    return folder


def install_wheel(wheel: Path, scratch: Path) -> Path:
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(scratch, programs / "python", "-m", "pip", "install", "--no-index", wheel)
    run(scratch, programs / "python", "-m", "snout", "explain", "1025", says="ERROR 1025")
    return programs / PROGRAM


def extract_server(vsix: Path, scratch: Path) -> Path:
    with zipfile.ZipFile(vsix) as extension:
        entry = extension.getinfo(f"extension/server/{PROGRAM}")
        program = Path(extension.extract(entry, scratch))
    # VS Code gives a file the mode that the package records.
    program.chmod(entry.external_attr >> 16)
    return program


def try_npm_package(package: Path, scratch: Path) -> None:
    (scratch / "package.json").write_text("{}")
    run(scratch, "npm", "install", "--no-audit", "--no-fund", package, "tree-sitter@0.25")
    run(scratch, "node", "--input-type=module", "--eval", PARSE_IN_NODE, says="false [ 'int' ]")


def require_notices(folder: Path) -> None:
    if not any(path.name == NOTICES for path in folder.rglob("*.txt")):
        raise Failure(f"it has no {NOTICES}")


def try_package(package: Path, examples: Path, scratch: Path, with_hosts: bool) -> None:
    if package.suffix in (".whl", ".vsix"):
        shutil.unpack_archive(package, scratch / "contents", "zip")
        require_notices(scratch / "contents")
    if package.suffix == ".crate":
        run(unpacked(package, scratch), "cargo", "test", says="corpus_parses_as_recorded ... ok")
    elif package.suffix == ".tgz":
        try_npm_package(package, scratch)
    elif package.suffix == ".whl":
        try_program(install_wheel(package, scratch), examples, scratch, with_hosts)
    elif package.suffix == ".vsix":
        try_program(extract_server(package, scratch), examples, scratch, with_hosts)
    elif package.suffix in (".gz", ".zip"):
        folder = unpacked(package, scratch)
        require_notices(folder)
        try_program(folder / PROGRAM, folder / "examples", scratch, with_hosts)
    else:
        try_program(package, examples, scratch, with_hosts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "packages",
        nargs="+",
        type=Path,
        help="release archives, wheels, .vsix files, snout programs, and the grammar's .crate and .tgz",
    )
    parser.add_argument("--hosts", action="store_true", help="also run the examples that need Java, Maven and Python")
    arguments = parser.parse_args()
    examples = Path(__file__).resolve().parent.parent / "examples"

    failed = False
    for package in arguments.packages:
        # The blank shows that a path need not be a single word.
        with tempfile.TemporaryDirectory(prefix="snout trial ") as scratch:
            try:
                try_package(package.absolute(), examples, Path(scratch), arguments.hosts)
                print(f"ok      {package.name}", flush=True)
            except (Failure, OSError) as failure:
                print(f"FAILED  {package.name}: {failure}", flush=True)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
