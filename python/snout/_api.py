"""Checking, describing and running scripts."""

from __future__ import annotations

import os
import warnings
from typing import Any, Mapping, Sequence, TypeVar, Union

from snout._bridge import Bridge, Event, Listener
from snout._diagnostics import Diagnostic, PigWarning, read_diagnostics
from snout._given import Given, Rows, fixture
from snout._relation import Relation, read_relation
from snout._schema import Field, read_fields

StrPath = Union[str, "os.PathLike[str]"]
Settings = Mapping[str, object]
_Self = TypeVar("_Self", bound="_Aliases")


def check(
    script: StrPath | None = None,
    *,
    text: str | None = None,
    params: Settings | None = None,
    param_files: Sequence[StrPath] = (),
    properties: Settings | None = None,
    pig_version: str | None = None,
    strict: bool = False,
    trust: bool = False,
) -> list[Diagnostic]:
    """Returns what `snout check` finds in a script, a folder or `text`. It runs none of their code without `trust`."""
    flags = _flags(param_files, properties, pig_version, strict=strict, trust=trust)
    events = _ask_once({"check": _source(script, text)}, params, flags)
    return [found for event in events if event["event"] == "diagnostics" for found in read_diagnostics(event)]


def describe(
    script: StrPath | None = None,
    *,
    text: str | None = None,
    params: Settings | None = None,
    param_files: Sequence[StrPath] = (),
    properties: Settings | None = None,
    pig_version: str | None = None,
    strict: bool = False,
    trust: bool = False,
) -> dict[str, tuple[Field, ...] | None]:
    """Returns the fields of each alias, or `None` where Pig knows no schema. Raises `PigError` for a mistake."""
    flags = _flags(param_files, properties, pig_version, strict=strict, trust=trust)
    events = _ask_once({"describe": _source(script, text)}, params, flags)
    return {event["alias"]: read_fields(event["fields"]) for event in events if event["event"] == "relation"}


def translate(
    script: StrPath | None = None,
    *,
    text: str | None = None,
    params: Settings | None = None,
    param_files: Sequence[StrPath] = (),
    properties: Settings | None = None,
    pig_version: str | None = None,
    trust: bool = False,
) -> dict[str, str]:
    """Returns the text of each file that `snout translate` would write, by its path. The job comes first.

    Issues a `PigWarning` where the job may give other rows, and raises `UnsupportedError` for what has no translation.
    """
    flags = _flags(param_files, properties, pig_version, trust=trust)
    events = _ask_once({"translate": _source(script, text)}, params, flags)
    for found in (found for event in events if event["event"] == "diagnostics" for found in read_diagnostics(event)):
        warnings.warn(PigWarning(found), stacklevel=2)
    return {event["path"]: event["text"] for event in events if event["event"] == "file"}


def run(
    script: StrPath | None = None,
    *,
    text: str | None = None,
    params: Settings | None = None,
    given: Mapping[str, Rows | Given] | None = None,
    param_files: Sequence[StrPath] = (),
    properties: Settings | None = None,
    pig_version: str | None = None,
    overwrite: bool = False,
) -> Result:
    """Runs a script or `text`, as `snout run` does. `result["alias"]` computes the rows of an alias.

    `given` replaces the rows of some aliases. With `given`, even an empty one, the script runs as it does in a test: no
    file changes, and only the aliases that you ask for are computed.
    """
    source = _source(script, text)
    task: dict[str, Any] = {"run": source}
    if given is not None:
        task = {"run_given": {"source": source, "fixture": fixture(source["path"], given)}}
    return Result(task, params, _flags(param_files, properties, pig_version, trust=True, overwrite=overwrite))


class _Answer:
    """Gathers the events of one request."""

    def __init__(self) -> None:
        self.printed: list[str] = []
        self.warnings: list[Diagnostic] = []
        self.stored: dict[str, int] = {}
        self.relations: list[Relation] = []

    def take(self, event: Event) -> None:
        if event["event"] == "printed":
            self.printed.append(event["text"])
        elif event["event"] == "diagnostics":
            self.warnings += read_diagnostics(event)
        elif event["event"] == "stored":
            self.stored[event["path"]] = event["rows"]
        elif event["event"] == "relation":
            self.relations.append(read_relation(event))


class _Aliases:
    """The aliases that a process holds. It ends with `close`, with a `with` block, or when this object is dropped."""

    def __init__(self, flags: Sequence[str]) -> None:
        self.warnings: list[Diagnostic] = []
        """The warnings so far, which have also been issued as `PigWarning`."""
        self._bridge = Bridge(flags)

    def __getitem__(self, alias: str) -> Relation:
        """Computes the alias's rows, from the files as they are now."""
        if not isinstance(alias, str):
            raise TypeError(f"an alias is a string, not {type(alias).__name__}")
        answer = _Answer()
        self._bridge.ask({"fetch": {"alias": alias}}, answer.take)
        print("".join(answer.printed), end="")
        self._warn(answer, stacklevel=3)
        return answer.relations[0]

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._bridge.close()

    def _warn(self, answer: _Answer, stacklevel: int) -> None:
        for found in answer.warnings:
            if found not in self.warnings:
                self.warnings.append(found)
                warnings.warn(PigWarning(found), stacklevel=stacklevel)


class Result(_Aliases):
    """What `run` returns."""

    def __init__(self, task: object, params: Settings | None, flags: Sequence[str]) -> None:
        super().__init__(flags)
        answer = _Answer()
        self._bridge.start(task, _texts(params), answer.take)
        self.output = "".join(answer.printed)
        """What Pig would have printed on standard output."""
        self.stored = answer.stored
        """The number of rows that each STORE wrote, by its path."""
        self._warn(answer, stacklevel=4)


class Session(_Aliases):
    """Runs statements one after another, as `snout shell` does."""

    def __init__(
        self,
        *,
        params: Settings | None = None,
        param_files: Sequence[StrPath] = (),
        properties: Settings | None = None,
        pig_version: str | None = None,
        overwrite: bool = False,
    ) -> None:
        super().__init__(_flags(param_files, properties, pig_version, trust=True, overwrite=overwrite))
        answer = _Answer()
        self._bridge.start("shell", _texts(params), answer.take)
        self._warn(answer, stacklevel=3)

    def execute(self, statements: str) -> str:
        """Runs statements, and returns what they print. A mistake raises, and leaves the earlier aliases defined."""
        answer = _Answer()
        try:
            self._enter(statements, answer.take)
        finally:
            self._warn(answer, stacklevel=3)
        return "".join(answer.printed)

    def _enter(self, statements: str, listener: Listener, table: dict[str, int] | None = None) -> None:
        self._bridge.ask({"enter": {"text": statements, "table": table}}, listener)


def _ask_once(task: object, params: Settings | None, flags: Sequence[str]) -> list[Event]:
    events: list[Event] = []
    bridge = Bridge(flags)
    bridge.start(task, _texts(params), events.append)
    bridge.close()
    return events


def _source(script: StrPath | None, text: str | None) -> dict[str, Any]:
    """With both, the text stands in for the file's contents."""
    if script is None and text is None:
        raise TypeError("pass the path of a script, or its statements as `text=`")
    if isinstance(script, str) and ("\n" in script or script.rstrip().endswith(";")):
        raise TypeError("the first argument is a path; pass statements as `text=`")
    return {"path": os.path.abspath("<text>" if script is None else script), "text": text}


def _flags(files: Sequence[StrPath], properties: Settings | None, version: str | None, **switches: bool) -> list[str]:
    if isinstance(files, str):
        raise TypeError("`param_files` is a list of paths")
    flags = [f"--param_file={os.fspath(path)}" for path in files]
    flags += [f"-D{key}={value}" for key, value in _texts(properties).items()]
    if version is not None:
        flags.append(f"--pig-version={version}")
    return flags + [f"--{name}" for name, is_on in switches.items() if is_on]


def _texts(settings: Settings | None) -> dict[str, str]:
    texts = {}
    for name, value in (settings or {}).items():
        if value is None:
            raise TypeError(f"the value of `{name}` is None")
        texts[name] = str(value).lower() if isinstance(value, bool) else str(value)
    return texts
