"""Writes a fuzz target's first inputs, and a dictionary of their words, from the project's cases and examples."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEXT_FILE = "\n---\n"
STRING = r"'((?:[^'\\\n]|\\.)*)'"


def read(pattern: str) -> list[str]:
    return [path.read_text(encoding="utf-8", errors="replace") for path in sorted(ROOT.glob(pattern))]


def cases() -> Iterator[dict[str, str]]:
    """The files of each conformance case, by their names."""
    for text in read("tests/conformance/cases/*.cases"):
        for case in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]:
            parts = re.split(r"^--- (\S+).*\n", case.split("\n>>> ")[0] + "\n", flags=re.MULTILINE)
            yield dict(zip(parts[1::2], parts[2::2], strict=True))


def scripts() -> Iterator[str]:
    """Each script, with the first file beside it."""
    for files in cases():
        script = files.pop("script.pig", "")
        others = [text.replace("-p ", "\n") if name == "args" else text for name, text in files.items()]
        yield NEXT_FILE.join([script, *others[:1]])
    yield from read("examples/**/*.pig")
    for text in read("crates/snout-syntax/tests/it/fixtures/*.txt"):
        yield from re.findall(r"^=== .*?\n(.*?)\n---$", text, flags=re.MULTILINE | re.DOTALL)


def found(pattern: str) -> list[str]:
    """What the pattern's group matches in the scripts, without one level of backslashes."""
    return [match.replace("\\\\", "\\") for script in scripts() for match in re.findall(pattern, script)]


def values() -> Iterator[str]:
    tables = [text for files in cases() for name, text in files.items() if name.endswith((".tsv", ".txt"))]
    for table in tables + read("tests/conformance/data/*.tsv"):
        yield from re.split(r"[\t\n]|\\t", table)[:200]


def date_patterns() -> Iterator[str]:
    dates = [value for value in [*values(), *found(STRING)] if re.search(r"\d\d[-/:]\w\w", value)]
    for index, pattern in enumerate(found(rf"(?:ToDate|ToString|Duration|ToISO)\(.*?, *{STRING}")):
        for date in ["2021-03-14T01:59:26.535", *dates[index % 40 :: 40]]:
            yield "\n".join([pattern.replace("\\'", "'"), date, "America/New_York"])


def regexes() -> Iterator[str]:
    for pattern in found(rf"(?i)(?:MATCHES +|(?:REGEX_\w+|REPLACE|STRSPLIT\w*)\(.*?, *){STRING}"):
        yield f"{pattern}\n$1\nab 12\nc"


def fixtures() -> Iterator[str]:
    """Each test of the examples and of the manual, below the keys that its file shares."""
    blocks = [block for page in read("docs/*.md") for block in re.findall(r"(?s)```toml\n(.*?)```", page)]
    for text in read("examples/**/*.pigtest.toml") + blocks:
        shared, *tests = text.split("[[test]]")
        yield from [f"{shared}[[test]]{test}" for test in tests] or [f"[[test]]\n{shared}"]


TARGETS = {
    "date_patterns": date_patterns,
    "fixtures": fixtures,
    "parameters": lambda: (script for script in scripts() if re.search(r"\$[A-Za-z{]|%d|\\u|{[{%]|[^\0-~]", script)),
    "regexes": regexes,
    "schemas": lambda: found(r"(?im)\bAS \((.*)\);$"),
    "scripts": scripts,
    "values": values,
}


def main(target: str, folder: Path) -> None:
    seeds = {seed.encode() for seed in TARGETS[target]()}
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    counts = Counter(word for seed in seeds for word in set(re.findall(rb"\w{2,20}|[^\w\s]{1,4}", seed)))
    words = ("".join(f"\\x{byte:02x}" for byte in word) for word, _ in counts.most_common(600))
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in words))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
