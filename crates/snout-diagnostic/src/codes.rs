//! Every kind of finding that is not a lint rule's. docs/diagnostics.md is generated from this list.

use crate::code::codes;

codes! {
    /// After a JOIN, CROSS or FLATTEN, a short name such as `id` may fit both `a::id` and `b::id`. Write the prefix.
    AmbiguousField = "ambiguous-field", "a name fits several fields";

    /// Here the type after AS changes only the schema. The value stays what it was, and the job fails when something
    /// computes with it. Write a cast.
    AsDoesNotCast = "as-does-not-cast", "AS names a type without converting to it";

    /// In `a .. b`, the column `a` must not come after `b`. Swap them.
    BackwardRange = "backward-range", "a range of columns runs backwards";

    /// Their number or their types fit none of its forms. `snout explain NAME` lists the forms. An aggregate needs a
    /// bag, so GROUP first.
    BadArguments = "bad-arguments", "a function or loader cannot take these arguments";

    /// Pig cannot cast to bytearray, between a bag and a single value, or between chararray and datetime. Use a
    /// function such as ToDate or ToString, or FLATTEN.
    BadCast = "bad-cast", "there is no cast between these types";

    /// A quote between the backticks is never closed. Close it.
    BadCommand = "bad-command", "a streamed command cannot be read";

    /// A number does not fit its type, or the tuples of a bag constant hold types that do not go together. A whole
    /// number beyond 2147483647 needs an `L`.
    BadConstant = "bad-constant", "Pig cannot read this constant";

    /// A dimension must be a named column that is not a bag or map, and may stand only once. Compute and name it in a
    /// FOREACH first.
    BadDimension = "bad-dimension", "this cannot be a dimension of CUBE or ROLLUP";

    /// A key of GROUP, JOIN or ORDER holds a bag or map, or is a range whose columns Pig cannot count. Use simple
    /// values, and give the input a schema.
    BadKey = "bad-key", "this cannot be a key";

    /// It is defined twice or inside another macro, calls itself, or holds something that only a script may hold, such
    /// as a Grunt command. One file that is imported under two spellings defines its macros twice.
    BadMacro = "bad-macro", "a macro's definition is not allowed";

    /// It has another number of arguments or results than the definition. Make them agree.
    BadMacroCall = "bad-macro-call", "a call does not fit its macro";

    /// A `-p` flag or a line of a parameter file is `NAME=value`, and `%default` and `%declare` take a name, a blank
    /// and a value. Put a value with blanks in single quotes. In a file, a value that starts with a digit or a sign
    /// such as `/` runs to the end of its line, with any blanks and `#` comment there.
    BadParameter = "bad-parameter", "a parameter's definition is malformed";

    /// A list of paths has an empty entry, or a colon makes the start of a name look like a scheme such as `hdfs:`.
    BadPath = "bad-path", "Hadoop cannot read this path";

    /// A jar is registered without USING and AS. A script needs USING with `jython`, `streaming_python`, `javascript`,
    /// `jruby` or `groovy`.
    BadRegister = "bad-register", "this REGISTER is malformed";

    /// It has too many or too few cells, or a value of another type than its column. See [the forms of rows and
    /// values](testing.md#rows).
    BadRow = "bad-row", "a fixture's row does not fit the schema";

    /// Its path is relative to the fixture, and it must be [UTF-8 text](testing.md#row-files).
    BadRowFile = "bad-row-file", "a fixture's row file cannot be read";

    /// `relation.column` reads one value from a relation with one row. Read each column on its own.
    BadScalar = "bad-scalar", "a scalar reads several columns";

    /// A loader's argument or a declared schema is not a list of fields such as `name:chararray, age:int`. A
    /// function's output schema must be exactly one field, so several values go in a tuple: `t:(name:chararray,
    /// age:int)`.
    BadSchema = "bad-schema", "a schema in a string is malformed";

    /// `default_parallel` takes a whole number, and `debug` takes `on` or `off`.
    BadSetting = "bad-setting", "SET has a value that Pig refuses";

    /// The strategy is unknown, or does not support this number of inputs, this kind of outer join or these inputs.
    /// Leave it out to get the default, which supports all.
    BadStrategy = "bad-strategy", "this USING does not fit the JOIN or GROUP";

    /// The script may be fine for Pig, but it needs a function, storage format, command or remote path that snout
    /// cannot provide. The exit status is 3. Map the data to a local sample in `snout.toml`, or pass `--engine pig`.
    CannotRun = "cannot-run", "snout cannot run this";

    /// A cast keeps the name of its operand, so `age, (long)age` clashes too. Rename one with AS.
    DuplicateField = "duplicate-field", "two fields have one name";

    /// Its first line names Python or Ruby, so Pig runs it as a program. snout can neither check nor run the Pig Latin
    /// in its strings.
    EmbeddedPig = "embedded-pig", "the file is a program that embeds Pig";

    /// A `run` or `exec` leads back to a script that is already running. Pig has no conditions, so it would never end.
    EndlessRun = "endless-run", "a script runs itself";

    /// The command in a `%declare`, `%default` or parameter ended with a status other than 0, which stops Pig. Try it
    /// in bash.
    FailedCommand = "failed-command", "a backtick command failed";

    /// A run found the condition true for no row. A comparison with null is never true, and a bytearray beside an int
    /// is cut to an int.
    FilterKeptNothing = "filter-kept-nothing", "a FILTER dropped every row";

    /// A key is unknown or a value has the wrong form. The exit status is 2. See [configuration.md](configuration.md).
    InvalidConfiguration = "invalid-configuration", "`snout.toml` has a mistake";

    /// See [the keys](testing.md#keys). A test must expect something.
    InvalidFixture = "invalid-fixture", "a fixture's key has the wrong kind of value, or lacks another";

    /// A key with a dot, slash, `$` or `#` in it needs quotes. TOML has no null, so write `{}`.
    InvalidToml = "invalid-toml", "a fixture is not TOML";

    /// Pig's job would fail here too, most often with ERROR 1066. The message names the statement and, where they are
    /// known, the input line and the value.
    JobFailed = "job-failed", "a run failed";

    /// `pig -check` passes an outer join on an input without a schema, and a bag or map as a key. Running it does not.
    JobWillFail = "job-will-fail", "Pig accepts this, and fails when it builds the job";

    /// Jython is Python 2, and has no `pig_util`. Register the file `USING streaming_python`, or write it for Jython.
    JythonMismatch = "jython-mismatch", "a Python file was not written for Jython";

    /// Each input of a JOIN or COGROUP needs as many keys as the others, with types that can be compared. Cast the
    /// keys in the BY clause.
    KeyMismatch = "key-mismatch", "the keys of the inputs do not correspond";

    /// Pig loads a header as a row. FILTER it out, or load with piggybank's CSVExcelStorage and `SKIP_INPUT_HEADER`.
    LikelyHeader = "likely-header", "the first line looks like a header";

    /// PigStorage splits on tabs unless it is told otherwise. The message gives the USING clause that cuts the lines
    /// into the declared columns.
    LikelyWrongDelimiter = "likely-wrong-delimiter", "the delimiter does not fit the data";

    /// It nests or expands far beyond what real scripts do. The limits are listed in [cli.md](cli.md#limits).
    LimitExceeded = "limit-exceeded", "the script is past one of snout's limits";

    /// An input is absent, or none of its rows gets through every step, so snout made up [example
    /// rows](example-rows.md).
    MadeUpRows = "made-up-rows", "these rows are not from the data";

    /// Give the operator an alias in a statement of its own.
    MisplacedInline = "misplaced-inline", "an inline operator stands where Pig loses its columns";

    /// The run went on as Pig's would. Text must be in UTF-8, and a compressed file needs its ending in its name.
    /// JsonLoader needs one object on each line, with its values in the schema's order. A CSV value with a line break
    /// needs `'YES_MULTILINE'`. A broken `.pig_schema` is ignored. Avro and Parquet loaders leave out partition
    /// columns. [Warnings about data](data-warnings.md) lists the causes.
    MisreadFile = "misread-file", "Pig reads this data otherwise than it was meant";

    /// A parameter file, or under `--strict` and in a run the file of an IMPORT, REGISTER, SHIP, `run` or `exec`, is
    /// absent or cannot be read. See [where files are looked for](configuration.md#where-files-are-looked-for).
    MissingFile = "missing-file", "a file that the script needs is not there";

    /// Each name after RETURNS must be assigned in the body, as `$name = ...`. Write `RETURNS void` if there is none.
    MissingResult = "missing-result", "a macro never assigns its result";

    /// `JsonLoader()` and `PigStorage('\t', '-schema')` read the `.pig_schema` file that a STORE leaves beside the
    /// data. For other JSON, pass the schema as the argument: `JsonLoader('id:int, name:chararray')`. An AS clause
    /// does not replace it.
    MissingSchema = "missing-schema", "the loader needs a schema, and the data has none";

    /// It needs a backtick command, a STREAM or a user's function. Trust the workspace in the editor.
    NeedsTrust = "needs-trust", "a preview would run the script's own code";

    /// The search for [example rows](example-rows.md) found none. The condition may be impossible, or only too hard
    /// for it.
    NoExampleRows = "no-example-rows", "no example row gets through a statement";

    /// The test has `fails`, yet every STORE and DUMP was computed.
    NoFailure = "no-failure", "a test expects a failure, and the script succeeds";

    /// Only tuples and bags have fields. Declare the column as one in the LOAD, or write `m#'key'` for a map.
    NoFields = "no-fields", "a dot follows a value that has no fields";

    /// FILTER, ORDER, DISTINCT and LIMIT inside a FOREACH block work on a bag of the row. GROUP first, or declare the
    /// column as a bag.
    NotABag = "not-a-bag", "a nested operator needs a bag";

    /// FILTER, SPLIT, ASSERT and `?:` need a boolean. Pig does not take numbers or text as one, so write a comparison.
    NotACondition = "not-a-condition", "this is not true or false";

    /// Declare the column as `map[]` in the LOAD. For a bag of maps, FLATTEN it first.
    NotAMap = "not-a-map", "`#` follows a value that is not a map";

    /// They need one value for all rows: a constant, or a column of a one-row relation such as `totals.n`.
    NotAScalar = "not-a-scalar", "LIMIT or SAMPLE is given a column";

    /// It holds binary data, or text in UTF-16. Save it as UTF-8.
    NotText = "not-text", "the file is not a script";

    /// A run met text that cannot be read as the column's type. Pig makes it null and goes on. The message has the
    /// count and the first one.
    NulledByCast = "nulled-by-cast", "values became null";

    /// Curly quotes, long dashes, no-break spaces, `//` comments, `grunt>` prompts and a byte order mark are not Pig
    /// Latin. The fix replaces them with what was meant.
    PastedText = "pasted-text", "a character or prefix came from a web page";

    /// REGEX_EXTRACT gave only null, MATCHES was never true, or a loader gave no rows. MATCHES and REGEX_EXTRACT_ALL
    /// must match the whole text, and a backslash in a pattern is written twice.
    PatternMatchedNothing = "pattern-matched-nothing", "a regular expression matched no value";

    /// The script is right by Pig's manual, but Pig 0.17 refuses or misreads it. The message says how to write it
    /// another way.
    PigBug = "pig-bug", "this meets a bug in Pig 0.17";

    /// Positions count from `$0`, so the last of three columns is `$2`.
    PositionOutOfRange = "position-out-of-range", "there is no column at this position";

    /// OTHERWISE evaluates the other conditions again, so they may not call a function such as RANDOM. Compute the
    /// value in a FOREACH first.
    RandomOtherwise = "random-otherwise", "OTHERWISE follows a condition that changes";

    /// An expression sees only the fields of its input. GROUP the relation to get it as a bag, JOIN it, or read one
    /// value of a one-row relation as `relation.column`.
    RelationAsValue = "relation-as-value", "a relation stands where a field should";

    /// The DEFINE of a command takes each of SHIP, CACHE, INPUT, OUTPUT and STDERR once. Put all the files in one
    /// list.
    RepeatedClause = "repeated-clause", "a command has a clause twice";

    /// JOIN, COGROUP, CROSS and UNION need different relations. Make a copy: `b = FOREACH a GENERATE *;`.
    RepeatedInput = "repeated-input", "an operator reads one relation twice";

    /// Words such as `order`, `input`, `output` and `sample` cannot name an alias or field, in any letter case. Choose
    /// another name.
    ReservedWord = "reserved-word", "a keyword is used as a name";

    /// It has another number of fields, or types that cannot be reconciled. Give one name for each column that is
    /// produced.
    SchemaMismatch = "schema-mismatch", "AS does not fit the value";

    /// A script, macro file or parameter file has bytes from another encoding, such as Latin-1, outside its comments.
    /// Pig reads each as U+FFFD in a UTF-8 locale, so `'café'` matches nothing. Save the file as UTF-8, or write the
    /// character as an escape such as `\u00e9`.
    ScriptEncoding = "script-encoding", "a script is not in UTF-8";

    /// Inside a block, Pig takes the name for the alias and not for the bag's field. Rename the alias, or give the
    /// field by its position.
    ShadowedField = "shadowed-field", "a nested alias hides a field";

    /// Pig joins the items of a GENERATE end to end, so after a short or long tuple, or a null, the later columns are
    /// under the wrong names. Keep the tuple in a column and pick its fields, as in `t.$0`, or put the FLATTEN last.
    ShiftedColumns = "shifted-columns", "FLATTEN gave more or fewer columns than the schema says";

    /// Pig fills them up with nulls. Look for blank lines, another delimiter, or line breaks inside quoted values.
    ShortRows = "short-rows", "rows had fewer fields than the schema";

    /// Tests and previews change nothing on disk, so they skip `sh` and the commands that snout cannot run. The rows
    /// do not show the command's effects. If it makes a file that the script loads, give rows to that LOAD, or run the
    /// command once yourself.
    SkippedCommand = "skipped-command", "a test or preview did not run a command";

    /// The message says what was expected. A Grunt command such as DUMP needs no `;`, but every other statement does.
    SyntaxError = "syntax-error", "this is not Pig Latin";

    /// Pig 0.17 has the time zones of March 2016. It misses later changes, such as Turkey's in 2016, Brazil's in 2018
    /// and Mexico's in 2023, and does not know newer names such as `Europe/Kyiv`. snout follows Pig. Use an offset
    /// such as `+03:00`. See [time zones](functions.md#time-zones).
    TimeZone = "time-zone", "Pig's rules for this time zone are out of date";

    /// Raise `timeout` in the fixture, or pass `--timeout`.
    TimedOut = "timed-out", "a test reached its time limit";

    /// The sides of an operator, or the branches of `?:` or CASE, have no common type. Cast one, or join text with
    /// CONCAT.
    TypeMismatch = "type-mismatch", "these types do not go together";

    /// An alias must be assigned before it is used, and is case-sensitive. A macro sees only the relations that are
    /// passed to it.
    UndefinedAlias = "undefined-alias", "no relation has this name";

    /// Define it, or IMPORT its file, above the call.
    UndefinedMacro = "undefined-macro", "no macro has this name";

    /// Two columns have no common type, or UNION ONSCHEMA meets a column or an input without names. Cast and name them
    /// in a FOREACH first.
    UnionMismatch = "union-mismatch", "the inputs of a UNION do not fit";

    /// DEFINE the name first, or put the program between backticks.
    UnknownCommand = "unknown-command", "STREAM names a command that is not defined";

    /// Names are case-sensitive. A GROUP moves the fields into a bag, so that `price` becomes `sales.price`, and a
    /// FOREACH keeps only what it generates. `snout describe` shows what each relation has.
    UnknownField = "unknown-field", "the input has no such field";

    /// Names are case-sensitive: `COUNT` and `PigStorage`. A function of your own needs a REGISTER, and its package or
    /// namespace.
    UnknownFunction = "unknown-function", "no function or loader has this name";

    /// A misspelt key would otherwise leave something untested. See [the keys](testing.md#keys).
    UnknownKey = "unknown-key", "a fixture has a key that means nothing";

    /// Parameters' names are case-sensitive.
    UnknownParameter = "unknown-parameter", "a fixture sets a parameter that the script does not have";

    /// See [what `given` and `expect` can name](testing.md#given-and-expect).
    UnknownRelation = "unknown-relation", "a fixture names an alias or path that the script does not have";

    /// A [stub's key](testing.md#stubs) is the name in the script, or the class behind a DEFINE.
    UnknownStub = "unknown-stub", "a fixture has a stub for code that the script does not use";

    /// PigStorage does not quote, so the output loads back as other columns or rows. Choose another delimiter, or
    /// store with piggybank's CSVExcelStorage and `'YES_MULTILINE'`. FixedWidthStorer writes blanks for a value that
    /// is wider than its column.
    UnloadableOutput = "unloadable-output", "a stored value has the delimiter or a line break in it";

    /// A jar, class file or script file is damaged or past a limit, so its functions are not checked. A jar of a few
    /// hundred bytes is often a Git LFS pointer or a failed download.
    UnreadableCode = "unreadable-code", "a registered file cannot be read";

    /// An absent jar, table, import or parameter hides them. Add a `schema` beside the rows or the stub.
    UnseenSchema = "unseen-schema", "a fixture must say which columns it gives";

    /// This is an error only under `--strict` and in a run. Pass `-p NAME=value`, add a `%default`, or set it under
    /// `[params]` in `snout.toml`.
    UnsetParameter = "unset-parameter", "a parameter has no value";

    /// A function's class must be public and not abstract, give EvalFunc a type argument, and have a constructor for
    /// the arguments of its DEFINE.
    UnusableClass = "unusable-class", "Pig cannot make an instance of this class";

    /// snout runs one reducer, so it does not call the partitioner and writes one part file. With several reducers,
    /// Pig divides the same rows among several files.
    UnusedPartitioner = "unused-partitioner", "PARTITION BY has no effect here";

    /// With trust, snout runs what Pig runs while it checks, such as `outputSchema()` or a registered file. It raised
    /// an error, which stops Pig too.
    UserCodeFailed = "user-code-failed", "a function or script failed when it was asked for its schema";

    /// What would run it, such as Java or Pig's jars, is missing or did not answer. What depends on it stays opaque.
    UserCodeUnchecked = "user-code-unchecked", "a function or script could not be asked for its schema";

    /// If the script is right, `snout test --update` records the new count.
    WrongCount = "wrong-count", "a relation has another number of rows than the test expects";

    /// `fails` must be a part of the message, Pig's error number, or `true`.
    WrongFailure = "wrong-failure", "the script fails in another way than the test expects";

    /// A loader, a storer and a function cannot stand in for each other. Check the name with `snout explain`.
    WrongKindOfFunction = "wrong-kind-of-function", "this class does another job";

    /// A function of yours returned a value of another type than its schema says, and a later statement computes with
    /// the value. Pig does not convert it, so later functions may give null or fail. Return the declared type, or
    /// correct the schema.
    WrongResultType = "wrong-result-type", "a function returned another type than it declares";

    /// The table shows the missing, extra and changed rows. If the script is right, `snout test --update` records
    /// them.
    WrongRows = "wrong-rows", "a relation has other rows than the test expects";

    /// If the script is right, `snout test --update` records the new schema.
    WrongSchema = "wrong-schema", "a relation has another schema than the test expects";
}
