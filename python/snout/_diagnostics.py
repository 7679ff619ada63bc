"""Diagnostics, and the exceptions that carry them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Sequence


@dataclass(frozen=True)
class Diagnostic:
    """One finding. Lines and columns start at 1, and the end is exclusive. `str()` gives it with its source lines."""

    severity: Literal["error", "warning", "info", "hint"]
    code: str
    message: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    pig_error: int | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def concise(self) -> str:
        """One line, as in `snout check --format concise`."""
        return f"{self.path}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"


class SnoutError(Exception):
    """The base of the errors that snout reports."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through this package."""
        return str(self).split("\n")


class PigError(SnoutError):
    """The script or its given rows have a mistake, or a job failed."""


class UsageError(SnoutError):
    """An argument or `snout.toml` is invalid, or the script cannot be read."""


class UnsupportedError(SnoutError):
    """The script needs a feature that snout cannot run."""


class PigWarning(UserWarning):
    """Something that Pig would not report and that may spoil the rows, such as a value that became null."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return self.diagnostic.concise


_ERROR_OF_STATUS = {1: PigError, 2: UsageError, 3: UnsupportedError}


def read_diagnostics(event: dict[str, Any]) -> list[Diagnostic]:
    return [
        Diagnostic(
            severity=listed["severity"],
            code=listed["code"],
            message=listed["message"],
            path=listed["path"],
            line=listed["start"]["line"],
            column=listed["start"]["column"],
            end_line=listed["end"]["line"],
            end_column=listed["end"]["column"],
            pig_error=listed["pig_error"],
            text=listed["text"],
        )
        for listed in event["diagnostics"]
    ]


def read_error(done: dict[str, Any]) -> SnoutError:
    diagnostics = read_diagnostics(done)
    message = done["message"] or "\n\n".join(map(str, diagnostics))
    return _ERROR_OF_STATUS.get(done["status"], SnoutError)(message, diagnostics)
