"""Python 2's meanings, for the functions that Pig ran on Jython or Python 2.

The translation has converted their syntax. This gives them the old operators,
built-in functions, methods and modules.
"""

from __future__ import annotations

import ast
import functools
import hashlib
import importlib
import math
import re
import string
from array import array
from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from types import SimpleNamespace
from typing import Any


def float_text(number: float) -> str:
    """`str` of a float keeps twelve digits."""
    text = f"{number:.12g}"
    return f"{text}.0" if text.lstrip("-").isdigit() else text


def _compare(left: Any, right: Any) -> int:
    """None is below the numbers, and those are below every other type."""
    if type(left) is type(right) and isinstance(left, (tuple, list)):
        return next(
            filter(None, map(_compare, left, right)), _compare(len(left), len(right))
        )
    try:
        return int(left > right) - int(left < right)
    except TypeError:
        return _compare(_rank(left), _rank(right))


def _rank(value: Any) -> tuple[int, str]:
    if value is None or isinstance(value, (int, float)):
        return int(value is not None), ""
    return 2, "unicode" if isinstance(value, str) else type(value).__name__


class _Ordered:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __lt__(self, other: _Ordered) -> Any:
        try:
            return self.value < other.value
        except TypeError:
            return _compare(self.value, other.value) < 0

    def __le__(self, other: _Ordered) -> Any:
        try:
            return self.value <= other.value
        except TypeError:
            return _compare(self.value, other.value) <= 0


def _key(cmp: Any = None, key: Any = None) -> Callable[[Any], Any]:
    order = functools.cmp_to_key(cmp) if cmp else _Ordered
    return lambda item: order(key(item) if key else item)


def _sorted(
    items: Iterable[Any], cmp: Any = None, key: Any = None, reverse: bool = False
) -> list[Any]:
    return sorted(items, key=_key(cmp, key), reverse=reverse)


def _divide(left: Any, right: Any) -> Any:
    return (
        left // right
        if isinstance(left, int) and isinstance(right, int)
        else left / right
    )


def _round(number: float, places: int = 0) -> float:
    if not math.isfinite(number):
        return number
    return float(
        Decimal(number).quantize(
            Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=400)
        )
    )


class _Float(float):
    def __str__(self) -> str:
        return float_text(self)


def _formatted(value: Any) -> Any:
    if isinstance(value, bytearray):
        return value.decode(errors="surrogateescape")
    return _Float(value) if isinstance(value, float) else value


def _remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        right = (
            tuple(map(_formatted, right))
            if isinstance(right, tuple)
            else _formatted(right)
        )
    return left % right


class _AnyText(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, str)


class _Str(str, metaclass=_AnyText):
    def __new__(cls, value: Any = "", *encoding: str) -> Any:
        return _bytes(value).decode(*encoding) if encoding else str(_formatted(value))


def _bytes(text: Any) -> bytes:
    """A byte string is held as text with one character for each byte."""
    return text.encode("latin-1") if isinstance(text, str) else bytes(text)


def _filter(test: Any, items: Any) -> Any:
    kept = list(filter(test, items))
    return (
        "".join(kept)
        if isinstance(items, str)
        else tuple(kept)
        if isinstance(items, tuple)
        else kept
    )


def _split(pattern: re.Pattern[str], text: str, maxsplit: int = 0) -> list[Any]:
    """An empty match does not split the text."""
    matches = [match for match in pattern.finditer(text) if match[0]]
    parts: list[Any] = []
    start = 0
    for match in matches[: maxsplit or None]:
        parts += [text[start : match.start()], *match.groups()]
        start = match.end()
    return [*parts, text[start:]]


def _sub(pattern: re.Pattern[str], repl: Any, text: str, count: int = 0) -> str:
    """An empty match is not replaced where another match has just ended."""
    ends = {match.end() for match in pattern.finditer(text) if match[0]}

    def replacement(match: re.Match[str]) -> Any:
        if not match[0] and match.end() in ends:
            return ""
        return repl(match) if callable(repl) else match.expand(repl)

    return pattern.sub(replacement, text, count)


#: The methods that have changed, each with the types that have it.
_METHODS: dict[str, tuple[Any, Callable[..., Any]]] = {
    "has_key": (Mapping, lambda own, key: key in own),
    "keys": (Mapping, lambda own: list(own.keys())),
    "values": (Mapping, lambda own: list(own.values())),
    "items": (Mapping, lambda own: list(own.items())),
    "iterkeys": (Mapping, lambda own: iter(own.keys())),
    "itervalues": (Mapping, lambda own: iter(own.values())),
    "iteritems": (Mapping, lambda own: iter(own.items())),
    "sort": (
        list,
        lambda own, cmp=None, key=None, reverse=False: own.sort(
            key=_key(cmp, key), reverse=reverse
        ),
    ),
    "next": (Iterable, next),
    "split": (re.Pattern, _split),
    "sub": (re.Pattern, _sub),
    "tostring": (array, lambda own: own.tobytes().decode("latin-1")),
    "encode": (str, lambda own, *how: own.encode(*how).decode("latin-1")),
    "decode": (str, lambda own, *how: _bytes(own).decode(*how)),
    "format": (
        str,
        lambda own, *values, **named: own.format(*map(_formatted, values), **named),
    ),
    "update": (type(hashlib.sha256()), lambda own, text: own.update(_bytes(text))),
}


def _method(owner: Any, name: str) -> Any:
    types, method = _METHODS[name]
    return (
        functools.partial(method, owner)
        if isinstance(owner, types)
        else getattr(owner, name)
    )


BUILTINS: dict[str, Any] = {
    "_python2_divide": _divide,
    "_python2_method": _method,
    "_python2_ordered": _Ordered,
    "_python2_remainder": _remainder,
    "StandardError": Exception,
    "basestring": str,
    "cmp": _compare,
    "filter": _filter,
    "long": int,
    "map": lambda *arguments: list(map(*arguments)),
    "max": lambda *items, key=None: max(*items, key=_key(None, key)),
    "min": lambda *items, key=None: min(*items, key=_key(None, key)),
    "range": lambda *limits: list(range(*limits)),
    "reduce": functools.reduce,
    "round": _round,
    "sorted": _sorted,
    "str": _Str,
    "unichr": chr,
    "unicode": _Str,
    "xrange": range,
    "zip": lambda *lists: list(zip(*lists)),
}


def _with_pattern(method: Callable[..., Any]) -> Callable[..., Any]:
    """The function of the module `re` for a method of a pattern."""

    def call(pattern: Any, *arguments: Any, flags: int, **named: Any) -> Any:
        return method(re.compile(pattern, flags), *arguments, **named)

    return call


def _ascii_only(function: Callable[..., Any], position: int) -> Callable[..., Any]:
    """Without `re.UNICODE`, classes such as `\\w` have only ASCII characters."""

    def call(pattern: Any, *arguments: Any, flags: int = 0, **named: Any) -> Any:
        if len(arguments) == position:
            *others, flags = arguments
            arguments = tuple(others)
        if (
            isinstance(pattern, str)
            and not flags & re.UNICODE
            and not re.match(r"\(\?\w*u", pattern)
        ):
            flags |= re.ASCII
        return function(pattern, *arguments, flags=flags, **named)

    return call


#: The methods of a string that were functions of the module `string` too.
_STRING_FUNCTIONS = [
    *["capitalize", "center", "count", "find", "index", "ljust", "lower", "lstrip"],
    *["replace", "rfind", "rindex", "rjust", "rsplit", "rstrip", "split", "strip"],
    *["swapcase", "upper", "zfill"],
]


def module(name: str) -> Any:
    """A module that has changed or moved since Python 2, or else None."""
    changes: dict[str, Any]
    if name == "math":
        changes = {
            "ceil": lambda number: float(math.ceil(number)),
            "floor": lambda number: float(math.floor(number)),
        }
    elif name == "re":
        positions = {
            "compile": 1,
            "match": 2,
            "search": 2,
            "findall": 2,
            "finditer": 2,
            "split": 3,
            "sub": 4,
            "subn": 4,
        }
        old = {**vars(re), "split": _with_pattern(_split), "sub": _with_pattern(_sub)}
        changes = {
            function: _ascii_only(old[function], at)
            for function, at in positions.items()
        }
    elif name == "string":
        changes = {
            kind: getattr(string, f"ascii_{kind}")
            for kind in ["letters", "lowercase", "uppercase"]
        }
        changes.update({name: getattr(str, name) for name in _STRING_FUNCTIONS})
        changes.update(
            atof=float, atoi=int, atol=int, join=lambda words, sep=" ": sep.join(words)
        )
    elif name == "hashlib":
        digests = hashlib.algorithms_guaranteed
        changes = {
            digest: lambda text="", digest=digest: hashlib.new(digest, _bytes(text))
            for digest in digests
        }
    else:
        return importlib.import_module("urllib.parse") if name == "urlparse" else None
    return SimpleNamespace(**{**vars(importlib.import_module(name)), **changes})


def converted(tree: ast.Module) -> ast.Module:
    """Replaces the operators and methods whose meanings have changed with calls."""
    imports = [
        node
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and node.module == "__future__"
    ]
    divides_truly = any(
        alias.name == "division" for node in imports for alias in node.names
    )
    converter: Any = _Converter(divides_truly)
    result: ast.Module = ast.fix_missing_locations(converter.visit(tree))
    return result


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(f"_python2_{name}", ast.Load()), list(arguments), [])


class _Converter(ast.NodeTransformer):
    def __init__(self, divides_truly: bool) -> None:
        self.operators: dict[type, str] = {ast.Mod: "remainder"}
        if not divides_truly:
            self.operators[ast.Div] = "divide"

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = self.operators.get(type(node.op))
        return _call(name, node.left, node.right) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if type(node.op) not in self.operators:
            self.generic_visit(node)
            return node
        before = ast.parse(ast.unparse(node.target), mode="eval").body
        value = self.visit_BinOp(ast.BinOp(before, node.op, node.value))
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if all(
            isinstance(operator, (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
            for operator in node.ops
        ):
            node.left, *node.comparators = (
                _call("ordered", side) for side in [node.left, *node.comparators]
            )
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in _METHODS:
            node.func = _call("method", node.func.value, ast.Constant(node.func.attr))
        return node
