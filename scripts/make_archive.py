#!/usr/bin/env python3
"""Packs a built snout, its completions, the docs and the examples as a release archive, and prints its path."""

import argparse
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Union

REPOSITORY = Path(__file__).resolve().parent.parent
SHIPPED = ["CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "README.md", "THIRD-PARTY-NOTICES.txt", "docs", "examples"]
# Each shell looks for a file of this name.
COMPLETIONS = {
    "bash": "snout.bash",
    "elvish": "snout.elv",
    "fish": "snout.fish",
    "powershell": "_snout.ps1",
    "zsh": "_snout",
}


def output_of(*command: Union[str, Path]) -> bytes:
    return subprocess.check_output(command, cwd=REPOSITORY)


def fill(folder: Path, program: Path) -> None:
    (folder / "completions").mkdir(parents=True)
    shutil.copy(program, folder)
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(output_of(program, "completions", shell))
    # Git's list leaves out what running the examples has made.
    for name in output_of("git", "ls-files", "-z", *SHIPPED).decode().split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Root would otherwise unpack the files as those of whoever has the builder's user number."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def pack(folder: Path, out: Path, as_zip: bool) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    if as_zip:
        return Path(shutil.make_archive(str(out / folder.name), "zip", folder.parent, folder.name))
    path = out / f"{folder.name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=without_owner)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a snout that runs on this machine")
    parser.add_argument("--target", help="the Rust target that it was built for [default: this machine's]")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="the archive's folder [default: dist]")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    if not program.is_file():
        parser.error(f"{arguments.program} is not a file; `cargo build --release` makes target/release/snout")

    version = output_of(program, "--version").decode().split()[-1]
    target = arguments.target or output_of("rustc", "--print", "host-tuple").decode().strip()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / f"snout-{version}-{target}"
        fill(folder, program)
        print(pack(folder, arguments.out, as_zip="windows" in target))


if __name__ == "__main__":
    main()
