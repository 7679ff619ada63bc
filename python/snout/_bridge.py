"""One `snout bridge` process. crates/snout/src/commands/bridge has the other end."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Callable, Dict, Sequence, cast

from snout._diagnostics import SnoutError, UsageError, read_error
from snout._program import find_snout_bin

Event = Dict[str, Any]
Listener = Callable[[Event], None]

_USAGE_STATUS = 2
_POLL_SECONDS = 0.1


class Bridge:
    def __init__(self, flags: Sequence[str]) -> None:
        # No row or function can print this by accident.
        self._mark = secrets.token_hex(16)
        self._lock = threading.RLock()
        resources = ExitStack()
        self.close = weakref.finalize(self, _release, resources, os.getpid())
        # A file is complete by the time that an answer ends, which a second pipe would not be.
        errors = Path(tempfile.mkdtemp(prefix="snout-")) / "stderr"
        resources.callback(shutil.rmtree, errors.parent, ignore_errors=True)
        with errors.open("ab") as written:
            command = [find_snout_bin(), "bridge", self._mark, *flags]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=written)
        self._errors = resources.enter_context(errors.open("rb"))
        self._input = cast("IO[bytes]", self._process.stdin)
        resources.callback(_end, self._process, self._input)
        # Except on Windows, the open file outlasts its name, so a Python that is killed leaves nothing behind.
        shutil.rmtree(errors.parent, ignore_errors=True)
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_queue_lines, args=(self._process.stdout, self._lines), daemon=True).start()

    def start(self, task: object, params: dict[str, str], listener: Listener) -> None:
        try:
            self.ask({"start": {"task": task, "params": params}}, listener)
        except BaseException:
            self.close()
            raise

    def ask(self, request: object, listener: Listener) -> None:
        """Gives the listener each event of the answer. What the script prints is the event `printed`."""
        with self._lock:
            if not self.close.alive:
                raise UsageError("this session or result is closed")
            try:
                self._send(request)
                while (event := self._next_event(listener))["event"] != "done":
                    listener(event)
            except BaseException:
                self._cancel()
                raise
            self._relay_errors()
        if event["status"] != 0:
            raise read_error(event)

    def _send(self, request: object) -> None:
        line = json.dumps(request, ensure_ascii=False).encode() + b"\n"
        # If the process has ended, reading its answer tells why.
        with suppress(OSError):
            self._input.write(line)
            self._input.flush()

    def _next_event(self, listener: Listener) -> Event:
        mark = self._mark.encode()
        while line := self._next_line():
            printed, found, encoded = line.partition(mark)
            if printed:
                listener({"event": "printed", "text": printed.decode(errors="replace")})
            if found:
                self._relay_errors()
                event: Event = json.loads(encoded)
                return event
        status, said = self._process.wait(), self._errors.read().decode(errors="replace").strip()
        self.close()
        if status == _USAGE_STATUS:
            raise UsageError(said.split("\n")[0])
        raise SnoutError(f"snout ended with status {status}. {said}".strip())

    def _next_line(self) -> bytes:
        """Ctrl-C does not interrupt a blocked read on Windows, or once Polars has set its signal handler."""
        while True:
            with suppress(Empty):
                return self._lines.get(timeout=_POLL_SECONDS)

    def _relay_errors(self) -> None:
        if said := self._errors.read():
            sys.stderr.write(said.decode(errors="replace"))

    def _cancel(self) -> None:
        """Stops the request and skips the rest of its answer, so that the next request gets its own."""
        if not self.close.alive:
            return
        try:
            self._send("cancel")
            while self._next_event(lambda _: None)["event"] != "cancelled":
                pass
        except SnoutError:
            # The process has ended, as it does when its first request is stopped.
            pass
        except BaseException:
            # This is a second Ctrl-C, which does not wait.
            self._process.kill()
            self.close()
            raise


def _queue_lines(output: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with output:
        for line in output:
            lines.put(line)
    lines.put(b"")


def _release(resources: ExitStack, owner: int) -> None:
    """A forked child inherits the bridge, but must leave it running for its parent."""
    if os.getpid() == owner:
        resources.close()


def _end(process: subprocess.Popen[bytes], requests: IO[bytes]) -> None:
    # A forked child of Python may hold the pipe open, so closing it is not enough.
    with suppress(OSError), requests:
        requests.write(b'"quit"\n')
    process.wait()
