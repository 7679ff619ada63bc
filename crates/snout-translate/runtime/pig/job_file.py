"""Runs the `main` of a job's file, or a part of it, and reaches its variables.

A variable is named `sales`, or `sales#2` for the second assignment of that name.
"""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pyspark.sql import DataFrame, SparkSession

from .jars import register
from .job import argument_name, arguments_for
from .session import prepare

_EFFECTS = {"dump", "evaluate", "sh", "fs", "cat", "ls", "cd", "pwd", "mkdir"}
_EFFECTS |= {"rm", "rmf", "cp", "mv", "copy_from_local", "copy_to_local"}

#: The index of a statement of `main`, and a name that it assigns.
_Assignment = tuple[int, str]


@contextmanager
def without_effects(spark: SparkSession) -> Iterator[None]:
    """Turns the helpers that store, print or change files into no-ops.

    Afterwards, the session has its earlier settings again, and nothing cached.
    """
    package = sys.modules[__package__]
    earlier: dict[str, str | None] = {}
    set_option = type(spark.conf).set

    def set_for_now(conf: Any, key: str, value: str) -> None:
        earlier.setdefault(key, conf.get(key, None))
        set_option(conf, key, value)

    def register_if_there(spark: SparkSession, path: str) -> None:
        with suppress(FileNotFoundError):
            register(spark, path)

    effects = [it for it in vars(package) if it in _EFFECTS or it.startswith("store")]
    replacements: dict[str, Any] = dict.fromkeys(effects, lambda *_, **__: None)
    helpers = patch.multiple(package, register=register_if_there, **replacements)
    prepare(spark)
    try:
        with helpers, patch.object(type(spark.conf), "set", set_for_now):
            yield
    finally:
        spark.catalog.clearCache()
        for key, value in earlier.items():
            if value is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, value)


class JobFile:
    """A job with values for its parameters, by Pig's names for them."""

    def __init__(self, path: Path, parameters: Mapping[str, str]) -> None:
        self._path, self._parameters = path, parameters
        self._tree = ast.parse(path.read_bytes(), str(path))
        self._globals: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
        self._define(self._tree.body)
        functions = [it for it in self._tree.body if isinstance(it, ast.FunctionDef)]
        self._main = {function.name: function for function in functions}["main"]
        self._arguments = self._arguments_of(self._globals["main"])

    def run(
        self,
        spark: SparkSession,
        watchers: Mapping[str, Callable[[str, DataFrame], None]],
    ) -> None:
        """Runs all of `main`, and shows each watcher the DataFrame of its variable."""
        watched = {self._find(it): it for it in watchers if self._assignments(it)}
        body = []
        for index, statement in enumerate(self._main.body):
            body.append(self._without_command(statement))
            for name in _assigned(statement):
                if variable := watched.get((index, name)):
                    body += _code(f"_values[{variable!r}]({variable!r}, {name})")
        self._call(spark, body, watchers)

    def compute(
        self, spark: SparkSession, variable: str, given: Mapping[str, DataFrame]
    ) -> DataFrame:
        """Runs only the statements that a variable needs, apart from `given` ones."""
        replaced = {self._find(name): name for name in given}
        last, wanted = self._find(variable)
        needed, body = {wanted}, _code(f"return {wanted}")
        for index in range(last, -1, -1):
            statement = self._without_command(self._main.body[index])
            names = _assigned(statement)
            for name in names:
                if name in needed and (index, name) in replaced:
                    needed.remove(name)
                    body[:0] = _code(f"{name} = _values[{replaced[index, name]!r}]")
            if needed.intersection(names) or _sets_up(statement):
                # What a compound statement assigns may also keep its earlier value.
                if isinstance(statement, ast.Assign):
                    needed.difference_update(names)
                needed.update(_names(statement, ast.Load))
                body.insert(0, statement)
        frame: DataFrame = self._call(spark, body, given)
        return frame

    def _assignments(self, variable: str) -> list[_Assignment]:
        name, _, number = variable.partition("#")
        statements = enumerate(self._main.body)
        found = [(index, name) for index, it in statements if name in _assigned(it)]
        return found[int(number) - 1 : int(number)] if number else found

    def _find(self, variable: str) -> _Assignment:
        found = self._assignments(variable)
        if not found:
            raise LookupError(f"main in {self._path.name} does not assign {variable}")
        if len(found) > 1:
            raise LookupError(f"main assigns {variable} twice; write {variable}#1")
        return found[0]

    def _without_command(self, statement: ast.stmt) -> ast.stmt:
        """A parameter in backticks takes the value that is given for it."""
        if isinstance(statement, ast.Assign) and _calls(statement.value, "backticks"):
            for parameter, value in self._parameters.items():
                for name in _assigned(statement):
                    if name.rstrip("_") == argument_name(parameter).rstrip("_"):
                        return _code(f"{name} = {value!r}")[0]
        return statement

    def _arguments_of(self, main: Callable[..., None]) -> dict[str, object]:
        """A parameter with no value keeps its placeholder, as few tests need a path."""
        options: dict[str | None, Any] = {"names": {}, "bound": {}}
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Call) and _calls(node, "run"):
                options.update(
                    {it.arg: ast.literal_eval(it.value) for it in node.keywords}
                )
        arguments = arguments_for(
            main, self._parameters, options["names"], options["bound"]
        )
        for name, parameter in list(inspect.signature(main).parameters.items())[1:]:
            if parameter.default is parameter.empty:
                arguments.setdefault(name, f"${{{name}}}")
        return arguments

    def _call(self, spark: SparkSession, body: list[ast.stmt], values: object) -> Any:
        """Calls `main` with another body, in which `_values` is defined."""
        self._globals["_values"] = values
        self._define([ast.FunctionDef(**{**vars(self._main), "body": body})])
        return self._globals["main"](spark, **self._arguments)

    def _define(self, statements: list[ast.stmt]) -> None:
        module = compile(ast.Module(statements, []), str(self._path), "exec")
        exec(module, self._globals)  # noqa: S102


def _code(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def _names(statement: ast.stmt, role: type[ast.expr_context]) -> list[str]:
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, role)]


def _assigned(statement: ast.stmt) -> list[str]:
    return _names(statement, ast.Store)


def _calls(value: ast.expr, helper: str) -> bool:
    return isinstance(value, ast.Call) and ast.unparse(value.func) == f"pig.{helper}"


def _sets_up(statement: ast.stmt) -> bool:
    """Whether a statement only prepares the session."""
    if not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Call):
        return False
    return ast.unparse(statement.value.func) in ("spark.conf.set", "pig.register")
