"""Tools for building column expressions, which the other modules share."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pyspark.errors import AnalysisException
from pyspark.sql import Column
from pyspark.sql import functions as F

if TYPE_CHECKING:
    from typing import TypeAlias

# In every helper, a Python string or number is a constant, never the name of a column.
Text: TypeAlias = "Column | str"
Number: TypeAlias = "Column | int | float"

Helper = TypeVar("Helper", bound=Callable[..., Column])

# The length of SQL up to which repeating an expression is cheaper than naming it.
_SHORT = 160
_UNREPEATABLE = ("rand(", "monotonically_increasing_id(", "reflect(")


def _sql(column: Column) -> str:
    try:
        return str(column)
    except AnalysisException:
        # Spark 3.5 cannot print `get`, `left` and their like until it knows their
        # types.
        return str(cast(Any, column)._jc.expr().toString())


def _may_repeat(column: Column) -> bool:
    sql = _sql(column)
    return len(sql) <= _SHORT and not any(call in sql for call in _UNREPEATABLE)


def bind(column: Column, body: Callable[[Column], Column]) -> Column:
    """Compute `column` once and pass it to `body`.

    Spark has no variables but those of lambdas.
    """
    return F.transform(F.array(column), lambda value: body(value))[0]


def let(column: Column, body: Callable[[Column], Column]) -> Column:
    """Like `bind`, but repeat a short expression, which lets Spark generate code for
    it.
    """
    return body(column) if _may_repeat(column) else bind(column, body)


def once(helper: Helper) -> Helper:
    """Apply `let` to a helper's arguments, so that nested calls do not multiply in
    size.
    """

    @functools.wraps(helper)
    def call(*arguments: Any, **options: Any) -> Column:
        columns = {
            f"_{index}": value
            for index, value in enumerate(arguments)
            if isinstance(value, Column)
        }
        if all(_may_repeat(column) for column in columns.values()):
            return helper(*arguments, **options)

        def body(row: Column) -> Column:
            bound = [
                row[f"_{index}"] if f"_{index}" in columns else value
                for index, value in enumerate(arguments)
            ]
            return helper(*bound, **options)

        return bind(
            F.struct(*(column.alias(name) for name, column in columns.items())), body
        )

    return cast(Helper, call)


def unless_null(result: Column, *inputs: Text | Number) -> Column:
    """`result`, or null if any of the inputs is null."""
    tests = [value.isNotNull() for value in inputs if isinstance(value, Column)]
    return F.when(functools.reduce(operator.and_, tests), result) if tests else result


def if_else(
    condition: Column, if_true: Text | Number, if_false: Text | Number
) -> Column:
    """Pig's `?:`, which is null if the condition is.

    Spark's `otherwise` would take that for false.
    """
    return F.when(condition, if_true).when(condition.isNotNull(), if_false)


def fail(*message: Text) -> Column:
    """Fail the job, as Pig does, with a message made of constants and columns."""
    return F.raise_error(F.concat_ws("", *(F.lit(part) for part in message)))


def null_on_error(text: Column) -> Column:
    """The text, or null if computing it raises.

    try_to_binary also catches the errors of its argument.
    """
    return F.try_to_binary(text, F.lit("utf-8")).cast("string")


def java_method(name: str, *arguments: Text | Number) -> Column:
    """Call a static Java method, such as `java.lang.Integer.toHexString`.

    The result is text, or null for a null.
    """
    java_class, method = name.rsplit(".", 1)
    return unless_null(
        F.reflect(F.lit(java_class), F.lit(method), *map(F.lit, arguments)), *arguments
    )
