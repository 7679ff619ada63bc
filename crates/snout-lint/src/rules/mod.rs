//! One file for each rule, with its page and its tests.

mod avro_field_name;
mod avro_schema_mismatch;
mod bad_regex;
mod combiner_defeated;
mod count_skips_nulls;
mod cross_then_filter;
mod date_pattern_letter;
mod discarded_order;
mod division_by_zero;
mod dump_in_batch;
mod duplicate_store;
mod empty_string_test;
mod failing_call;
mod filter_after_limit;
mod filter_undoes_outer_join;
mod flatten_drops_rows;
mod group_for_distinct;
mod header_row;
mod hidden_store_dependency;
mod impossible_condition;
mod integer_division;
mod integer_overflow;
mod limit_before_order;
mod matches_as_contains;
mod misaligned_union;
mod missing_input;
mod multi_row_scalar;
mod narrow_type;
mod no_output;
mod null_comparison;
mod null_from_outer_join;
mod null_join_key;
mod otherwise_drops_nulls;
pub(crate) mod pig_bugs;
mod position_for_name;
mod quote_in_matches;
mod quoted_csv;
mod regex_in_tokenize;
mod repeated_case_value;
mod replicated_join_order;
mod round_of_whole_number;
mod seconds_as_milliseconds;
mod semicolon_in_parameter;
mod substring_length;
mod truncating_comparison;
mod typed_text_loader;
mod uncast_argument;
mod unchecked_assert;
mod unescaped_separator;
mod unpruned_columns;
mod unsupported_property;
mod untyped_comparison;
mod untyped_order;
mod unused_alias;
mod unused_define;
mod unused_parameter;
mod unused_suppression;
mod useless_parallel;
mod wrong_delimiter;

pub(crate) use unused_suppression::RULE as UNUSED_SUPPRESSION;

use crate::Rule;

/// In the order of their names.
pub static RULES: &[&Rule] = &[
    &avro_field_name::RULE,
    &avro_schema_mismatch::RULE,
    &bad_regex::RULE,
    &combiner_defeated::RULE,
    &count_skips_nulls::RULE,
    &cross_then_filter::RULE,
    &date_pattern_letter::RULE,
    &discarded_order::RULE,
    &division_by_zero::RULE,
    &dump_in_batch::RULE,
    &duplicate_store::RULE,
    &empty_string_test::RULE,
    &failing_call::RULE,
    &filter_after_limit::RULE,
    &filter_undoes_outer_join::RULE,
    &flatten_drops_rows::RULE,
    &group_for_distinct::RULE,
    &header_row::RULE,
    &hidden_store_dependency::RULE,
    &impossible_condition::RULE,
    &integer_division::RULE,
    &integer_overflow::RULE,
    &limit_before_order::RULE,
    &matches_as_contains::RULE,
    &misaligned_union::RULE,
    &missing_input::RULE,
    &multi_row_scalar::RULE,
    &narrow_type::RULE,
    &no_output::RULE,
    &null_comparison::RULE,
    &null_from_outer_join::RULE,
    &null_join_key::RULE,
    &otherwise_drops_nulls::RULE,
    &position_for_name::RULE,
    &quote_in_matches::RULE,
    &quoted_csv::RULE,
    &regex_in_tokenize::RULE,
    &repeated_case_value::RULE,
    &replicated_join_order::RULE,
    &round_of_whole_number::RULE,
    &seconds_as_milliseconds::RULE,
    &semicolon_in_parameter::RULE,
    &substring_length::RULE,
    &truncating_comparison::RULE,
    &typed_text_loader::RULE,
    &uncast_argument::RULE,
    &unchecked_assert::RULE,
    &unescaped_separator::RULE,
    &unpruned_columns::RULE,
    &unsupported_property::RULE,
    &untyped_comparison::RULE,
    &untyped_order::RULE,
    &unused_alias::RULE,
    &unused_define::RULE,
    &unused_parameter::RULE,
    &unused_suppression::RULE,
    &useless_parallel::RULE,
    &wrong_delimiter::RULE,
];
