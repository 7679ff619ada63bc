//! The functions that have no translation.

use super::{Family, refused};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Refused", entries: &[
    refused("InvokerGenerator FunctionWrapperEvalFunc",
        "It calls any Java method. Spark's `F.reflect` can call a static method by hand."),
    refused("HiveUDF HiveUDAF HiveUDTF", "It calls Hive's code. Spark SQL has most of Hive's functions by name."),
    refused("BuildBloom Bloom",
        "Its filter is in Hadoop's binary form. Spark adds a Bloom filter to a join by itself."),
    refused(".string.LookupInFiles", "It reads files on each worker. A replicated JOIN does the same job."),
    refused(".xml.XPathAll", "It joins the texts of child elements, which Spark's `F.xpath` does not."),
    refused(".datetime.DiffDate",
        "It reads dates by Java's lenient rules. `ToDate` with a pattern has a translation."),
    refused(".util.SearchQuery .util.apachelogparser.SearchEngineExtractor .util.apachelogparser.SearchTermExtractor",
        "It depends on piggybank's own rules for search engines' addresses."),
    refused("Assert FindQuantiles GFAny GFCross GFReplicate GetMemNumRows IdentityColumn IsFirstReduceOfKey \
             PartitionSkewedKeys ReadScalars StreamingUDF",
        "It is a part of Pig's own operators."),
]};
