//! The inputs of all the benchmarks. In each script, `▮` marks the use of a field, where the cursor is.

use std::path::Path;

use tempfile::TempDir;

use crate::table::grouped;

pub(crate) const SCRIPT: &str = "job.pig";
pub(crate) const EDITED_COPY: &str = "edited.pig";
const CURSOR: char = '▮';
const START: &str = "r0 = LOAD 'in' AS (id:long, name:chararray, total:double);\n";

/// A line, and a UTF-16 unit in it.
pub(crate) type Position = (usize, usize);

pub(crate) struct Workload {
    /// What its size counts.
    pub name: &'static str,
    size: usize,
    has_errors: bool,
    script: fn(usize) -> String,
}

pub(crate) const PIPELINE: Workload = Workload::sound("Lines", 1_000, |lines| pipeline(lines, "job"));
pub(crate) const COLUMNS: Workload = Workload::sound("Columns", 500, columns);
pub(crate) const SHAPES: [Workload; 9] = [
    Workload::sound("Macros inside macros", 9, nested_macros),
    Workload::sound("Macros, each called once", 100, macros),
    Workload::sound("JOINs that keep all columns", 20, joins),
    Workload::sound("UNIONs", 100, unions),
    Workload::sound("Aliases in one FOREACH", 200, block),
    Workload::sound("Parameters", 200, parameters),
    Workload::sound("Findings", 200, findings),
    Workload::sound("Findings on one line", 200, |count| format!("/* é */ {}", findings(count).replace('\n', " "))),
    Workload { name: "Errors", size: 200, has_errors: true, script: errors },
];

impl Workload {
    const fn sound(name: &'static str, size: usize, script: fn(usize) -> String) -> Workload {
        Workload { name, size, has_errors: false, script }
    }

    pub(crate) fn sizes(&self) -> [usize; 2] {
        [self.size, 10 * self.size]
    }

    pub(crate) fn title(&self) -> String {
        format!("{} ({})", self.name, grouped(self.size))
    }

    pub(crate) fn project(&self, size: usize) -> Project {
        Project::new(&(self.script)(size), self.has_errors)
    }
}

/// A folder with a script, a test of the pipeline's first stage, and every lint rule switched on.
pub(crate) struct Project {
    folder: TempDir,
    text: String,
    pub has_errors: bool,
    pub cursor: Position,
    pub first_field: Position,
}

impl Project {
    fn new(marked: &str, has_errors: bool) -> Project {
        let (cursor, text) = (end_of(marked.split(CURSOR).next().unwrap()), marked.replace(CURSOR, ""));
        let first_field = end_of(text.split_inclusive("AS (").next().unwrap());
        let project =
            Project { folder: TempDir::with_prefix("snout-bench-").unwrap(), text, has_errors, cursor, first_field };
        project.write(SCRIPT, &project.text);
        project.write("snout.toml", "rules = { all = 'warning' }");
        let rows = "given.spent0 = [[1, 2.0]]\ngiven.orders1 = [[1, 'pen', 3.0]]\nexpect.spent1 = [[1, 5.0]]";
        project.write("job.pigtest.toml", &format!("script = '{SCRIPT}'\n[[test]]\nname = 'adds up'\n{rows}"));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub(crate) fn with_edited_copy(self, from: &str, to: &str) -> Project {
        self.write(EDITED_COPY, &self.text.replace(from, to));
        self
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn position_of(&self, text: &str) -> Position {
        end_of(&self.text[..self.text.find(text).unwrap()])
    }
}

fn end_of(text: &str) -> Position {
    (text.matches('\n').count(), text.rsplit('\n').next().unwrap().encode_utf16().count())
}

/// Scripts of 30 lines in folders of 50. Each imports one of ten libraries.
pub(crate) fn workspace(scripts: usize) -> Project {
    let script = |number: usize| {
        let stages = pipeline(25, &number.to_string());
        format!(
            "IMPORT 'lib/{}.pig';\n{stages}best = largest(result, total);\nSTORE best INTO 'best/{number}';\n",
            number % 10
        )
    };
    let project = Project::new(&script(0), false);
    let library = "DEFINE largest(rows, key) RETURNS few {\n    sorted = ORDER $rows BY $key DESC;\n    \
        $few = LIMIT sorted 10;\n};\n";
    (0..10).for_each(|number| project.write(&format!("lib/{number}.pig"), library));
    (1..scripts).for_each(|number| project.write(&script_name(number), &script(number).replace(CURSOR, "")));
    project
}

pub(crate) fn script_name(number: usize) -> String {
    format!("team{}/job{number}.pig", number / 50)
}

/// A statement that nobody has typed yet, and a line of the pipeline before which it can stand.
pub(crate) fn new_statement(random: &mut fastrand::Rng, lines: usize) -> (usize, String) {
    let (stage, new) = (random.usize(..lines / 5), random.u32(..));
    let statement = match random.u8(..4) {
        0 => format!("a{new} = LOAD 'data/{new}' AS (f{new}:int, name:chararray); "),
        1 => format!("a{new} = FILTER spent{stage} BY (chararray)id MATCHES '{new}[0-9]+'; "),
        2 => format!("spent{stage} = FOREACH spent{stage} GENERATE *, ABS(total) AS f{new}; "),
        _ => format!("IMPORT 'lib{new}.pig'; "),
    };
    (1 + 5 * stage, statement)
}

/// `line` is given each number from 1, and the one before.
fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number, number - 1) + "\n").collect()
}

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(", ")
}

/// The end of a script, which reads the relation with this number.
fn ending(last: usize) -> String {
    format!("result = FILTER r{last} BY ABS(▮id) > 0;\nSTORE result INTO 'out';\n")
}

/// Each stage of five lines reads the one before.
fn pipeline(lines: usize, job: &str) -> String {
    let stages = lines / 5;
    let stage = |n: usize, last: usize| {
        let cursor = if n == stages.div_ceil(2) { "▮" } else { "" };
        format!(
            "orders{n} = LOAD 'orders/{job}/{n}' AS (customer:long, item:chararray, price:double);\n\
             dear{n} = FILTER orders{n} BY ABS({cursor}price) > {n} AND item IS NOT NULL;\n\
             both{n} = COGROUP dear{n} BY customer, spent{last} BY id;\n\
             spent{n} = FOREACH both{n} GENERATE group AS id, SUM(dear{n}.price) + SUM(spent{last}.total) AS total;\n\
             STORE spent{n} INTO 'spent/{job}/{n}';"
        )
    };
    let first = format!("spent0 = LOAD 'spent/{job}/0' AS (id:long, total:double);\n");
    format!("{first}{}result = spent{stages};\n", repeated(stages, stage))
}

fn columns(count: usize) -> String {
    let fields = |stem: &str| listed(count, |n| format!("{stem}{n}:int"));
    format!(
        "a = LOAD 'a' AS (id:long, {});\n\
         b = LOAD 'b' AS (key:long, {});\n\
         joined = JOIN a BY id LEFT OUTER, b BY key;\n\
         sums = FOREACH joined GENERATE id, {};\n\
         groups = GROUP sums BY id;\n\
         flat = FOREACH groups GENERATE FLATTEN(sums);\n\
         r0 = UNION ONSCHEMA a, flat;\n{}",
        fields("a"),
        fields("b"),
        listed(count, |n| format!("a{n} * b{n} AS product{n}")),
        ending(0)
    )
}

fn nested_macros(depth: usize) -> String {
    let define = |n, last| format!("DEFINE m{n}(r) RETURNS o {{ a = m{last}($r); $o = FILTER a BY total > {n}; }};");
    let first = "DEFINE m0(r) RETURNS o { $o = DISTINCT $r; };\n";
    format!("{START}{first}{}r1 = m{depth}(r0);\n{}", repeated(depth, define), ending(1))
}

fn macros(count: usize) -> String {
    let define =
        |n, _| format!("DEFINE m{n}(r, least) RETURNS o {{ a = FILTER $r BY id > $least; $o = DISTINCT a; }};");
    let calls = repeated(count, |n, last| format!("r{n} = m{n}(r{last}, {n});"));
    format!("{START}{}{calls}{}", repeated(count, define), ending(count))
}

/// Each JOIN adds two columns and lengthens the names of all others, so the schemas grow with the cube of the count.
fn joins(count: usize) -> String {
    let join =
        |n, last| format!("d{n} = LOAD 'd{n}' AS (k{n}:long, v{n}:int);\nr{n} = JOIN r{last} BY id, d{n} BY k{n};");
    format!("{START}{}{}", repeated(count, join), ending(count))
}

fn unions(count: usize) -> String {
    let union = |n, last| format!("{}r{n} = UNION r{last}, d{n};", START.replace("r0", &format!("d{n}")));
    format!("{START}{}{}", repeated(count, union), ending(count))
}

fn block(count: usize) -> String {
    let aliases = repeated(count, |n, _| format!("    f{n} = FILTER r0 BY total > {n};"));
    let counts = listed(count, |n| format!("COUNT(f{n}) AS n{n}"));
    let items = format!("    GENERATE group AS id, {counts}, MAX(r0.▮total) AS most;");
    format!("{START}g = GROUP r0 BY id;\nresult = FOREACH g {{\n{aliases}{items}\n}};\nSTORE result INTO 'out';\n")
}

fn parameters(count: usize) -> String {
    let declare = |n, _| format!("%default LEAST{n} {n}\n%declare NAME{n} `echo {n}`");
    let filter = |n, last| format!("r{n} = FILTER r{last} BY id > $LEAST{n} AND name != '$NAME{n}$UNSET{n}';");
    format!("{}{START}{}{}", repeated(count, declare), repeated(count, filter), ending(count))
}

fn findings(count: usize) -> String {
    let filter = |n, last| format!("r{n} = FILTER r{last} BY name == null OR $0 > {n} PARALLEL 2;");
    format!("{START}{}{}", repeated(count, filter), ending(count))
}

fn errors(count: usize) -> String {
    let mistake = |n: usize, _| match n % 4 {
        0 => format!("r{n} = FILTER r0 BY totl > {n};"),
        1 => format!("r{n} = FILTER absent{n} BY id > {n};"),
        2 => format!("r{n} = FOREACH r0 GENERATE uper(name), {n};"),
        _ => format!("r{n} = FILTER r0 BY id = {n};"),
    };
    format!("{START}{}{}", repeated(count, mistake), ending(0))
}
