"""Between Spark's values and those that Pig gives to a Python function and takes
from it.
"""

from __future__ import annotations

import math
import struct
from array import array
from datetime import datetime
from decimal import Decimal
from typing import Any

from pyspark.sql import types as T

from .python2 import float_text


class Values:
    """Jython hands over objects, whereas streaming_python sends every result as
    text.
    """

    def __init__(self, is_jython: bool, is_python2: bool) -> None:
        self.is_jython, self.is_python2 = is_jython, is_python2

    def argument(self, value: Any, type: T.DataType) -> Any:
        if value is None:
            return None
        if isinstance(type, T.StructType):
            return tuple(
                self.argument(cell, field.dataType)
                for cell, field in zip(value, type.fields)
            )
        if isinstance(type, T.ArrayType):
            items = [self.argument(item, type.elementType) for item in value]
            return tuple(items) if isinstance(type.elementType, T.BinaryType) else items
        if isinstance(type, T.MapType):
            return {
                key: self.argument(item, type.valueType) for key, item in value.items()
            }
        if isinstance(type, T.BinaryType):
            return array("b", bytes(value)) if self.is_jython else bytearray(value)
        if isinstance(type, T.FloatType) and not self.is_jython:
            return _shortest_float(value)
        return int(value) if isinstance(type, T.DecimalType) else value

    def result(self, value: Any, type: T.DataType) -> Any:
        if value is None:
            return None
        if isinstance(type, T.BinaryType):
            return self._text(value).encode(errors="surrogateescape")
        if isinstance(type, T.StringType):
            return (
                self._text(value)
                .encode(errors="surrogateescape")
                .decode(errors="replace")
            )
        if isinstance(type, T.MapType) and isinstance(value, dict):
            return {
                self._text(key): self.result(item, type.valueType)
                for key, item in value.items()
            }
        if isinstance(type, T.ArrayType) and isinstance(value, (list, tuple)):
            is_bag = not isinstance(type.elementType, T.BinaryType)
            return [
                self.result(_as_tuple(item) if is_bag else item, type.elementType)
                for item in value
            ]
        if isinstance(type, T.StructType) and (self.is_jython or _fits(value, type)):
            # Jython lets any width through, and the translation has warned of that.
            cells = list(value) if isinstance(value, (list, tuple)) else [value]
            cells += [None] * (len(type) - len(cells))
            return tuple(
                self.result(cell, field.dataType)
                for cell, field in zip(cells, type.fields)
            )
        if isinstance(type, T.BooleanType):
            return self._text(value).lower() == "true"
        if isinstance(type, T.NumericType):
            return self._number(value, type)
        raise TypeError(
            f"it returned {value!r} where it declares {type.simpleString()}"
        )

    def _number(self, value: Any, type: T.DataType) -> Any:
        if isinstance(type, (T.FloatType, T.DoubleType)):
            return float(value if self.is_jython else self._text(value))
        try:
            number = int(value if self.is_jython else self._text(value))
        except ValueError:
            # Jython lets any value through, and the translation has warned of that.
            if self.is_jython:
                return None
            raise
        if isinstance(type, T.DecimalType):
            return Decimal(number)
        limit = 2**31 if isinstance(type, T.IntegerType) else 2**63
        if not -limit <= number < limit:
            raise OverflowError(
                f"it returned {number} where it declares {type.simpleString()}"
            )
        return number

    def _text(self, value: Any) -> str:
        """The text that Pig prints for a value."""
        if isinstance(value, str):
            return value
        if isinstance(value, (bytes, bytearray, array)):
            return bytes(value).decode(errors="surrogateescape")
        if value is None or isinstance(value, bool):
            return {None: "", True: "true", False: "false"}[value]
        if isinstance(value, float):
            return (
                _java_text(value)
                if self.is_jython
                else float_text(value)
                if self.is_python2
                else repr(value)
            )
        if isinstance(value, tuple):
            return f"({','.join(map(self._text, value))})"
        if isinstance(value, list):
            return f"{{{','.join(self._text(_as_tuple(item)) for item in value)}}}"
        if isinstance(value, dict):
            return f"[{','.join(f'{self._text(key)}#{self._text(item)}' for key, item in value.items())}]"
        if self.is_jython and not isinstance(value, int):
            raise TypeError(
                f"it returned a {type(value).__name__}, for which Pig has no type"
            )
        return value.isoformat() if isinstance(value, datetime) else str(value)


def _fits(value: Any, type: T.StructType) -> bool:
    return isinstance(value, (list, tuple)) and len(value) <= len(type)


def _as_tuple(item: Any) -> tuple[Any, ...]:
    return item if isinstance(item, tuple) else (item,)


def _shortest_float(exact: float) -> float:
    """A float that is sent as text, so that 0.1f arrives as 0.1."""
    for digits in range(6, 10):
        near = float(f"{exact:.{digits}g}")
        if abs(near) < 3.4e38 and struct.pack("f", near) == struct.pack("f", exact):
            return near
    return exact


def _java_text(number: float) -> str:
    if not math.isfinite(number):
        return repr(number).replace("inf", "Infinity").replace("nan", "NaN")
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, exponent = f"{Decimal(repr(number)).normalize():E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
