"""Starts a job from the command line, with Pig's flags."""

from __future__ import annotations

import argparse
import inspect
import re
import subprocess
import sys
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from .session import prepare

_REFERENCE = re.compile(r"(?<!\\)\$(?:\{(\w+)\}|([A-Za-z_]\w*))")


def run(
    main: Callable[..., None],
    *,
    names: Mapping[str, str] | None = None,
    bound: Mapping[str, str] | None = None,
) -> None:
    """Call `main` with a Spark session and the parameters on the command line.

    The parameter `OUT_DIR` or `outDir` gives the argument `out_dir`, unless `names` has
    another for it. `bound` has the parameters whose values were fixed by the
    translation.
    """
    parser = _parser()
    flags = parser.parse_args()
    try:
        given = _parameters(flags.param_file, flags.param)
        arguments = arguments_for(main, given, names or {}, bound or {})
        _require_all(main, arguments)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        parser.error(str(error))
    spark = SparkSession.builder.appName(Path(sys.argv[0]).stem).getOrCreate()
    prepare(spark)
    main(spark, **arguments)


def backticks(command: str) -> str:
    """The output of a command, which is the value of a parameter in backticks."""
    shell = ["bash", "-c", f"exec {command}"]
    return subprocess.run(
        shell, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()


def untranslated(
    reason: str, *inputs: DataFrame, columns: str | None = None
) -> DataFrame:
    """Stands for a statement that must be translated by hand, from `inputs` to
    `columns`.
    """
    raise NotImplementedError(f"a statement is not translated yet: {reason}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument(
        "-p",
        "-param",
        "--param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a parameter",
    )
    parser.add_argument(
        "-m",
        "-param_file",
        "--param_file",
        action="append",
        default=[],
        metavar="FILE",
        help="read parameters from a file",
    )
    # Pig's properties took effect in the translation. A launcher may still pass them.
    for flags in (["-D"], ["-P", "-propertyFile", "--propertyFile"], ["--pig-version"]):
        parser.add_argument(*flags, action="append", help=argparse.SUPPRESS)
    return parser


def _parameters(files: Sequence[str], flags: Sequence[str]) -> dict[str, str]:
    """Read the definitions. As in Pig, a flag wins over a file."""
    lines = []
    for file in files:
        lines += (
            Path(file).read_text(encoding="utf-8-sig", errors="replace").splitlines()
        )
    lines = [
        line for line in lines if line.strip() and not line.lstrip().startswith("#")
    ]
    values: dict[str, str] = {}
    for line in [*lines, *flags]:
        name, equals, value = line.partition("=")
        if not equals or not value.strip():
            raise ValueError(f"a parameter has the form NAME=VALUE, but found {line!r}")
        values[name.strip()] = _value(value.lstrip(), values)
    return values


def _value(written: str, known: Mapping[str, str]) -> str:
    """Unquote a value, replace the parameters in it, and run it if it is in
    backticks.
    """
    quoted = re.match(r"""(['"`])((?:\\.|(?!\1).)*)\1""", written)
    if quoted:
        written = quoted[2]
    elif written[0].isalpha():
        written = written.split()[0]

    def replace(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if name not in known:
            raise ValueError(f"the parameter {name} has no value")
        return known[name]

    value = _REFERENCE.sub(replace, written)
    return backticks(value) if quoted and quoted[1] == "`" else value


def argument_name(parameter: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", parameter).lower()


def arguments_for(
    main: Callable[..., None],
    given: Mapping[str, str],
    names: Mapping[str, str],
    bound: Mapping[str, str],
) -> dict[str, object]:
    """Match parameters to the arguments of `main`. As in Pig, others are ignored."""
    accepted = dict(list(inspect.signature(main).parameters.items())[1:])
    types = typing.get_type_hints(main)
    arguments: dict[str, object] = {}
    for name, value in given.items():
        argument = names.get(name, argument_name(name))
        if name in bound and value != bound[name]:
            raise ValueError(
                f"this job was translated for {name}={bound[name]}; translate it again to change that parameter"
            )
        if argument in accepted and name not in bound:
            arguments[argument] = _typed(name, value, types.get(argument))
    return arguments


def _require_all(main: Callable[..., None], arguments: Mapping[str, object]) -> None:
    for argument, parameter in list(inspect.signature(main).parameters.items())[1:]:
        if parameter.default is parameter.empty and argument not in arguments:
            raise ValueError(f"the parameter {argument} has no value; pass it with -p")


def _typed(name: str, value: str, annotation: object) -> object:
    """Reject a value that would make Pig read the script in another way."""
    if "\\" in value:
        raise ValueError(
            f"the value of {name} has a backslash; translate the script again with that value"
        )
    if annotation is int:
        if not re.fullmatch(r"-?\d+", value.strip()) or abs(int(value)) >= 2**31:
            raise ValueError(f"the parameter {name} must be an int, but is {value!r}")
        return int(value)
    if annotation is float:
        if not re.fullmatch(r"-?\d*\.\d+([eE][-+]?\d+)?", value.strip()):
            raise ValueError(
                f"the parameter {name} must be a double such as 2.0, but is {value!r}"
            )
        return float(value)
    return value
