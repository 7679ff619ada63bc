"""Maps, whose keys are always text."""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Text, bind, let, once
from .patterns import replace
from .strings import hash_code, trim


def map_of_entries(entries: Column) -> Column:
    """A map of structs with the fields `key` and `value`.

    Of two with one key the last wins, where Spark raises.
    """

    def build(given: Column) -> Column:
        def is_last(entry: Column, index: Column) -> Column:
            return ~F.array_contains(
                F.slice(given["key"], index + 2, F.array_size(given)), entry["key"]
            )

        is_distinct = F.array_size(F.array_distinct(given["key"])) == F.array_size(
            given
        )
        return F.map_from_entries(
            F.when(is_distinct, given).otherwise(F.filter(given, is_last))
        )

    return bind(entries, build)


def _entry(key: Column, value: Column) -> Column:
    """Java's map takes a null key, and prints it as a word."""
    return F.struct(F.coalesce(key, F.lit("null")).alias("key"), value.alias("value"))


def to_map(*keys_and_values: Text | float) -> Column:
    """TOMAP of keys and values in turn. Of two entries with one key, the last wins."""
    columns = [F.lit(value) for value in keys_and_values]
    return map_of_entries(F.array(*map(_entry, columns[::2], columns[1::2])))


def zip_map(keys: Column, values: Column) -> Column:
    """TOMAP of a bag, given as an array of keys and one of values."""
    return map_of_entries(F.zip_with(keys, values, _entry))


def entries(mapping: Column, printed: bool = False) -> Column:
    """The entries in Pig's order, which is that of a Java HashMap.

    DUMP copies a map into fewer buckets.
    """

    def ordered(given: Column) -> Column:
        fewest = F.pow(2.0, F.ceil(F.log2(F.array_size(given) / 0.75) - 1e-9)).cast(
            "int"
        )
        usual = F.greatest(fewest, F.lit(16))

        def place(entry: Column, index: Column) -> Column:
            def buckets(code: Column) -> Column:
                spread = code.bitwiseXOR(F.shiftrightunsigned(code, 16))
                first = F.pmod(spread, fewest if printed else usual)
                return F.struct(
                    first.alias("first"),
                    F.pmod(spread, usual).alias("second"),
                    index.alias("position"),
                )

            return bind(hash_code(entry["key"]), buckets)

        return F.transform(
            F.sort_array(F.transform(given, place)),
            lambda found: given[found["position"]],
        )

    return bind(F.map_entries(mapping), ordered)


def map_keys(mapping: Column) -> Column:
    """The values of KEYSET: an array of the keys in Pig's order."""
    return entries(mapping)["key"]


def map_values(mapping: Column) -> Column:
    """The values of VALUELIST: an array of the values in Pig's order."""
    return entries(mapping)["value"]


def inverse_map(mapping: Column) -> Column:
    """INVERSEMAP of a map of text: each value leads to the text of a bag of its
    keys.
    """

    def inverted(given: Column) -> Column:
        def entry(value: Column) -> Column:
            keys = F.filter(given, lambda other: other["value"] == value)["key"]
            return _entry(
                value, F.concat(F.lit("{("), F.array_join(keys, "),("), F.lit(")}"))
            )

        return F.map_from_entries(F.transform(F.array_distinct(given["value"]), entry))

    return let(entries(mapping), inverted)


@once
def replace_multi(text: Column, replacements: Column) -> Column:
    """Piggybank's REPLACE_MULTI: a REPLACE for each entry of a map."""

    def step(done: Column, entry: Column) -> Column:
        return F.when(
            entry["value"].isNotNull(), replace(done, entry["key"], entry["value"])
        )

    return F.when(
        replacements.isNotNull() & (trim(text) != ""),
        F.aggregate(entries(replacements), text, step),
    ).otherwise(text)
