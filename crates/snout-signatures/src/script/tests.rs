use std::path::Path;

use super::{Language, ScriptFile, ScriptSource};
use crate::DeclaredOutput;

fn read(language: Language, text: &str) -> ScriptFile {
    let source = |path: &str, text: &str| ScriptSource { path: Path::new(path).into(), text: text.into() };
    let mut modules = |name: &str| match name {
        "rates" => Some(source("rates.py", "FACTOR = 2\ndef money(x): pass\ndef _private(): pass")),
        "circle" => Some(source("circle.py", "from circle import *\ndef around(): pass")),
        _ => None,
    };
    ScriptFile::read(source("udfs", text), language, &mut modules)
}

/// Each function as `name(parameters) output`, with `?` for what is not certain, and `...` if there may be more.
#[track_caller]
fn check(language: Language, text: &str, expected: &[&str]) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let file = read(language, &text);
        let lines = file.functions.iter().map(|(name, function)| {
            let output = match &function.output {
                DeclaredOutput::Type(ty) => ty.to_string(),
                DeclaredOutput::Written(schema) => format!("'{schema}'"),
                DeclaredOutput::Computed => "?".to_owned(),
            };
            match function.is_certain {
                true => format!("{name}({}) {output}", function.parameters.join(", ")),
                false => format!("{name}?"),
            }
        });
        assert_eq!(lines.chain(file.is_open.then(|| "...".to_owned())).collect::<Vec<_>>(), expected);
    }
}

#[track_caller]
fn check_problems(language: Language, text: &str, expected: &[(&str, &str, bool)]) {
    let problems = read(language, text).problems;
    let found: Vec<_> =
        problems.iter().map(|problem| (problem.code.name(), &text[problem.at], problem.is_fatal)).collect();
    assert_eq!(found, expected);
}

#[test]
fn jython_registers_every_global_function_but_schema_functions() {
    let text = "\
PAIR = 't:(a:int, ' + \"b:int)\"
@outputSchema('word:' 'chararray')
def loud(s, times=2):
    print 'loud', s
    def inner(): pass
@outputSchema(PAIR)
def pair(*args): pass
@outputSchemaFunction('shape')
def same(x): pass
@schemaFunction('shape')
def shape(input): pass
def helper(): pass
def __private(): pass
shout = loud
half = lambda n: n / 2
class Thing:
    def method(self): pass
";
    let expected = [
        "half(n) bytearray",
        "helper() bytearray",
        "loud(s, times=2) 'word:chararray'",
        "pair(*args) 't:(a:int, b:int)'",
        "same(x) ?",
        "shout(s, times=2) 'word:chararray'",
    ];
    check(Language::Jython, text, &expected);
}

#[test]
fn jython_follows_imports_that_it_can_read() {
    let text = "from rates import money as cash\nfrom os.path import join\nfrom java.util import *";
    check(Language::Jython, text, &["cash(x) bytearray", "join?"]);
    check(Language::Jython, "from rates import *", &["money(x) bytearray"]);
    check(Language::Jython, "from unknown import *", &["..."]);
    check(Language::Jython, "from circle import *", &["around() bytearray", "..."]);
}

#[test]
fn jython_leaves_open_what_only_running_can_tell() {
    check(Language::Jython, "@memo\n@outputSchema('a:int')\ndef f(): pass", &["f() ?"]);
    check(Language::Jython, "@outputSchema('a:%s' % kind)\ndef f(): pass", &["f() ?"]);
    check(Language::Jython, "S = 'a:int'\nS += ',b:int'\n@outputSchema(S)\ndef f(): pass", &["f() ?"]);
    check(Language::Jython, "def outputSchema(s): pass\n@outputSchema('a:int')\ndef f(): pass", &["f() ?"]);
    check(Language::Jython, "def f(): pass\noutputSchema('a:int')(f)", &["f() ?"]);
    check(Language::Jython, "f = make('x')", &["f?"]);
    check(Language::Jython, "globals()['f'] = len", &["..."]);
    check(Language::Jython, "if x:\n  @outputSchema('a:int')\n  def f(): pass\nelse:\n  def f(): pass", &["f() ?"]);
    assert!(read(Language::Jython, "def f(:\n").is_open);
}

#[test]
fn jython_skips_the_blocks_that_are_meant_for_tests() {
    let text = "\
if __name__ != '__lib__':
    def outputSchema(schema): return lambda f: f
@outputSchema('a:int')
def f(): pass
if __name__ == \"__main__\":
    def demo(): pass
";
    check(Language::Jython, text, &["f() 'a:int'"]);
}

#[test]
fn only_a_file_that_does_something_may_fail_to_load() {
    assert!(!read(Language::Jython, "'''Words.'''\nN = [1, 2]\n@outputSchema('a:int')\ndef f(x=1): pass").may_fail);
    for text in [
        "import missing",
        "N = 1 / 0",
        "def f(x=g()): pass",
        "def f(x: int): pass",
        "def f(:",
        "def f():\n    a = 1\n  b = 2",
    ] {
        assert!(read(Language::Jython, text).may_fail, "{text}");
    }
}

#[test]
fn problems_are_placed_in_the_file() {
    let bad = "@outputSchema('word:string')\ndef f(): pass";
    check_problems(Language::Jython, bad, &[("bad-schema", "'word:string'", true)]);
    check_problems(Language::StreamingPython, bad, &[("bad-schema", "word:string", false)]);
    check_problems(Language::JavaScript, "function f() {}\nf.outputSchema = 'a:';", &[("bad-schema", "'a:'", false)]);
    check_problems(Language::Jython, "def f(x): return f'{x}'", &[("jython-mismatch", "f'", false)]);
    check_problems(Language::Jython, "from pig_util import x", &[("jython-mismatch", "from pig_util import x", false)]);
    let twice = "@outputSchema('{(a, a)}')\ndef f(): pass";
    check_problems(Language::Jython, twice, &[("bad-schema", "'{(a, a)}'", true)]);
    let split = "@outputSchema(\n  'a:int')\ndef f(): pass";
    check_problems(Language::StreamingPython, split, &[("bad-schema", "@outputSchema(", true)]);
}

#[test]
fn streaming_python_pairs_lines() {
    let text = "\
from pig_util import outputSchema
@outputSchema(\"twice:int\")
def twice(n: int): pass
def plain(n): pass
# @outputSchema('old:long')

def commented (a, b): pass
";
    check(Language::StreamingPython, text, &["commented(a, b) 'old:long'", "twice(n: int) 'twice:int'"]);
}

#[test]
fn javascript_registers_global_functions() {
    let text = "\
var KIND = 'n:' + 'int', LIMIT = 3;
early.outputSchema = KIND;
function early(a, b) { function inner() {} }
var later = function (x) {};
later.outputSchema = \"t:(a:int)\";
bare = function () {};
function built() {}
built.outputSchema = ['a', 'int'].join(':');
var made = make();
";
    let expected = ["bare() bytearray", "built() ?", "early(a, b) 'n:int'", "later(x) 't:(a:int)'", "made?"];
    check(Language::JavaScript, text, &expected);
    check(Language::JavaScript, "function f() {}\n(function () { f.outputSchema = 'a:int'; })();", &["f() ?", "..."]);
}

#[test]
fn ruby_registers_methods_blocks_and_aggregates() {
    let text = "\
require 'pigudf'
class Text < PigUdf
  outputSchema \"title:chararray\"
  def title(word) end
  def vowels word, all = false
  end
  output_schema :vowels, 'vowels:long'
  outputSchemaFunction :shape
  def same(x) end
  def shape(input) end
  output_schema 'b:bag'
  def loose() end
  output_schema \"a:#{kind}\"
  def built() end
end
Year = PigUdf.evalfunc('year:int') do |day| end
IsOdd = PigUdf.filterfunc { |n| n.odd? }
class Total < AlgebraicPigUdf
  output_schema Schema.long
  def initial(n) end
end
";
    let expected = [
        "IsOdd(n) boolean",
        "Total(rows) long",
        "Year(day) 'year:int'",
        "built() ?",
        "loose() ?",
        "same(x) ?",
        "shape(input) bytearray",
        "title(word) 'title:chararray'",
        "vowels(word, all = false) 'vowels:long'",
    ];
    check(Language::Ruby, text, &expected);
    check(Language::Ruby, "require 'more_udfs'", &["..."]);
}

#[test]
fn documentation_comes_from_docstrings_and_comments() {
    let examples = [
        (Language::Jython, "def f():\n    '''Doubles.\n\n    Twice.\n    '''"),
        (Language::Jython, "# Licence.\n\n# Doubles.\n#\n# Twice.\n@outputSchema('a:int')\ndef f(): pass"),
        (Language::StreamingPython, "@outputSchema('a:int')\ndef f():\n  \"\"\"\n  Doubles.\n\n  Twice.\"\"\""),
        (Language::JavaScript, "/**\n * Doubles.\n *\n * Twice.\n */\nf.outputSchema = 'a:int';\nfunction f() {}"),
        (Language::Ruby, "class A < PigUdf\n  # Doubles.\n  #\n  # Twice.\n  outputSchema 'a:int'\n  def f() end\nend"),
    ];
    for (language, text) in examples {
        let function = &read(language, text).functions["f"];
        assert_eq!((function.documentation.as_str(), &text[function.at]), ("Doubles.\n\nTwice.", "f"), "{text}");
    }
}

#[test]
fn deep_nesting_is_left_open() {
    let text: String = (0..60).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    check(Language::Jython, &format!("{text}{}def f(): pass", " ".repeat(60)), &["..."]);
}

#[test]
fn copies_of_a_long_constant_are_left_to_a_run() {
    let copies: String = (0..100).map(|number| format!("C{number} = LONG\n")).collect();
    let text = format!("LONG = 'a:int{}'\n{copies}@outputSchema(C99)\ndef f(): pass", " ".repeat(100_000));
    assert_eq!(read(Language::Jython, &text).functions["f"].output, DeclaredOutput::Computed);
}
