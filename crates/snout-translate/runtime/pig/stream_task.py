"""The part of STREAM that runs on a worker. It uses only the standard library."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class Command:
    line: str
    input_file: str | None
    output_file: str | None
    environment: Mapping[str, str]
    #: The driver's working folder. The command sees its files where the worker does.
    home: str

    def run(
        self, lines: Iterator[bytes], files: Mapping[str, bytes]
    ) -> Iterator[bytes]:
        """The command's lines. As in Pig, it is not started if there are no rows."""
        first = next(lines, None)
        if first is None:
            return
        lines = chain([first], lines)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self._lay_out(folder, files)
            if self.input_file is not None:
                _write(lines, (folder / self.input_file).open("wb"))
            yield from self._communicate(folder, lines)
            if self.output_file is not None:
                with (folder / self.output_file).open("rb") as output:
                    yield from _read(output)

    def _lay_out(self, folder: Path, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o755)
        own = [folder / name for name in (self.input_file, self.output_file) if name]
        for file in own:
            file.parent.mkdir(parents=True, exist_ok=True)
        _link_missing(Path(self.home), folder, own)

    def _communicate(self, folder: Path, lines: Iterator[bytes]) -> Iterator[bytes]:
        search = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{folder}"
        process = subprocess.Popen(
            ["bash", "-c", f"exec {self.line}"],
            cwd=folder,
            env={**os.environ, "PATH": search, **self.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert process.stdin is not None and process.stdout is not None
        with ThreadPoolExecutor(1) as writer, process.stdout:
            written = writer.submit(_write, lines, process.stdin)
            for line in _read(process.stdout):
                if self.output_file is None:
                    yield line
            written.result()
        if process.wait() != 0:
            raise subprocess.CalledProcessError(process.returncode, self.line)


def _link_missing(source: Path, target: Path, left_out: list[Path]) -> None:
    for entry in source.iterdir() if source.is_dir() else []:
        link = target / entry.name
        if link.is_dir():
            _link_missing(entry, link, left_out)
        elif not link.exists() and link not in left_out:
            link.symlink_to(entry)


def _write(lines: Iterable[bytes], target: IO[bytes]) -> None:
    # A command such as `head` may stop reading. Its status says whether it failed.
    with suppress(BrokenPipeError), target:
        target.writelines(lines)


def _read(source: IO[bytes]) -> Iterator[bytes]:
    """Lines that end with LF, CR or both."""
    for text in source:
        yield from text.splitlines()
