//! Every loader and storer that snout knows. Each is described here and nowhere else.

use snout_data::{Field, Type};

use super::options::{
    CsvOptions, MultiOptions, PigStorageOptions, avro_flags, column_ranges, field_delimiter, line_pattern, orc_flags,
};
use super::{Layout, OwnSchema, Storage, StorageFacts, Target};

/// Names the code in `snout-storage` that reads or writes a class's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Avro,
    BinStorage,
    CombinedLog,
    CommonLog,
    Csv,
    ExcelCsv,
    FixedWidth,
    IndexedStorage,
    Json,
    MultiStorage,
    Parquet,
    PigStorage,
    PigStorageSchema,
    PiggybankAvro,
    Regex,
    WholeLines,
    Xml,
}

const NEITHER: Storage = Storage {
    class: "",
    signatures: &[],
    documentation: "",
    loads: false,
    stores: false,
    streams: false,
    bundled: true,
    format: None,
    reads_sample: false,
    stores_in_java: false,
    check_options: |_| Ok(()),
    own_schema: |_| OwnSchema::None,
    facts: |_| StorageFacts::DEFAULT,
};
const LOADER: Storage = Storage { loads: true, ..NEITHER };
const STORER: Storage = Storage { stores: true, ..NEITHER };
const BOTH: Storage = Storage { loads: true, ..STORER };

/// What a LOAD or STORE without USING calls.
pub const PIG_STORAGE: Storage = Storage {
    class: "org.apache.pig.builtin.PigStorage",
    signatures: &["PigStorage()", "PigStorage(delimiter)", "PigStorage(delimiter, options)"],
    documentation: "Reads and writes lines of fields between a one-character delimiter, which is a tab by \
        default. Nothing is quoted, and an empty field is null.\n\nThe options are `-schema` (write \
        or require `.pig_schema`), `-noschema` (ignore it), `-tagFile` and `-tagPath` (put the \
        file's name or path first), and `-overwrite true`.",
    format: Some(Format::PigStorage),
    check_options: |options| PigStorageOptions::new(options).map(drop),
    own_schema: pig_storage_schema,
    facts: pig_storage_facts,
    ..BOTH
};

pub const BIN_STORAGE: Storage = Storage {
    class: "org.apache.pig.builtin.BinStorage",
    signatures: &["BinStorage()", "BinStorage(caster)"],
    documentation: "Reads and writes Pig's binary format, which keeps the types of values but not the names of \
        columns. Bytearrays that it loads can be cast only if a caster such as \
        `Utf8StorageConverter` is named.",
    format: Some(Format::BinStorage),
    own_schema: |_| OwnSchema::BesideData,
    facts: |_| StorageFacts { layout: Some(Layout::BinStorage), may_write_names: false, ..StorageFacts::DEFAULT },
    ..BOTH
};

pub const JSON_LOADER: Storage = Storage {
    class: "org.apache.pig.builtin.JsonLoader",
    signatures: &["JsonLoader()", "JsonLoader(schema)"],
    documentation: "Reads one JSON object from each line. Values are matched to the schema by position, and \
        their keys are ignored. Without a schema it needs the `.pig_schema` that JsonStorage writes.",
    format: Some(Format::Json),
    own_schema: json_loader_schema,
    facts: |_| StorageFacts {
        layout: Some(Layout::Json),
        parses_path_early: true,
        lacks_key_access: true,
        ..StorageFacts::DEFAULT
    },
    ..LOADER
};

pub const AVRO_STORAGE: Storage = Storage {
    class: "org.apache.pig.builtin.AvroStorage",
    signatures: &["AvroStorage()", "AvroStorage(schema_or_name)", "AvroStorage(schema_or_name, options)"],
    documentation: "Reads and writes Avro files. The first argument is an Avro schema, or a name for the record. \
        The options include `-n` for a namespace, `-f` for a schema file, and `-d` to write `::` in \
        names as `__`.",
    format: Some(Format::Avro),
    check_options: check_avro_flags,
    own_schema: |_| OwnSchema::InData,
    facts: |_| StorageFacts { reads_by_name: true, ..StorageFacts::DEFAULT },
    ..BOTH
};

pub const PARQUET_LOADER: Storage = Storage {
    class: "org.apache.pig.builtin.ParquetLoader",
    signatures: &["ParquetLoader()", "ParquetLoader(schema)"],
    documentation: "Reads Parquet files. A schema in Pig Latin picks columns by name.",
    format: Some(Format::Parquet),
    own_schema: parquet_loader_schema,
    facts: |_| StorageFacts { reads_by_name: true, gives_own_types: true, ..StorageFacts::DEFAULT },
    ..LOADER
};

const PARQUET_STORER: Storage = Storage {
    class: "org.apache.pig.builtin.ParquetStorer",
    signatures: &["ParquetStorer()"],
    documentation: "Writes Parquet files.",
    format: Some(Format::Parquet),
    ..STORER
};

/// What a STREAM command without USING calls.
pub const PIG_STREAMING: Storage = Storage {
    class: "org.apache.pig.builtin.PigStreaming",
    signatures: &["PigStreaming()", "PigStreaming(delimiter)"],
    documentation: "Passes rows to and from a STREAM command as lines of delimited fields. The delimiter is a \
        tab by default.",
    streams: true,
    check_options: check_delimiter,
    ..NEITHER
};

pub const CSV_EXCEL_STORAGE: Storage = Storage {
    class: "org.apache.pig.piggybank.storage.CSVExcelStorage",
    signatures: &[
        "CSVExcelStorage()",
        "CSVExcelStorage(delimiter)",
        "CSVExcelStorage(delimiter, multiline)",
        "CSVExcelStorage(delimiter, multiline, line_ends)",
        "CSVExcelStorage(delimiter, multiline, line_ends, header)",
    ],
    documentation: "Reads and writes CSV with Excel's quoting. After the delimiter come `YES_MULTILINE` or \
        `NO_MULTILINE`; `UNIX`, `WINDOWS` or `NOCHANGE`; and `SKIP_INPUT_HEADER` or \
        `WRITE_OUTPUT_HEADER`. An empty field is read as an empty string.",
    format: Some(Format::ExcelCsv),
    check_options: |options| CsvOptions::new(options).map(drop),
    own_schema: |_| OwnSchema::BesideData,
    facts: |options| StorageFacts {
        layout: Some(Layout::delimited(options, b',')),
        may_write_names: CsvOptions::asks_for_header(options),
        ..StorageFacts::DEFAULT
    },
    ..BOTH
};

const HCAT_LOADER: Storage = Storage {
    class: "org.apache.hive.hcatalog.pig.HCatLoader",
    signatures: &["HCatLoader()"],
    documentation: "Reads a Hive table, whose schema comes from the metastore. snout reads a local sample in its \
        place, once the input is mapped to one.",
    bundled: false,
    reads_sample: true,
    own_schema: |_| OwnSchema::InData,
    facts: |_| StorageFacts {
        target: Target::HiveTable,
        reads_by_name: true,
        adds_partition_columns: true,
        ..StorageFacts::DEFAULT
    },
    ..LOADER
};

const HCAT_STORER: Storage = Storage {
    class: "org.apache.hive.hcatalog.pig.HCatStorer",
    signatures: &[
        "HCatStorer()",
        "HCatStorer(partition)",
        "HCatStorer(partition, schema)",
        "HCatStorer(partition, schema, options)",
    ],
    documentation: "Writes into a Hive table. snout checks it, but cannot run it.",
    bundled: false,
    facts: |_| StorageFacts { target: Target::HiveTable, ..StorageFacts::DEFAULT },
    ..STORER
};

pub(super) static STORAGES: &[Storage] = &[
    PIG_STORAGE,
    Storage {
        class: "org.apache.pig.builtin.TextLoader",
        signatures: &["TextLoader()"],
        documentation: "Reads each line as a row of one field, which can be cast only to chararray.",
        format: Some(Format::WholeLines),
        facts: |_| StorageFacts { reads_whole_lines: true, lacks_key_access: true, ..StorageFacts::DEFAULT },
        ..LOADER
    },
    JSON_LOADER,
    Storage {
        class: "org.apache.pig.builtin.JsonStorage",
        signatures: &["JsonStorage()"],
        documentation: "Writes each row as a JSON object on a line, and the schema in `.pig_schema`. The values of a \
            map become strings.",
        format: Some(Format::Json),
        facts: |_| StorageFacts { layout: Some(Layout::Json), parses_path_early: true, ..StorageFacts::DEFAULT },
        ..STORER
    },
    BIN_STORAGE,
    AVRO_STORAGE,
    Storage {
        class: "org.apache.pig.builtin.TrevniStorage",
        signatures: &["TrevniStorage()", "TrevniStorage(schema_or_name, options)"],
        documentation: "Reads and writes Trevni, Avro's columnar format. snout reads a local sample in its place, \
            once the input is mapped to one.",
        reads_sample: true,
        check_options: check_avro_flags,
        own_schema: |_| OwnSchema::InData,
        ..BOTH
    },
    PARQUET_LOADER,
    PARQUET_STORER,
    Storage {
        class: "org.apache.pig.builtin.OrcStorage",
        signatures: &["OrcStorage()", "OrcStorage(options)"],
        documentation: "Reads and writes ORC files. snout reads a local sample in its place, once the input is \
            mapped to one.",
        reads_sample: true,
        check_options: check_orc_flags,
        own_schema: |_| OwnSchema::InData,
        facts: |_| StorageFacts { reads_by_name: true, ..StorageFacts::DEFAULT },
        ..BOTH
    },
    PIG_STREAMING,
    Storage {
        class: "org.apache.pig.builtin.mock.Storage",
        signatures: &["Storage()"],
        documentation: "Keeps rows in the memory of a Java unit test. snout reads a local sample in its place, once \
            the input is mapped to one.",
        reads_sample: true,
        facts: |_| StorageFacts { target: Target::Memory, ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.impl.io.InterStorage",
        signatures: &["InterStorage()"],
        documentation: "The format of the files that Pig passes between its own jobs. snout checks it, but cannot \
            run it.",
        own_schema: |_| OwnSchema::BesideData,
        facts: |_| StorageFacts { layout: Some(Layout::InterStorage), ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.backend.hadoop.hbase.HBaseStorage",
        signatures: &["HBaseStorage(columns)", "HBaseStorage(columns, options)"],
        documentation: "Reads and writes the columns of an HBase table, named as `family:column`. With `-loadKey \
            true` the row key comes first. snout reads a local sample in its place, once the input is \
            mapped to one.",
        reads_sample: true,
        facts: |_| StorageFacts { target: Target::HBaseTable, ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.backend.hadoop.accumulo.AccumuloStorage",
        signatures: &["AccumuloStorage()", "AccumuloStorage(columns)", "AccumuloStorage(columns, options)"],
        documentation: "Reads and writes the columns of an Accumulo table. The row key comes first. snout reads a \
            local sample in its place, once the input is mapped to one.",
        reads_sample: true,
        facts: |_| StorageFacts { target: Target::AccumuloTable, ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.CSVLoader",
        signatures: &["CSVLoader()"],
        documentation: "Reads comma-separated lines whose fields may stand in double quotes. A field cannot span \
            lines.",
        format: Some(Format::Csv),
        facts: |_| StorageFacts { layout: Some(Layout::Delimited(b',')), ..StorageFacts::DEFAULT },
        ..LOADER
    },
    CSV_EXCEL_STORAGE,
    Storage {
        class: "org.apache.pig.piggybank.storage.XMLLoader",
        signatures: &["XMLLoader(element)"],
        documentation: "Reads each element of the given name as a row of one field: its text, tags included, with \
            its lines joined.",
        format: Some(Format::Xml),
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.MyRegExLoader",
        signatures: &["MyRegExLoader(pattern)"],
        documentation: "Searches each line for a regular expression, and gives a field for each group. Lines that do \
            not match are skipped.",
        format: Some(Format::Regex),
        check_options: |options| line_pattern(&options[0]).map(drop),
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.apachelog.CommonLogLoader",
        signatures: &["CommonLogLoader()"],
        documentation: "Reads a web server's common log format as address, identity, user, time, method, path, \
            protocol, status and size. Other lines are skipped.",
        format: Some(Format::CommonLog),
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.apachelog.CombinedLogLoader",
        signatures: &["CombinedLogLoader()"],
        documentation: "Reads a web server's combined log format as address, identity, user, time, method, path, \
            protocol, status, size, referrer and agent. Other lines are skipped.",
        format: Some(Format::CombinedLog),
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.apachelog.LogFormatLoader",
        signatures: &["LogFormatLoader(format, fields...)"],
        documentation: "Reads the named fields from a web server's log in any format. snout checks it, but cannot \
            run it.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.FixedWidthLoader",
        signatures: &[
            "FixedWidthLoader(columns)",
            "FixedWidthLoader(columns, header)",
            "FixedWidthLoader(columns, header, schema)",
        ],
        documentation: "Reads fields from fixed places in each line, such as `'-5, 7-10, 12-'`, and trims them. The \
            header argument is `SKIP_HEADER` or `USE_HEADER`.",
        format: Some(Format::FixedWidth),
        check_options: check_fixed_width,
        own_schema: fixed_width_schema,
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.FixedWidthStorer",
        signatures: &["FixedWidthStorer(columns)", "FixedWidthStorer(columns, header)"],
        documentation: "Writes fields at fixed places in each line, aligned to the right. The header argument is \
            `WRITE_HEADER` or `NO_HEADER`.",
        format: Some(Format::FixedWidth),
        check_options: check_fixed_width,
        ..STORER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.MultiStorage",
        signatures: &[
            "MultiStorage(path, key_positions)",
            "MultiStorage(path, key_positions, compression)",
            "MultiStorage(path, key_positions, compression, delimiter)",
            "MultiStorage(path, key_positions, compression, delimiter, remove_keys)",
        ],
        documentation: "Writes delimited lines into one folder for each value of the key columns. The compression is \
            `none`, `gz` or `bz2`.",
        format: Some(Format::MultiStorage),
        check_options: |options| MultiOptions::new(options).map(drop),
        facts: |_| StorageFacts { writes_subfolders: true, may_write_names: false, ..StorageFacts::DEFAULT },
        ..STORER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.PigStorageSchema",
        signatures: &["PigStorageSchema()", "PigStorageSchema(delimiter)"],
        documentation: "An old name for PigStorage with the `-schema` option.",
        format: Some(Format::PigStorageSchema),
        check_options: check_delimiter,
        own_schema: |_| OwnSchema::InData,
        facts: |options| StorageFacts { layout: Some(Layout::delimited(options, b'\t')), ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.IndexedStorage",
        signatures: &["IndexedStorage(delimiter, key_positions)"],
        documentation: "PigStorage with an index for merge joins. snout loads with it, but cannot store.",
        format: Some(Format::IndexedStorage),
        stores_in_java: true,
        check_options: check_delimiter,
        own_schema: |_| OwnSchema::BesideData,
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.avro.AvroStorage",
        signatures: &["AvroStorage(options...)"],
        documentation: "Piggybank's reader and writer of Avro files. Its options, such as `schema`, are pairs of \
            arguments or one JSON object.",
        format: Some(Format::PiggybankAvro),
        own_schema: |_| OwnSchema::InData,
        facts: |_| StorageFacts { reads_by_name: true, ..StorageFacts::DEFAULT },
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.SequenceFileLoader",
        signatures: &["SequenceFileLoader()"],
        documentation: "Reads the keys and values of Hadoop sequence files. snout reads a local sample in its place, \
            once the input is mapped to one.",
        reads_sample: true,
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.HiveColumnarLoader",
        signatures: &[
            "HiveColumnarLoader(table_schema)",
            "HiveColumnarLoader(table_schema, date_range)",
            "HiveColumnarLoader(table_schema, date_range, columns)",
        ],
        documentation: "Reads Hive's RCFile tables. snout reads a local sample in its place, once the input is \
            mapped to one.",
        reads_sample: true,
        own_schema: |_| OwnSchema::InData,
        facts: |_| StorageFacts { adds_partition_columns: true, ..StorageFacts::DEFAULT },
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.HiveColumnarStorage",
        signatures: &["HiveColumnarStorage()"],
        documentation: "Writes Hive's RCFile format. snout checks it, but cannot run it.",
        ..STORER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.AllLoader",
        signatures: &["AllLoader()", "AllLoader(partition_filter)"],
        documentation: "Picks a loader for each file by its extension or first bytes. snout reads a local sample in \
            its place, once the input is mapped to one.",
        reads_sample: true,
        own_schema: |_| OwnSchema::InData,
        facts: |_| StorageFacts { adds_partition_columns: true, ..StorageFacts::DEFAULT },
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.DBStorage",
        signatures: &[
            "DBStorage(driver, url, statement)",
            "DBStorage(driver, url, user, password, statement)",
            "DBStorage(driver, url, user, password, statement, batch_size)",
        ],
        documentation: "Runs an SQL statement through JDBC for each row. snout checks it, but cannot run it.",
        facts: |_| StorageFacts { target: Target::Nothing, ..StorageFacts::DEFAULT },
        ..STORER
    },
    HCAT_LOADER,
    HCAT_STORER,
    Storage { class: "org.apache.hcatalog.pig.HCatLoader", ..HCAT_LOADER },
    Storage { class: "org.apache.hcatalog.pig.HCatStorer", ..HCAT_STORER },
    Storage {
        class: "org.apache.parquet.pig.ParquetLoader",
        signatures: &["ParquetLoader()", "ParquetLoader(schema)", "ParquetLoader(schema, by_position)"],
        documentation: "The class behind the built-in ParquetLoader.",
        bundled: false,
        ..PARQUET_LOADER
    },
    Storage {
        class: "org.apache.parquet.pig.ParquetStorer",
        signatures: &["ParquetStorer()"],
        documentation: "The class behind the built-in ParquetStorer.",
        bundled: false,
        ..PARQUET_STORER
    },
    Storage {
        class: "parquet.pig.ParquetLoader",
        signatures: &["ParquetLoader()", "ParquetLoader(schema)", "ParquetLoader(schema, by_position)"],
        documentation: "The class behind the built-in ParquetLoader.",
        bundled: false,
        ..PARQUET_LOADER
    },
    Storage {
        class: "parquet.pig.ParquetStorer",
        signatures: &["ParquetStorer()"],
        documentation: "The class behind the built-in ParquetStorer.",
        bundled: false,
        ..PARQUET_STORER
    },
];

fn pig_storage_facts(options: &[String]) -> StorageFacts<'_> {
    let flags = PigStorageOptions::of_flags(options).unwrap_or_default();
    let tag_column = match (flags.tags_file, flags.tags_path) {
        (true, _) => Some("INPUT_FILE_NAME"),
        (false, true) => Some("INPUT_FILE_PATH"),
        (false, false) => None,
    };
    StorageFacts {
        layout: Some(Layout::delimited(options, b'\t')),
        is_plain_text: true,
        may_write_names: flags.has_schema,
        tag_column,
        overwrites: flags.overwrites,
        parses_path_early: true,
        lacks_key_access: true,
        ..StorageFacts::DEFAULT
    }
}

fn pig_storage_schema(options: &[String]) -> OwnSchema {
    match PigStorageOptions::new(options) {
        Ok(options) if options.ignores_schema => OwnSchema::None,
        Ok(options) if options.has_schema => OwnSchema::InData,
        _ => OwnSchema::BesideData,
    }
}

fn json_loader_schema(options: &[String]) -> OwnSchema {
    match options {
        [schema] => OwnSchema::Written(schema.clone()),
        _ => OwnSchema::InData,
    }
}

fn parquet_loader_schema(options: &[String]) -> OwnSchema {
    match options {
        [schema, ..] => OwnSchema::Written(schema.clone()),
        [] => OwnSchema::InData,
    }
}

fn fixed_width_schema(options: &[String]) -> OwnSchema {
    match options {
        [] => OwnSchema::None,
        [_, _, schema] => OwnSchema::Written(schema.split_whitespace().collect()),
        [columns, ..] => {
            let count = column_ranges(columns).unwrap_or_default().len();
            OwnSchema::Fixed((0..count).map(|index| Field::named(format!("f{index}"), Type::Bytearray)).collect())
        }
    }
}

fn check_delimiter(options: &[String]) -> Result<(), String> {
    if let [delimiter, ..] = options {
        field_delimiter(delimiter)?;
    }
    Ok(())
}

fn check_avro_flags(options: &[String]) -> Result<(), String> {
    if let [_, flags] = options {
        avro_flags(flags)?;
    }
    Ok(())
}

fn check_orc_flags(options: &[String]) -> Result<(), String> {
    if let [flags] = options {
        orc_flags(flags)?;
    }
    Ok(())
}

fn check_fixed_width(options: &[String]) -> Result<(), String> {
    let columns = column_ranges(&options[0])?.len();
    let [_, _, schema] = options else { return Ok(()) };
    // A parenthesis at the start only encloses the whole schema.
    let has_tuple = schema.trim_start().rfind('(').is_some_and(|position| position > 0);
    if has_tuple || schema.contains(['{', '[']) {
        return Err("FixedWidthLoader cannot read a tuple, bag or map".into());
    }
    let fields = schema.split(',').count();
    if fields > columns {
        return Err(format!("the schema has {fields} fields, but there are only {columns} columns"));
    }
    Ok(())
}
