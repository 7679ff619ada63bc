"""The part of a Python function's call that runs on a worker."""

from __future__ import annotations

import ast
import builtins
import logging
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from types import ModuleType, SimpleNamespace
from typing import Any

from pyspark.sql import types as T

from . import python2
from .python_values import Values


def _decorator(_schema: str) -> Callable[[Any], Any]:
    """The translation has read the schemas already."""
    return lambda function: function


_DECORATORS = dict.fromkeys(
    ["outputSchema", "outputSchemaFunction", "schemaFunction"], _decorator
)
_LOG_LEVELS = {
    f"set_log_level_{level}": lambda: None
    for level in ["error", "warn", "info", "debug"]
}


class Program:
    """The user's modules.

    They are kept apart from the worker's own, whose names they may share.
    """

    def __init__(self, sources: Mapping[str, str], is_python2: bool) -> None:
        self.sources, self.is_python2 = sources, is_python2
        self.modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        if name not in self.modules:
            module = self.modules[name] = ModuleType(name)
            names = {**vars(builtins), **_DECORATORS, "__import__": self._import}
            tree = ast.parse(self.sources[name], f"{name}.py")
            if self.is_python2:
                tree = python2.converted(tree)
                names.update(python2.BUILTINS)
            vars(module).update(__builtins__=names, __file__=f"{name}.py")
            code = compile(tree, f"{name}.py", "exec", dont_inherit=True)
            exec(code, vars(module))  # noqa: S102 (the user's own file)
        return self.modules[name]

    def _import(self, name: str, *more: Any) -> Any:
        if name == "pig_util":
            udf_logging = SimpleNamespace(udf_log_level=logging.INFO, **_LOG_LEVELS)
            return SimpleNamespace(udf_logging=udf_logging, **_DECORATORS)
        if name in self.sources:
            return self.module(name)
        return self.is_python2 and python2.module(name) or __import__(name, *more)


class Call:
    """Gives a function's value, or else the text of its error."""

    def __init__(
        self,
        program: Program,
        module: str,
        function: str,
        values: Values,
        arguments: T.StructType,
        spreads: Sequence[bool],
        result: T.DataType,
    ) -> None:
        self.program, self.module, self.__name__ = program, module, function
        self.values, self.arguments, self.spreads, self.result = (
            values,
            arguments,
            spreads,
            result,
        )

    def __call__(self, row: Sequence[Any]) -> tuple[Any, str | None]:
        function = getattr(self.program.module(self.module), self.__name__)
        arguments: list[Any] = []
        for cell, field, is_spread in zip(row, self.arguments, self.spreads):
            argument = self.values.argument(cell, field.dataType)
            arguments += argument if is_spread else [argument]
        if self.values.is_jython and _takes_nothing(function):
            arguments = []
        try:
            with redirect_stdout(sys.stderr):
                return self.values.result(function(*arguments), self.result), None
        except Exception:  # noqa: BLE001 (the user's function may raise anything)
            return (
                None,
                f"{self.module}.{self.__name__} failed\n{traceback.format_exc()}",
            )


def _takes_nothing(function: Any) -> bool:
    """Pig drops the arguments of a Jython function that has no parameters."""
    code = getattr(function, "__code__", None)
    has_varargs = 0x04
    return (
        code is not None and code.co_argcount == 0 and not code.co_flags & has_varargs
    )
