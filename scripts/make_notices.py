#!/usr/bin/env python3
"""Writes THIRD-PARTY-NOTICES.txt, which holds the licences of the crates that are linked into snout."""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
NOTICES = REPOSITORY / "THIRD-PARTY-NOTICES.txt"
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)([-_.].*)?", re.IGNORECASE)
# A crate that wraps a C library keeps that library's licence a few folders down.
DEEPEST_LICENCE = 4
RULE = "=" * 79

Package = dict[str, Any]


def linked_packages() -> list[Package]:
    """The crates from outside this repository that the program needs when it runs, on any platform."""
    command = ["cargo", "metadata", "--format-version", "1", "--locked"]
    metadata = json.loads(subprocess.check_output(command, cwd=REPOSITORY))
    packages = {package["id"]: package for package in metadata["packages"]}
    dependencies = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}

    pending = [identifier for identifier, package in packages.items() if package["name"] == "snout"]
    reached = set()
    while pending:
        for dependency in dependencies[pending.pop()]:
            is_linked = any(use["kind"] is None for use in dependency["dep_kinds"])
            is_macro = any("proc-macro" in target["kind"] for target in packages[dependency["pkg"]]["targets"])
            if is_linked and not is_macro and dependency["pkg"] not in reached:
                reached.add(dependency["pkg"])
                pending.append(dependency["pkg"])
    return [packages[identifier] for identifier in reached if packages[identifier]["source"]]


def licence_texts(package: Package) -> list[str]:
    folder = Path(package["manifest_path"]).parent
    texts = []
    for depth in range(DEEPEST_LICENCE):
        for path in sorted(folder.glob("*/" * depth + "*")):
            if LICENCE_FILE.fullmatch(path.name) and path.suffix != ".rs" and path.is_file():
                lines = path.read_text(encoding="utf-8", errors="replace").strip().splitlines()
                texts.append("\n".join(line.rstrip() for line in lines))
    # zstd offers the GPL beside the BSD licence, under which snout takes it.
    return [shortened(text) for text in texts if not text.startswith("GNU GENERAL PUBLIC LICENSE")]


def shortened(text: str) -> str:
    """Every package has the Apache licence in its own LICENSE file, so the many copies of it are left out."""
    if text.split()[:4] == ["Apache", "License", "Version", "2.0,"] and "LLVM Exceptions" not in text:
        return "The Apache License 2.0, whose text is in the file LICENSE."
    return text


def notices() -> str:
    packages = sorted(linked_packages(), key=lambda package: (package["name"], package["version"]))
    listed = {}
    users_by_words: dict[str, set[str]] = defaultdict(set)
    text_by_words: dict[str, str] = {}
    for package in packages:
        texts = licence_texts(package)
        line = f"{package['name']}: {package['license']}, {package['repository'] or 'no repository given'}"
        if not texts:
            authors = [author.split(" <")[0] for author in package["authors"]] or ["its authors"]
            line += f" (copyright {', '.join(authors)}; the crate has no licence file)"
        listed[package["name"]] = line
        for text in texts:
            # Most copies of one licence differ only in their layout.
            words = " ".join(text.split())
            users_by_words[words].add(package["name"])
            text_by_words.setdefault(words, text)

    parts = ["The snout program contains the crates below. Their licences follow the list.", "\n".join(listed.values())]
    for words, text in text_by_words.items():
        parts += [f"{RULE}\nFrom {', '.join(sorted(users_by_words[words]))}\n{RULE}", text]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is out of date")
    is_check = parser.parse_args().check
    text = notices().encode()
    if not is_check:
        NOTICES.write_bytes(text)
    elif NOTICES.read_bytes() != text:
        sys.exit(f"{NOTICES.name} is out of date; run scripts/make_notices.py")


if __name__ == "__main__":
    main()
