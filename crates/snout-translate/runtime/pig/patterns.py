"""Functions that take a regular expression. Pig and Spark both use Java's."""

from __future__ import annotations

import re

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Number, Text, bind, let, null_on_error, once

_QUOTED_OR_ESCAPED = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.", re.DOTALL)
_INNERMOST_CLASS = re.compile(r"\[\^?\]?[^\[\]]*\]")
_COMMENTS_FLAG = re.compile(r"\(\?[a-zA-Z]*x")


def _enclosed(before: str, pattern: Text, after: str) -> Column:
    """The pattern in a group, between two other pieces of a pattern."""
    if isinstance(pattern, Column):
        return F.concat(F.lit(f"{before}(?:"), pattern, F.lit(f"){after}"))
    # A quotation or a comment that runs to the end of the pattern would swallow what
    # follows.
    if any(
        part.startswith(r"\Q") and not part.endswith(r"\E")
        for part in _QUOTED_OR_ESCAPED.findall(pattern)
    ):
        pattern += r"\E"
    if _COMMENTS_FLAG.search(pattern):
        pattern += "(?x)\n"
    return F.lit(f"{before}(?:{pattern}){after}")


def _group_count(pattern: str) -> int:
    bare, changes = _QUOTED_OR_ESCAPED.sub("x", pattern), 1
    while changes:
        bare, changes = _INNERMOST_CLASS.subn("x", bare)
    return len(re.findall(r"\((?!\?)|\(\?<[A-Za-z]", bare))


def _searched(pattern: Text, whole: bool) -> Column:
    return _enclosed(r"\A", pattern, r"\z") if whole else _enclosed("", pattern, "")


def matches(text: Column, pattern: Text) -> Column:
    """MATCHES: whether the pattern matches all of the text.

    Spark's rlike searches anywhere.
    """
    return F.rlike(text, _searched(pattern, True))


def _group(text: Column, regex: Column, group: Number) -> Column:
    found = F.call_function("regexp_extract", text, regex, F.lit(group))
    # Spark gives an empty string for a group that did not match too. A reference to the
    # group tells the two apart.
    reference = F.when(
        F.lit(group) > 0, F.concat(F.lit("\\"), F.lit(group).cast("string"))
    ).otherwise("")
    took_part = F.rlike(
        text, F.concat(F.lit(r"\A(?>(?s:.*?)"), regex, F.lit(")"), reference)
    )
    return F.coalesce(
        F.get(F.array_remove(F.array(found), ""), 0), F.when(took_part, "")
    )


@once
def regex_extract(
    text: Column, pattern: Text, group: Number, *, whole: bool = False
) -> Column:
    """REGEX_EXTRACT: a group of the first match.

    It is null without a match, where Spark gives an empty string.
    """
    found = _group(text, _searched(pattern, whole), group)
    if isinstance(pattern, str) and isinstance(group, int):
        return found if group <= _group_count(pattern) else F.lit(None).cast("string")
    return null_on_error(found)


@once
def regex_extract_all(text: Column, pattern: str, *, whole: bool = True) -> Column:
    """REGEX_EXTRACT_ALL: an array of all the groups, or null unless the pattern
    matches all of the text.
    """
    regex = _searched(pattern, whole)
    groups = [_group(text, regex, group + 1) for group in range(_group_count(pattern))]
    return F.when(F.rlike(text, regex), F.array(*groups).cast("array<string>"))


def regex_search(text: Column, pattern: Text) -> Column:
    """The values of REGEX_SEARCH: an array of group 1 of every match, or null if
    there is none.
    """
    return bind(
        F.regexp_extract_all(text, F.lit(pattern), 1),
        lambda found: F.when(F.array_size(found) > 0, found),
    )


def replace(text: Column, pattern: Text, replacement: Text) -> Column:
    """REPLACE with a pattern or replacement that may be malformed, which gives null."""
    # Pig looks at the replacement only on a match, so a null one acts as a malformed
    # one does.
    return null_on_error(
        F.regexp_replace(
            text, F.lit(pattern), F.coalesce(F.lit(replacement), F.lit("$"))
        )
    )


def _without_trailing_empties(parts: Column) -> Column:
    last_filled = F.array_max(
        F.transform(
            parts, lambda part, index: F.when(part != "", index + 1).otherwise(0)
        )
    )
    is_done = (F.array_size(parts) == 1) | (F.element_at(parts, -1) != "")
    return F.when(is_done, parts).otherwise(F.slice(parts, 1, last_filled))


@once
def split(text: Column, pattern: Text = r"\s", limit: Number = 0) -> Column:
    """STRSPLIT, as an array.

    Without a limit it drops empty parts at the end, which Spark's split keeps.
    """
    # Spark has rules of its own for an empty pattern.
    if isinstance(pattern, str):
        regex = F.lit(pattern or "(?:)")
    else:
        is_valid = null_on_error(
            F.regexp_replace(F.lit("x"), pattern, F.lit(""))
        ).isNotNull()
        regex = F.when(pattern == "", "(?:)").when(is_valid, pattern)
    parts = F.call_function("split", text, regex, F.lit(limit))
    if isinstance(limit, Column):
        return let(
            parts,
            lambda found: F.when(
                limit == 0, _without_trailing_empties(found)
            ).otherwise(found),
        )
    return bind(parts, _without_trailing_empties) if limit == 0 else parts


def xpath(xml: Column, path: str) -> Column:
    """Piggybank's XPath: the text of the first match.

    It is null for malformed XML, where Spark raises.
    """
    return null_on_error(F.xpath_string(xml, F.lit(path)))


def url_host(url: Column) -> Column:
    """Piggybank's HostExtractor: the host in lower case, or null for text that Java
    does not take for a URL.
    """
    authority = r"//(?:[^/?#@]*+@)?+(\[[^\]/?#]*\]|(?!\[)[^:/?#]*+)(?::(?:\+?\d{1,9}|-0*[01])?)?(?![^/?#])"
    pattern = rf"\A[\x00- ]*(?:https?|ftp|file|mailto):(?:(?!//)|{authority})"
    lower = F.regexp_replace(F.lower(url), r"[\x00- ]+\z", "")
    return let(
        lower,
        lambda text: F.when(text.rlike(pattern), F.regexp_extract(text, pattern, 1)),
    )
