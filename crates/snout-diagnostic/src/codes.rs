//! Every kind of finding that is not a lint rule's. docs/diagnostics.md is generated from this list.

use crate::code::codes;

codes! {
    /// After a JOIN, CROSS or FLATTEN, a short name such as `id` can match both `a::id` and `b::id`. Write the name
    /// with its prefix.
    AmbiguousField = "ambiguous-field", "a name fits several fields";

    /// The type after this AS changes the schema but does not convert the value, so the job fails when a later
    /// statement computes with the value. Write a cast, such as `(int)age AS age`.
    AsDoesNotCast = "as-does-not-cast", "AS names a type without converting to it";

    /// In the range `a .. b`, the column `a` must not come after the column `b`. Swap the two names.
    BackwardRange = "backward-range", "a range of columns runs backwards";

    /// The number or the types of the arguments match none of the function's signatures. `snout explain NAME` lists the
    /// signatures. An aggregate function such as SUM takes a bag, so GROUP the relation first.
    BadArguments = "bad-arguments", "a function or loader cannot take these arguments";

    /// Pig cannot cast to bytearray, between a bag and a single value, or between chararray and datetime. Use a
    /// function such as ToDate or ToString for dates, and FLATTEN for a bag.
    BadCast = "bad-cast", "there is no cast between these types";

    /// A quote inside the command's backticks is never closed. Add the closing quote.
    BadCommand = "bad-command", "a streamed command cannot be read";

    /// A number is too large for its type, or the tuples of a bag constant have incompatible types. A whole number
    /// above 2147483647 needs the suffix `L`, as in `3000000000L`.
    BadConstant = "bad-constant", "Pig cannot read this constant";

    /// A dimension must be a named column that is not a bag or a map, and each dimension may appear only once. Compute
    /// and name the value in a FOREACH first.
    BadDimension = "bad-dimension", "this cannot be a dimension of CUBE or ROLLUP";

    /// A key of GROUP, JOIN or ORDER contains a bag or a map, or is a range of columns that Pig cannot count. Use
    /// simple values as keys, and give the input a schema.
    BadKey = "bad-key", "this cannot be a key";

    /// The macro is defined twice, is defined inside another macro, calls itself, or contains something that is allowed
    /// only in a script, such as a Grunt command. Importing one file under two different spellings of its path also
    /// defines its macros twice.
    BadMacro = "bad-macro", "a macro's definition is not allowed";

    /// The call has a different number of arguments or results from the macro's definition. Change the call or the
    /// definition so that they match.
    BadMacroCall = "bad-macro-call", "a call does not fit its macro";

    /// A `-p` flag and a line of a parameter file have the form `NAME=value`. `%default` and `%declare` take a name, a
    /// space and a value. Put a value that contains spaces in single quotes:
    ///
    /// ```pig
    /// %default CITY 'New York'
    /// ```
    ///
    /// In a parameter file, a value that starts with a digit or a symbol such as `/` runs to the end of its line, and
    /// includes any spaces and `#` comment there.
    BadParameter = "bad-parameter", "a parameter's definition is malformed";

    /// A list of paths has an empty entry, or a colon in a file name makes the start of the name look like a URI scheme
    /// such as `hdfs:`.
    BadPath = "bad-path", "Hadoop cannot read this path";

    /// Register a jar without USING and AS. Register a script with USING and one of `jython`, `streaming_python`,
    /// `javascript`, `jruby` or `groovy`:
    ///
    /// ```pig
    /// REGISTER udfs.jar;
    /// REGISTER 'udfs.py' USING jython AS udfs;
    /// ```
    BadRegister = "bad-register", "this REGISTER is malformed";

    /// The row has too many or too few cells, or one of its values does not have the type of its column. See
    /// [the forms of rows and values](testing.md#rows).
    BadRow = "bad-row", "a fixture's row does not fit the schema";

    /// The path of a row file is relative to the fixture, and the file must be [UTF-8 text](testing.md#row-files).
    BadRowFile = "bad-row-file", "a fixture's row file cannot be read";

    /// A scalar such as `totals.n` reads one value from a relation that has one row. Read each column separately: write
    /// `totals.n, totals.sum` rather than `totals.(n, sum)`.
    BadScalar = "bad-scalar", "a scalar reads several columns";

    /// A schema in a loader's argument or in a function's declaration must be a list of fields, such as
    /// `name:chararray, age:int`. A function's output schema must be exactly one field, so put several values in a
    /// tuple: `t:(name:chararray, age:int)`.
    BadSchema = "bad-schema", "a schema in a string is malformed";

    /// `SET default_parallel` takes a whole number, and `SET debug` takes `on` or `off`.
    BadSetting = "bad-setting", "SET has a value that Pig refuses";

    /// The strategy after USING does not exist, or it does not support this number of inputs, this kind of outer join
    /// or these inputs. Remove the USING clause to get the default strategy, which supports all of them.
    BadStrategy = "bad-strategy", "this USING does not fit the JOIN or GROUP";

    /// This parameter decides something that the generated code fixes, such as an alias, a schema or a loader's option.
    /// `snout translate` used its present value, and the job refuses any other. To change the value, translate again.
    BoundParameter = "bound-parameter", "a parameter's value is fixed in the translation";

    /// The script may be valid Pig, but it needs a function, storage format, command or remote path that snout cannot
    /// provide. The exit status is 3. Map the data to a local sample in `snout.toml`, or pass `--engine pig` to run the
    /// script with Pig.
    CannotRun = "cannot-run", "snout cannot run this";

    /// `snout translate` has no Spark code that is sure to give Pig's rows for this statement, so it writes nothing and
    /// exits with status 3. Rewrite the statement, or pass `--partial` to get the rest of the job around a placeholder.
    CannotTranslate = "cannot-translate", "this has no translation to Spark";

    /// Each field of a relation needs its own name. A cast keeps the name of its operand, so `GENERATE age, (long)age`
    /// has two fields named `age`. Rename one of the fields with AS.
    DuplicateField = "duplicate-field", "two fields have one name";

    /// The file's first line names Python or Ruby, as `#!/usr/bin/python` does, so Pig runs the file as a program in
    /// that language. snout cannot check or run the Pig Latin in the program's strings.
    EmbeddedPig = "embedded-pig", "the file is a program that embeds Pig";

    /// A `run` or `exec` command leads back to a script that is already running. Pig Latin has no conditional
    /// statements, so the recursion would never end.
    EndlessRun = "endless-run", "a script runs itself";

    /// The backtick command in a `%declare`, `%default` or parameter exited with a status other than 0, which stops
    /// Pig. Run the command in bash to see why it fails.
    FailedCommand = "failed-command", "a backtick command failed";

    /// During the run, the condition was not true for any row. There are two common causes: a comparison with null is
    /// never true, and a bytearray that is compared with an int is truncated to an int.
    FilterKeptNothing = "filter-kept-nothing", "a FILTER dropped every row";

    /// A key in `snout.toml` is unknown, or a value has the wrong form. The exit status is 2. See
    /// [Configuration](configuration.md).
    InvalidConfiguration = "invalid-configuration", "`snout.toml` has a mistake";

    /// A key in the fixture has a value of the wrong kind, or needs another key that is missing. Every test must also
    /// expect something. See [the keys of a fixture](testing.md#keys).
    InvalidFixture = "invalid-fixture", "a fixture's key has the wrong kind of value, or lacks another";

    /// The fixture is not valid TOML. A key that contains a dot, a slash, `$` or `#` needs quotes. TOML has no null, so
    /// write `{}` for a null value.
    InvalidToml = "invalid-toml", "a fixture is not TOML";

    /// The run failed, and Pig's job would fail at the same point, usually with ERROR 1066. The message names the
    /// statement, and also the input line and the value if snout knows them.
    JobFailed = "job-failed", "a run failed";

    /// `pig -check` accepts this statement, but Pig fails when it runs the script. This happens for an outer join on an
    /// input that has no schema, and for a bag or a map that is used as a key.
    JobWillFail = "job-will-fail", "Pig accepts this, and fails when it builds the job";

    /// Jython runs Python 2, and does not have the module `pig_util`. Register the file with `USING streaming_python`,
    /// or rewrite it for Jython.
    JythonMismatch = "jython-mismatch", "a Python file was not written for Jython";

    /// All the inputs of a JOIN or COGROUP need the same number of keys, and corresponding keys need types that can be
    /// compared. Cast the keys in the BY clause, as in `JOIN a BY (chararray)id, b BY id`.
    KeyMismatch = "key-mismatch", "the keys of the inputs do not correspond";

    /// Pig loads a header line as an ordinary row. Remove the row with FILTER, or load the file with piggybank's
    /// CSVExcelStorage and its `SKIP_INPUT_HEADER` option.
    LikelyHeader = "likely-header", "the first line looks like a header";

    /// PigStorage splits lines at tabs unless you give it another delimiter, as in `USING PigStorage(',')`. The message
    /// shows the USING clause that splits the lines into the declared columns.
    LikelyWrongDelimiter = "likely-wrong-delimiter", "the delimiter does not fit the data";

    /// The script is nested more deeply, or expands to more text, than snout supports. The [limits](cli.md#limits) are
    /// far above what real scripts need.
    LimitExceeded = "limit-exceeded", "the script is past one of snout's limits";

    /// An input is missing, or none of its rows passes through every statement, so snout generated
    /// [example rows](example-rows.md).
    MadeUpRows = "made-up-rows", "these rows are not from the data";

    /// The PySpark that `snout translate` wrote for this statement can give other rows than Pig. The message says for
    /// which data. See [the translation's warnings](translation.md#warnings-and-refusals).
    MayDiffer = "may-differ", "the translation may give other rows than Pig";

    /// Pig loses the columns of an operator that is written in parentheses at this position. Move the operator to a
    /// statement of its own, and use its alias here.
    MisplacedInline = "misplaced-inline", "an inline operator stands where Pig loses its columns";

    /// snout read the file as Pig would and continued the run, but the rows are probably not what you meant. Common
    /// causes are:
    ///
    /// - Text is not in UTF-8.
    /// - The name of a compressed file lacks the extension of its format.
    /// - JsonLoader's file does not have one object on each line, with its values in the schema's order.
    /// - A CSV value contains a line break, and the loader was not given `'YES_MULTILINE'`.
    /// - A `.pig_schema` file is broken, so Pig ignores it.
    /// - The data has partition columns, which the Avro and Parquet loaders leave out.
    ///
    /// [Warnings about data](data-warnings.md) lists the causes.
    MisreadFile = "misread-file", "Pig reads this data otherwise than it was meant";

    /// A parameter file does not exist or cannot be read. Under `--strict` and in a run, the same applies to the file
    /// of an IMPORT, REGISTER, SHIP, `run` or `exec`. See
    /// [where files are looked for](configuration.md#where-files-are-looked-for).
    MissingFile = "missing-file", "a file that the script needs is not there";

    /// The macro's body must assign each name that follows RETURNS, in the form `$name = ...`. Write `RETURNS void` if
    /// the macro has no result.
    MissingResult = "missing-result", "a macro never assigns its result";

    /// `JsonLoader()` and `PigStorage('\t', '-schema')` read the `.pig_schema` file that a STORE writes beside the
    /// data. For JSON without that file, pass the schema as the argument: `JsonLoader('id:int, name:chararray')`. An AS
    /// clause does not replace the argument.
    MissingSchema = "missing-schema", "the loader needs a schema, and the data has none";

    /// The script uses syntax or a function that was added after the Pig release in `pig-version`. Rewrite the statement,
    /// or correct `pig-version`.
    NeedsNewerPig = "needs-newer-pig", "the configured Pig release lacks this";

    /// The preview needs to run a backtick command, a STREAM command or a user-defined function. Trust the workspace in
    /// your editor to allow that.
    NeedsTrust = "needs-trust", "a preview would run the script's own code";

    /// snout could not find an [example row](example-rows.md) that passes through this statement. The condition may be
    /// impossible, or it may just be too hard for snout's search.
    NoExampleRows = "no-example-rows", "no example row gets through a statement";

    /// The test has the key `fails`, but every STORE and DUMP in the script succeeded.
    NoFailure = "no-failure", "a test expects a failure, and the script succeeds";

    /// Only tuples and bags have fields. Declare the column as a tuple or a bag in the LOAD. If the column is a map,
    /// write `m#'key'` rather than `m.key`.
    NoFields = "no-fields", "a dot follows a value that has no fields";

    /// Inside a FOREACH block, FILTER, ORDER, DISTINCT and LIMIT work on a bag in the current row. GROUP the relation
    /// first, or declare the column as a bag.
    NotABag = "not-a-bag", "a nested operator needs a bag";

    /// FILTER, SPLIT, ASSERT and `?:` need a boolean, and Pig does not convert numbers or text to one. Write a
    /// comparison, such as `FILTER a BY n != 0` rather than `FILTER a BY n`.
    NotACondition = "not-a-condition", "this is not true or false";

    /// Only a map can be read with `#`. Declare the column as `map[]` in the LOAD. If the column is a bag of maps,
    /// FLATTEN it first.
    NotAMap = "not-a-map", "`#` follows a value that is not a map";

    /// LIMIT and SAMPLE need one value for the whole relation. Use a constant, or a column of a relation that has one
    /// row, such as `totals.n`.
    NotAScalar = "not-a-scalar", "LIMIT or SAMPLE is given a column";

    /// The file contains binary data, or text in UTF-16. Save the script as UTF-8.
    NotText = "not-text", "the file is not a script";

    /// During the run, some text could not be converted to its column's type, such as `n/a` in an int column. Pig
    /// replaces such a value with null and continues. The message gives the number of values and the first one.
    NulledByCast = "nulled-by-cast", "values became null";

    /// Pig cannot read curly quotes, long dashes, no-break spaces, `//` comments, `grunt>` prompts or a byte order
    /// mark. The fix replaces each of them with the Pig Latin that was meant.
    PastedText = "pasted-text", "a character or prefix came from a web page";

    /// During the run, REGEX_EXTRACT returned only null, MATCHES was never true, or a loader that uses a pattern
    /// returned no rows. MATCHES and REGEX_EXTRACT_ALL must match the whole text, so write `MATCHES '.*error.*'` to
    /// find a word. Write each backslash in a pattern twice, as in `'\\d+'`.
    PatternMatchedNothing = "pattern-matched-nothing", "a regular expression matched no value";

    /// The script is valid according to Pig's manual, but the configured release refuses or misreads it. The message
    /// says how to write it another way.
    PigBug = "pig-bug", "this meets a bug in Pig";

    /// Positions count from `$0`, so the last of three columns is `$2`.
    PositionOutOfRange = "position-out-of-range", "there is no column at this position";

    /// OTHERWISE evaluates the other branches' conditions again, so those conditions must not call a function such as
    /// RANDOM, whose result changes. Compute the value in a FOREACH first.
    RandomOtherwise = "random-otherwise", "OTHERWISE follows a condition that changes";

    /// An expression can use only the fields of its own input. To use another relation, GROUP it to get a bag, or JOIN
    /// it. If the relation has one row, read a value from it as `relation.column`.
    RelationAsValue = "relation-as-value", "a relation stands where a field should";

    /// The DEFINE of a command may have each of SHIP, CACHE, INPUT, OUTPUT and STDERR only once. Put all the files in
    /// one clause, as in `SHIP('a.py', 'b.py')`.
    RepeatedClause = "repeated-clause", "a command has a clause twice";

    /// The inputs of a JOIN, COGROUP, CROSS or UNION must be different relations. To use a relation twice, make a copy:
    ///
    /// ```pig
    /// b = FOREACH a GENERATE *;
    /// pairs = JOIN a BY id, b BY parent_id;
    /// ```
    RepeatedInput = "repeated-input", "an operator reads one relation twice";

    /// A keyword such as `order`, `input`, `output` or `sample` cannot be the name of an alias or a field, in any
    /// letter case. Choose another name.
    ReservedWord = "reserved-word", "a keyword is used as a name";

    /// The AS clause has a different number of fields from the value, or types that are incompatible with the value's.
    /// Give one name for each column that the value produces.
    SchemaMismatch = "schema-mismatch", "AS does not fit the value";

    /// A script, macro file or parameter file has bytes in another encoding, such as Latin-1, outside its comments. In
    /// a UTF-8 locale Pig reads each such byte as U+FFFD, so `'café'` matches nothing. Save the file as UTF-8, or write
    /// the character as an escape such as `\u00e9`.
    ScriptEncoding = "script-encoding", "a script is not in UTF-8";

    /// A nested alias has the same name as a field of a bag. Inside the block, Pig reads the name as the alias and not
    /// as the field. Rename the alias, or refer to the field by its position.
    ShadowedField = "shadowed-field", "a nested alias hides a field";

    /// Pig concatenates the items of a GENERATE. If FLATTEN gets a null, or a tuple that is shorter or longer than its
    /// schema, the later columns end up under the wrong names. Keep the tuple in one column and select its fields, as
    /// in `t.$0`, or put the FLATTEN last.
    ShiftedColumns = "shifted-columns", "FLATTEN gave more or fewer columns than the schema says";

    /// Pig fills the missing fields with nulls. Check the data for blank lines, a different delimiter, or line breaks
    /// inside quoted values.
    ShortRows = "short-rows", "rows had fewer fields than the schema";

    /// Tests and previews do not change anything on disk, so they skip `sh` and any command that snout cannot run. The
    /// rows do not show the effects of the skipped command. If the command creates a file that the script loads, give
    /// rows for that LOAD in the fixture, or run the command once yourself.
    SkippedCommand = "skipped-command", "a test or preview did not run a command";

    /// One statement stores `(id, price)`, and another loads that path `AS (id, coupon, price)`, so the prices land in
    /// `coupon`. The two differ in the number or order of their columns, in the delimiter or format, or in a type that
    /// loses values. Change the LOAD or the STORE so that they agree. A LOAD may rename columns, and may read only the
    /// leading ones.
    StoreLoadMismatch = "store-load-mismatch", "a LOAD does not read what the STORE wrote";

    /// Pig cannot parse the statement, and the message says what was expected. Every statement must end with `;`,
    /// except for a Grunt command such as DUMP.
    SyntaxError = "syntax-error", "this is not Pig Latin";

    /// Pig 0.17 uses the time zone rules of March 2016, and snout does the same. Those rules lack later changes, such
    /// as Turkey's in 2016, Brazil's in 2018 and Mexico's in 2023, and newer names such as `Europe/Kyiv`. Use an offset
    /// such as `+03:00` instead. See [time zones](functions.md#time-zones).
    TimeZone = "time-zone", "Pig's rules for this time zone are out of date";

    /// The test ran for longer than its time limit. Raise `timeout` in the fixture, or pass `--timeout`.
    TimedOut = "timed-out", "a test reached its time limit";

    /// The two operands of an operator, or the branches of `?:` or CASE, have no common type. Cast one of them. To join
    /// text, write `CONCAT(a, b)` rather than `a + b`.
    TypeMismatch = "type-mismatch", "these types do not go together";

    /// An alias must be assigned before it is used, and aliases are case-sensitive. A macro can use only the relations
    /// that are passed to it.
    UndefinedAlias = "undefined-alias", "no relation has this name";

    /// Define the macro, or IMPORT the file that defines it, before the call.
    UndefinedMacro = "undefined-macro", "no macro has this name";

    /// Two corresponding columns have no common type, or UNION ONSCHEMA has an input without a schema or a column
    /// without a name. Cast and name the columns in a FOREACH first.
    UnionMismatch = "union-mismatch", "the inputs of a UNION do not fit";

    /// DEFINE the command before the STREAM, or write the program itself in backticks after THROUGH.
    UnknownCommand = "unknown-command", "STREAM names a command that is not defined";

    /// A GROUP moves the fields into a bag, so `price` becomes `sales.price`:
    ///
    /// ```pig
    /// by_shop = GROUP sales BY shop;
    /// totals = FOREACH by_shop GENERATE group, SUM(sales.price);
    /// ```
    ///
    /// Field names are also case-sensitive, and a FOREACH keeps only the fields that it generates. `snout describe`
    /// shows the fields of each relation.
    UnknownField = "unknown-field", "the input has no such field";

    /// Function names are case-sensitive: write `COUNT` and `PigStorage`, not `count` and `pigstorage`. Your own
    /// function needs a REGISTER statement, and its name must include its package or namespace.
    UnknownFunction = "unknown-function", "no function or loader has this name";

    /// snout reports a key that it does not know, because a misspelt key would leave something untested. See
    /// [the keys of a fixture](testing.md#keys).
    UnknownKey = "unknown-key", "a fixture has a key that means nothing";

    /// Check the spelling of the parameter in the fixture. Parameter names are case-sensitive.
    UnknownParameter = "unknown-parameter", "a fixture sets a parameter that the script does not have";

    /// Check the spelling of the alias or path in the fixture. See
    /// [what `given` and `expect` can name](testing.md#given-and-expect).
    UnknownRelation = "unknown-relation", "a fixture names an alias or path that the script does not have";

    /// A [stub's key](testing.md#stubs) must be the name that the script uses, or the class that a DEFINE refers to.
    UnknownStub = "unknown-stub", "a fixture has a stub for code that the script does not use";

    /// PigStorage does not quote values, so loading this output again gives different columns or rows. Choose another
    /// delimiter, or store with piggybank's CSVExcelStorage and `'YES_MULTILINE'`. FixedWidthStorer has a similar
    /// problem: it writes spaces in place of a value that is wider than its column.
    UnloadableOutput = "unloadable-output", "a stored value has the delimiter or a line break in it";

    /// An entry in `snout.toml` has no effect: it names a file that does not exist, or its pattern matches no script.
    /// Correct the path, which is relative to `snout.toml`, or remove the entry.
    UnmatchedSetting = "unmatched-setting", "an entry in snout.toml matches no file";

    /// A jar, class file or script file is damaged or exceeds a limit, so snout does not check its functions. A jar of
    /// only a few hundred bytes is often a Git LFS pointer or a failed download.
    UnreadableCode = "unreadable-code", "a registered file cannot be read";

    /// snout could not read this Oozie workflow or shell script, so the scripts that it launches lack its parameters.
    UnreadableLauncher = "unreadable-launcher", "a launcher cannot be read";

    /// The imported file was not found, so snout cannot check the calls of its macros. Correct the path, or tell snout
    /// where the macro files are in `snout.toml`.
    UnseenImport = "unseen-import", "an imported file was not found";

    /// The columns are unseen: Pig would know them, but snout does not, because a jar, table, imported file or
    /// parameter is missing. Add a `schema` beside the rows or the stub in the fixture.
    UnseenSchema = "unseen-schema", "a fixture must say which columns it gives";

    /// The script uses a parameter that has no value. Pass `-p NAME=value`, add a `%default` to the script, or set the
    /// parameter under `[params]` in `snout.toml`. This is an error only under `--strict` and in a run.
    UnsetParameter = "unset-parameter", "a parameter has no value";

    /// A function's class must be public, must not be abstract, must give EvalFunc a type argument, and must have a
    /// constructor that takes the arguments of its DEFINE.
    UnusableClass = "unusable-class", "Pig cannot make an instance of this class";

    /// snout runs one reducer, so it does not call the partitioner and writes one part file. With several reducers, Pig
    /// writes the same rows divided among several files.
    UnusedPartitioner = "unused-partitioner", "PARTITION BY has no effect here";

    /// `snout check --upgrade-to 0.18` reports each place whose rows, schema or validity differ between the configured
    /// Pig release and that one. Where there is a rewrite that works on both releases, the finding offers it.
    Upgrade = "upgrade", "another Pig release treats this differently";

    /// When you trust a project, snout runs the same user code that Pig runs while it checks a script, such as
    /// `outputSchema()` or a registered file. That code raised an error, which would also stop Pig.
    UserCodeFailed = "user-code-failed", "a function or script failed when it was asked for its schema";

    /// snout needs another program to ask the code for its schema, such as Java with Pig's jars, and that program is
    /// missing or did not answer. The schema stays unseen, so snout does not check anything that depends on it.
    UserCodeUnchecked = "user-code-unchecked", "a function or script could not be asked for its schema";

    /// The number of rows differs from the fixture's. If the script is right, `snout test --update` records the new
    /// count.
    WrongCount = "wrong-count", "a relation has another number of rows than the test expects";

    /// The script failed, but its error does not match the fixture's `fails`. That value must be a part of the error
    /// message, Pig's error number, or `true`.
    WrongFailure = "wrong-failure", "the script fails in another way than the test expects";

    /// A loader, a storer and a function are not interchangeable. `snout explain NAME` shows which of them a name is.
    WrongKindOfFunction = "wrong-kind-of-function", "this class does another job";

    /// One of your functions returned a value of a different type from the one in its schema, and a later statement
    /// computes with the value. Pig does not convert the value, so later functions may return null or fail. Return the
    /// declared type, or correct the schema.
    WrongResultType = "wrong-result-type", "a function returned another type than it declares";

    /// The table in the message shows the missing, extra and changed rows. If the script is right,
    /// `snout test --update` records the new rows.
    WrongRows = "wrong-rows", "a relation has other rows than the test expects";

    /// The relation's schema differs from the fixture's. If the script is right, `snout test --update` records the new
    /// schema.
    WrongSchema = "wrong-schema", "a relation has another schema than the test expects";
}
