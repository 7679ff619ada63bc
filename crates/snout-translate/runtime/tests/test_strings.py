"""Functions of text and of regular expressions."""

from __future__ import annotations

import pytest
from pyspark.sql import functions as F
from values import check

import pig

pytestmark = pytest.mark.usefixtures("spark")


def test_positions_count_utf16_units() -> None:
    check(pig.text_size, "string", {"pig": "3", "é😀": "3", None: None})
    check(lambda text: pig.substring(text, 1, 3), "string", {"latin": "at", "a": "", "": None, "😀ab": "?a"})
    check(lambda text: pig.index_of(text, "a"), "string", {"😀a": "2", "b": "-1", None: None})
    check(lambda text: pig.last_index_of(text, "a"), "string", {"banana": "5", "b": "-1"})


def test_trimming_and_letter_case() -> None:
    check(pig.trim, "string", {"\t a \n": "a", "\xa0a": "\xa0a"})
    check(pig.upper_first, "string", {"pig": "Pig", "ßa": "ßa", "": ""})
    check(lambda text: pig.equals_ignore_case(text, "ÉSS"), "string", {"éss": "true", "éß": "false"})


def test_tokenize_splits_at_any_delimiter() -> None:
    check(pig.tokenize, "string", {'a "b",(c)*d\te': "(a,b,c,d\te)", " ": "()", None: None})
    check(lambda text: pig.tokenize(text, F.lit("^]")), "string", {"a^b]c": "(a,b,c)"})


def test_split_drops_empty_parts_at_the_end() -> None:
    check(lambda text: F.array_size(pig.split(text, ",")), "string", {"a,,b,,": "3", ",,": "0", "": "1", None: None})
    check(lambda text: pig.split(text, ",", -1), "string", {"a,,": "(a,,)"})
    check(lambda pattern: pig.split(F.lit("a.b"), pattern), "string", {"[.]": "(a,b)", "": "(a,.,b)", "(": None})


def test_a_group_that_did_not_match_is_null() -> None:
    check(lambda text: pig.regex_extract(text, "a(x*)|b", 1), "string", {"-axx": "xx", "a": "", "b": None, "c": None})
    check(lambda text: pig.regex_extract_all(text, r"(\w)=(\d)?"), "string", {"a=1": "(a,1)", "a=1;": None})


def test_matches_needs_all_of_the_text() -> None:
    check(lambda text: pig.matches(text, "a|b"), "string", {"a": "true", "ab": "false", "a\n": "false", None: None})


def test_a_malformed_replacement_is_null_only_on_a_match() -> None:
    check(lambda text: pig.replace(text, "a", "$"), "string", {"a": None, "b": "b"})


def test_sprintf_is_null_for_a_null() -> None:
    check(lambda number: pig.sprintf("%s: %.2f", "tea", number), "double", {"2.675": "tea: 2.68", None: None})
