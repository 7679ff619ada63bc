"""The answers in which another release of Pig differs from the cases' own. See tests/conformance/README.md."""

from __future__ import annotations

import re
from pathlib import Path

from casefile import Case, read_cases, write_cases

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "conformance" / "releases"
RUNNING_NUMBER = re.compile(r"(?<=[a-z])_\d+\b|\b\d+-\d+(?=:)")
LAST_DIGITS = re.compile(r"(?<=\.\d{8})\d+")


def comparable(case: Case, header: str, text: str) -> list[str]:
    """An answer without what Pig leaves undefined: running numbers, the last digits of sums, and most orders."""
    if header in ("check", "run"):
        return [text.strip()]
    lines = []
    for line in LAST_DIGITS.sub("", text).splitlines():
        if ": " in line:
            lines.append(RUNNING_NUMBER.sub("", line))
        elif "[" in line or ("{" in line and "ordered-bags" not in case.flags):
            lines.append(" ".join(sorted(re.split(r"[][{},]", line))))
        else:
            lines.append(line)
    return lines if "ordered" in case.flags else sorted(lines)


def differences(case: Case, answers: dict[str, str]) -> dict[str, str]:
    differing = {}
    for header, text in answers.items():
        own = case.answers.get(header)
        if own is None or comparable(case, header, own) != comparable(case, header, text):
            differing[header] = text
    return differing


def save(release: str, answered: list[tuple[Case, dict[str, str]]]) -> None:
    """Replace what the release's file says about these cases, each of which comes with the release's answers."""
    path = FOLDER / f"{release}.cases"
    stored = {case.name: case for case in read_cases(path)} if path.exists() else {}
    for case, answers in answered:
        stored.pop(case.id, None)
        if differing := differences(case, answers):
            stored[case.id] = Case(release, case.id, [], answers=differing)
    write_cases(path, [stored[name] for name in sorted(stored)])


def table_answer(case: Case) -> str:
    """A case's answer as a table has it: the schema of `r`, or "rejected"."""
    for line in case.answers.get("schemas", "").splitlines():
        if line.startswith(("r: ", "Schema for r ")):
            return line
    return "rejected"


def save_table(release: str, topic: str, prelude: str, rows: list[str]) -> None:
    path = FOLDER / f"{release}.{topic}.table"
    if rows:
        path.write_text(f"{prelude}\n\n{''.join(rows)}")
    else:
        path.unlink(missing_ok=True)
