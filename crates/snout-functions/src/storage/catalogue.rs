//! Every loader and storer that snout knows.

use super::Storage;

const NEITHER: Storage = Storage {
    class: "",
    signatures: &[],
    documentation: "",
    loads: false,
    stores: false,
    streams: false,
    bundled: true,
};
const LOADER: Storage = Storage { loads: true, ..NEITHER };
const STORER: Storage = Storage { stores: true, ..NEITHER };
const BOTH: Storage = Storage { loads: true, ..STORER };

const HCAT_LOADER: Storage = Storage {
    class: "org.apache.hive.hcatalog.pig.HCatLoader",
    signatures: &["HCatLoader()"],
    documentation: "Reads a Hive table, whose schema comes from the metastore. snout reads a local sample in its \
        place, once the input is mapped to one.",
    bundled: false,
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
    ..STORER
};

pub(super) static STORAGES: &[Storage] = &[
    Storage {
        class: "org.apache.pig.builtin.PigStorage",
        signatures: &["PigStorage()", "PigStorage(delimiter)", "PigStorage(delimiter, options)"],
        documentation: "Reads and writes lines of fields between a one-character delimiter, which is a tab by \
            default. Nothing is quoted, and an empty field is null.\n\nThe options are `-schema` (write \
            or require `.pig_schema`), `-noschema` (ignore it), `-tagFile` and `-tagPath` (put the \
            file's name or path first), and `-overwrite true`.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.builtin.TextLoader",
        signatures: &["TextLoader()"],
        documentation: "Reads each line as a row of one field, which can be cast only to chararray.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.builtin.JsonLoader",
        signatures: &["JsonLoader()", "JsonLoader(schema)"],
        documentation: "Reads one JSON object from each line. Values are matched to the schema by position, and \
            their keys are ignored. Without a schema it needs the `.pig_schema` that JsonStorage writes.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.builtin.JsonStorage",
        signatures: &["JsonStorage()"],
        documentation: "Writes each row as a JSON object on a line, and the schema in `.pig_schema`. The values of a \
            map become strings.",
        ..STORER
    },
    Storage {
        class: "org.apache.pig.builtin.BinStorage",
        signatures: &["BinStorage()", "BinStorage(caster)"],
        documentation: "Reads and writes Pig's binary format, which keeps the types of values but not the names of \
            columns. Bytearrays that it loads can be cast only if a caster such as \
            `Utf8StorageConverter` is named.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.builtin.AvroStorage",
        signatures: &["AvroStorage()", "AvroStorage(schema_or_name)", "AvroStorage(schema_or_name, options)"],
        documentation: "Reads and writes Avro files. The first argument is an Avro schema, or a name for the record. \
            The options include `-n` for a namespace, `-f` for a schema file, and `-d` to write `::` in \
            names as `__`.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.builtin.TrevniStorage",
        signatures: &["TrevniStorage()", "TrevniStorage(schema_or_name, options)"],
        documentation: "Reads and writes Trevni, Avro's columnar format. snout reads a local sample in its place, \
            once the input is mapped to one.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.builtin.ParquetLoader",
        signatures: &["ParquetLoader()", "ParquetLoader(schema)"],
        documentation: "Reads Parquet files. A schema in Pig Latin picks columns by name.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.builtin.ParquetStorer",
        signatures: &["ParquetStorer()"],
        documentation: "Writes Parquet files.",
        ..STORER
    },
    Storage {
        class: "org.apache.pig.builtin.OrcStorage",
        signatures: &["OrcStorage()", "OrcStorage(options)"],
        documentation: "Reads and writes ORC files. snout reads a local sample in its place, once the input is \
            mapped to one.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.builtin.PigStreaming",
        signatures: &["PigStreaming()", "PigStreaming(delimiter)"],
        documentation: "Passes rows to and from a STREAM command as lines of delimited fields. The delimiter is a \
            tab by default.",
        streams: true,
        ..NEITHER
    },
    Storage {
        class: "org.apache.pig.builtin.mock.Storage",
        signatures: &["Storage()"],
        documentation: "Keeps rows in the memory of a Java unit test. snout reads a local sample in its place, once \
            the input is mapped to one.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.impl.io.InterStorage",
        signatures: &["InterStorage()"],
        documentation: "The format of the files that Pig passes between its own jobs. snout checks it, but cannot \
            run it.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.backend.hadoop.hbase.HBaseStorage",
        signatures: &["HBaseStorage(columns)", "HBaseStorage(columns, options)"],
        documentation: "Reads and writes the columns of an HBase table, named as `family:column`. With `-loadKey \
            true` the row key comes first. snout reads a local sample in its place, once the input is \
            mapped to one.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.backend.hadoop.accumulo.AccumuloStorage",
        signatures: &["AccumuloStorage()", "AccumuloStorage(columns)", "AccumuloStorage(columns, options)"],
        documentation: "Reads and writes the columns of an Accumulo table. The row key comes first. snout reads a \
            local sample in its place, once the input is mapped to one.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.CSVLoader",
        signatures: &["CSVLoader()"],
        documentation: "Reads comma-separated lines whose fields may stand in double quotes. A field cannot span \
            lines.",
        ..LOADER
    },
    Storage {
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
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.XMLLoader",
        signatures: &["XMLLoader(element)"],
        documentation: "Reads each element of the given name as a row of one field: its text, tags included, with \
            its lines joined.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.MyRegExLoader",
        signatures: &["MyRegExLoader(pattern)"],
        documentation: "Searches each line for a regular expression, and gives a field for each group. Lines that do \
            not match are skipped.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.apachelog.CommonLogLoader",
        signatures: &["CommonLogLoader()"],
        documentation: "Reads a web server's common log format as address, identity, user, time, method, path, \
            protocol, status and size. Other lines are skipped.",
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.apachelog.CombinedLogLoader",
        signatures: &["CombinedLogLoader()"],
        documentation: "Reads a web server's combined log format as address, identity, user, time, method, path, \
            protocol, status, size, referrer and agent. Other lines are skipped.",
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
        ..LOADER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.FixedWidthStorer",
        signatures: &["FixedWidthStorer(columns)", "FixedWidthStorer(columns, header)"],
        documentation: "Writes fields at fixed places in each line, aligned to the right. The header argument is \
            `WRITE_HEADER` or `NO_HEADER`.",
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
        ..STORER
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.PigStorageSchema",
        signatures: &["PigStorageSchema()", "PigStorageSchema(delimiter)"],
        documentation: "An old name for PigStorage with the `-schema` option.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.IndexedStorage",
        signatures: &["IndexedStorage(delimiter, key_positions)"],
        documentation: "PigStorage with an index for merge joins. snout loads with it, but cannot store.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.avro.AvroStorage",
        signatures: &["AvroStorage(options...)"],
        documentation: "Piggybank's reader and writer of Avro files. Its options, such as `schema`, are pairs of \
            arguments or one JSON object.",
        ..BOTH
    },
    Storage {
        class: "org.apache.pig.piggybank.storage.SequenceFileLoader",
        signatures: &["SequenceFileLoader()"],
        documentation: "Reads the keys and values of Hadoop sequence files. snout reads a local sample in its place, \
            once the input is mapped to one.",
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
        ..LOADER
    },
    Storage {
        class: "org.apache.parquet.pig.ParquetStorer",
        signatures: &["ParquetStorer()"],
        documentation: "The class behind the built-in ParquetStorer.",
        bundled: false,
        ..STORER
    },
    Storage {
        class: "parquet.pig.ParquetLoader",
        signatures: &["ParquetLoader()", "ParquetLoader(schema)", "ParquetLoader(schema, by_position)"],
        documentation: "The class behind the built-in ParquetLoader.",
        bundled: false,
        ..LOADER
    },
    Storage {
        class: "parquet.pig.ParquetStorer",
        signatures: &["ParquetStorer()"],
        documentation: "The class behind the built-in ParquetStorer.",
        bundled: false,
        ..STORER
    },
];
