"""Calls one streaming_python function for snout. It runs on Python 2.7 and 3; `wire/mod.rs` describes the format."""

import json
import os
import struct
import sys
import traceback
from datetime import datetime, timedelta

MYPY = False
if MYPY:
    from typing import Any, BinaryIO, Callable, Iterator, List, Optional, Tuple

Text = type(b"".decode("ascii"))
COUNT = struct.Struct(">I")
NUL = b"\0".decode("ascii")
EPOCH = datetime(1970, 1, 1)
FIXED = {ord(tag): struct.Struct(">" + code) for tag, code in {"Z": "?", "I": "i", "L": "q", "D": "d"}.items()}
FLOAT = struct.Struct(">f")
INSTANT = struct.Struct(">qi")
NULL, CHARARRAY, BYTEARRAY, TUPLE, BAG, MAP, SINGLE, DATETIME, BIG_INTEGER = bytearray(b"NCA({[FTG")


def read_cells(data, at):
    # type: (bytearray, int) -> Tuple[List[Any], int]
    (count,) = COUNT.unpack_from(data, at)
    at += 4
    cells = []
    for _ in range(count):
        cell, at = read_value(data, at)
        cells.append(cell)
    return cells, at


def read_rows(data, at):
    # type: (bytearray, int) -> Iterator[List[Any]]
    while at < len(data):
        cells, at = read_cells(data, at + 1)
        yield cells


def read_bytes(data, at):
    # type: (bytearray, int) -> Tuple[bytearray, int]
    end = at + 4 + COUNT.unpack_from(data, at)[0]
    return data[at + 4 : end], end


def read_value(data, at):
    # type: (bytearray, int) -> Tuple[Any, int]
    """The value that starts at an offset, and the offset after it."""
    tag = data[at]
    at += 1
    if tag == CHARARRAY:
        text, at = read_bytes(data, at)
        return text.decode("utf-8"), at
    if tag in FIXED:
        form = FIXED[tag]
        return form.unpack_from(data, at)[0], at + form.size
    if tag == NULL:
        return None, at
    if tag == BYTEARRAY:
        return read_bytes(data, at)
    if tag == TUPLE:
        cells, at = read_cells(data, at)
        return tuple(cells), at
    if tag in (BAG, MAP):
        return read_collection(data, at, tag)
    if tag == SINGLE:
        return shortest(bytes(data[at : at + 4])), at + 4
    if tag == DATETIME:
        return local_time(*INSTANT.unpack_from(data, at)), read_bytes(data, at + INSTANT.size)[1]
    digits, at = read_bytes(data, at)
    return (int if tag == BIG_INTEGER else float)(digits.decode("ascii")), at


def read_collection(data, at, tag):
    # type: (bytearray, int, int) -> Tuple[Any, int]
    (count,) = COUNT.unpack_from(data, at)
    at += 4
    items = []  # type: List[Any]
    for _ in range(count):
        if tag == BAG:
            cells, at = read_cells(data, at)
            items.append(tuple(cells))
        else:
            key, at = read_bytes(data, at)
            value, at = read_value(data, at)
            items.append((key.decode("utf-8"), value))
    return (items if tag == BAG else dict(items)), at


def shortest(packed):
    # type: (bytes) -> float
    """Pig sends a float as text, so 0.1f arrives as 0.1."""
    exact = FLOAT.unpack(packed)[0]  # type: float
    rounded = (float("%.*g" % (digits, exact)) for digits in range(6, 10))
    return next((near for near in rounded if abs(near) < 3.4e38 and FLOAT.pack(near) == packed), exact)


def find_zones():
    # type: () -> Optional[Callable[..., Any]]
    try:
        return __import__("dateutil.tz").tz.tzoffset  # type: ignore[no-any-return]
    except ImportError:
        return None


ZONES = []  # type: List[Optional[Callable[..., Any]]]


def local_time(millis, offset_seconds):
    # type: (int, int) -> datetime
    """As under Pig, a datetime keeps its offset only where dateutil is installed."""
    if not ZONES:
        ZONES.append(find_zones())
    local = EPOCH + timedelta(seconds=offset_seconds, milliseconds=millis)
    return local.replace(tzinfo=ZONES[0](None, offset_seconds)) if ZONES[0] else local


def text_of(value):
    # type: (Any) -> bytes
    kind = type(value)
    if kind is Text:
        return value.encode("utf-8", "replace")  # type: ignore[no-any-return]
    if kind is bytes or kind is bytearray:
        return bytes(value)
    if kind is bool:
        return b"true" if value else b"false"
    if kind is float:
        # Pig gets its results from Python 2, whose `str` keeps twelve digits.
        text = "%.12g" % value
        return (text + ".0" if text.lstrip("-").isdigit() else text).encode("ascii")
    return text_of(value.isoformat() if kind is datetime else str(value))


def write_result(value, out):
    # type: (Any, List[bytes]) -> None
    """Scalars go as text, which snout reads as the declared type."""
    if value is None:
        out.append(b"N")
    elif not isinstance(value, (tuple, list, dict)):
        text = text_of(value)
        out.append(b"A" + COUNT.pack(len(text)) + text)
    elif isinstance(value, tuple):
        out.append(b"(")
        write_cells(value, out)
    elif isinstance(value, list):
        out.append(b"{" + COUNT.pack(len(value)))
        for item in value:
            write_cells(item if isinstance(item, tuple) else (item,), out)
    else:
        out.append(b"[" + COUNT.pack(len(value)))
        for key, item in value.items():
            name = text_of(key).decode("utf-8", "replace").encode("utf-8")
            out.append(COUNT.pack(len(name)) + name)
            write_result(item, out)


def write_run(run, out):
    # type: (List[Any], List[bytes]) -> None
    """Empties a list of texts and ints. They go as `true` and one text with NULs between them, if none has a NUL.

    Encoding each by itself would take as long as a simple function does.
    """
    if not run:
        return
    joined = NUL.join(map(Text, run))
    if joined.count(NUL) == len(run) - 1:
        out.append(b"Z\1")
        write_result(joined, out)
    else:
        for result in run:
            write_result(result, out)
    del run[:]


def write_cells(cells, out):
    # type: (Tuple[Any, ...], List[bytes]) -> None
    out.append(COUNT.pack(len(cells)))
    for cell in cells:
        write_result(cell, out)


def failure(row):
    # type: (Optional[int]) -> List[bytes]
    """The reply for the exception that is being handled, with the innermost frame first."""
    kind, error, trace = sys.exc_info()
    lines = ["".join(traceback.format_exception_only(kind, error)).strip()]
    here = os.path.dirname(os.path.abspath(__file__))
    frames = [frame for frame in traceback.extract_tb(trace) if not frame[0].startswith((here, "<frozen"))]
    for path, line, function, _ in reversed(frames[-8:]):
        shown = path[len(os.getcwd()) + 1 :] if path.startswith(os.getcwd() + os.sep) else path
        lines.append("  at %s (%s:%s)" % (function, shown, line))
    if isinstance(error, SyntaxError) and sys.version_info[0] > 2:
        lines.append("if this file is Python 2, SET pig.streaming.udf.python.command to a Python 2")
    message = text_of("\n".join(lines)).decode("utf-8", "replace").encode("utf-8")
    place = b"N" if row is None else b"I" + COUNT.pack(row)
    return [b"Z\0C", COUNT.pack(len(message)), message, b"N", place, b"Z\0"]


class Host(object):
    def __init__(self):
        # type: () -> None
        self.function = lambda *_: None  # type: Callable[..., Any]

    def load(self, path, name):
        # type: (str, str) -> None
        folder, file = os.path.split(path)
        sys.path[1:1] = [folder, os.getcwd()]
        module = type(sys)(str(os.path.splitext(file)[0]))
        module.__file__ = path
        sys.modules.setdefault(module.__name__, module)
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec"), module.__dict__)
        self.function = getattr(module, name)

    def answer(self, data):
        # type: (bytearray) -> List[bytes]
        out = [b"Z\1"]
        row = None
        try:
            verb, at = read_value(data, 0)
            if verb == "load":
                self.load(*read_value(data, at)[0])
                return out
            rows = json.loads(read_value(data, at)[0]) if verb == "json" else read_rows(data, at)
            row, function = 0, self.function
            run = []  # type: List[Any]
            for arguments in rows:
                result = function(*arguments)
                if type(result) is Text or type(result) is int:
                    run.append(result)
                else:
                    write_run(run, out)
                    write_result(result, out)
                row += 1
            write_run(run, out)
            return out
        except BaseException:
            return failure(row)


def take_over(descriptor, mode):
    # type: (int, str) -> BinaryIO
    """Keeps a standard stream for the host, and leaves the user's code one that leads nowhere."""
    own = os.dup(descriptor)
    if sys.platform == "win32":
        __import__("msvcrt").setmode(own, os.O_BINARY)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return os.fdopen(own, mode)  # type: ignore[return-value]


def main():
    # type: () -> None
    marker = sys.argv[1].encode("ascii")
    requests, replies, host = take_over(0, "rb"), take_over(1, "wb"), Host()
    # Pig keeps what the code prints out of standard output, so it joins standard error.
    os.dup2(2, 1)
    for header in iter(lambda: requests.read(4), b""):
        reply = b"".join(host.answer(bytearray(requests.read(COUNT.unpack(header)[0]))))
        replies.write(marker + COUNT.pack(len(reply)) + reply + marker)
        replies.flush()


if __name__ == "__main__":
    main()
