//! What a writer noted about a column of a row group: its least and greatest value, and whether it has nulls.

use parquet::basic::{ColumnOrder, SortOrder};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::statistics::Statistics;
use snout_data::Value;

use super::assembly::Leaf;
use crate::Condition;
use crate::formats::file_set::OpenFile;

/// It is `true` whenever the statistics do not settle the matter. Those of floating numbers leave out NaN.
pub(super) fn may_meet(
    metadata: &ParquetMetaData,
    group: usize,
    leaf: &Leaf,
    condition: &Condition,
    file: &OpenFile,
) -> bool {
    let Some(chunk) = metadata.row_group(group).columns().get(leaf.index) else { return true };
    let (Some(statistics), true) = (chunk.statistics(), leaf.conversion.is_as_stored(file)) else { return true };
    let orders = metadata.file_metadata().column_orders();
    let by_bytes =
        orders.and_then(|orders| orders.get(leaf.index)) == Some(&ColumnOrder::TYPE_DEFINED_ORDER(SortOrder::UNSIGNED));
    match (statistics, &condition.constant) {
        (Statistics::Int32(values), Value::Int(constant)) => {
            within(values.min_opt(), values.max_opt(), constant, condition)
        }
        (Statistics::Int64(values), Value::Long(constant)) => {
            within(values.min_opt(), values.max_opt(), constant, condition)
        }
        // Pig compares UTF-16 and Parquet compares UTF-8. The two agree on any text against ASCII.
        (Statistics::ByteArray(values), Value::Chararray(constant))
            if by_bytes && !statistics.is_min_max_deprecated() && constant.is_ascii() =>
        {
            within(values.min_bytes_opt(), values.max_bytes_opt(), constant.as_bytes(), condition)
        }
        _ => true,
    }
}

pub(super) fn has_no_nulls(chunk: &ColumnChunkMetaData) -> bool {
    chunk.column_descr().max_def_level() == 0 || chunk.statistics().and_then(Statistics::null_count_opt) == Some(0)
}

fn within<T: Ord + ?Sized>(least: Option<&T>, greatest: Option<&T>, constant: &T, condition: &Condition) -> bool {
    let (Some(least), Some(greatest)) = (least, greatest) else { return true };
    condition.may_hold(least.cmp(constant), greatest.cmp(constant))
}
