//! Signature help, hints, rewrites, and the structure of a script.

use snout_analysis::{Answer, analyze};
use snout_ide::*;
use snout_syntax::{Edit, FileId, Span, TextRange, TextSize, apply_edits};

use crate::fixture::{SHOP, analysed, unmarked, with_files};

fn at_mark<T>(fixture: &str, look: impl FnOnce(&snout_analysis::Analysis, &str, TextSize) -> T) -> T {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    analysed(&text, |analysis| look(analysis, &text, marks[0]))
}

fn edited(text: &str, edits: impl IntoIterator<Item = (TextRange, String)>) -> String {
    let edits = edits.into_iter().map(|(range, text)| Edit { at: Span { file: FileId::SCRIPT, range }, text });
    apply_edits(text, &edits.collect::<Vec<_>>())
}

#[test]
fn signature_help_marks_the_argument_in_hand() {
    for (fixture, expected) in [
        ("x = FOREACH sales GENERATE SUBSTRING(shop, ▮", Some("start: int")),
        ("x = FOREACH sales GENERATE SUBSTRING(CONCAT(shop, ','), 1, (id + ▮));", Some("end: int")),
        ("DEFINE cut SUBSTRING(); x = FOREACH sales GENERATE cut(▮);", Some("text: chararray")),
        ("x = LOAD 'x' USING PigStorage('▮');", Some("delimiter")),
        ("DEFINE m(rows, n) RETURNS o { $o = LIMIT $rows $n; };\nx = m(sales, ▮", Some("n")),
        ("x = FOREACH sales GENERATE UPPER(shop), ▮", None),
        ("x = FILTER sales BY (▮", None),
    ] {
        let help = at_mark(fixture, |analysis, _, offset| signature_help(analysis, offset, &|_| None));
        let form = help.as_ref().map(|help| &help.signatures[help.active]);
        assert_eq!(form.map(|form| &form.label[form.parameters[form.active.unwrap()]]), expected, "{fixture}");
    }
}

#[test]
fn completion_puts_first_what_fits() {
    for (fixture, first) in [
        ("x = FOREACH by_shop GENERATE SUM(▮", "sales"),
        ("y = FOREACH sales GENERATE shop, price; g = GROUP y ALL; x = FOREACH g GENERATE SUM(y.▮", "price"),
        ("x = FOREACH sales GENERATE UPPER(▮", "shop"),
        ("x = FILTER sales BY price > ▮", "price"),
        ("x = FILTER sales BY 'a' == ▮", "shop"),
        ("x = FILTER shops BY site.town == site.▮", "town"),
        ("x = FILTER shops BY id == site.▮", "zip"),
        ("%default DAY 1\nx = LOAD 'in/$▮';", "$DAY"),
        ("%default DAY 1\nx = LOAD 'in/${D▮", "DAY"),
        ("y = LOAD '$IN'; x = LOAD $▮", "$IN"),
    ] {
        let items = at_mark(fixture, |analysis, _, offset| complete(analysis, offset).items);
        assert_eq!(items.first().map(|item| item.label.as_str()), Some(first), "{fixture}");
    }
}

#[test]
fn a_path_is_recognised_while_it_is_typed() {
    for (fixture, expected) in [
        ("%default D data\nx = LOAD '$D/2020/pa▮';", Some(("data/2020/", "pa"))),
        ("IMPORT '▮", Some(("", ""))),
        ("STORE sales INTO 'out/▮' USING PigStorage();", Some(("out/", ""))),
        ("x = FILTER sales BY shop == 'a▮';", None),
        ("x = LOAD 'a'▮;", None),
    ] {
        at_mark(fixture, |analysis, text, offset| {
            let typed = typed_path(analysis, offset);
            assert_eq!(typed.as_ref().map(|typed| (&*typed.folder, &text[typed.range])), expected, "{fixture}");
        });
    }
}

#[test]
fn hover_tells_of_origins_parameters_and_keywords() {
    for (fixture, expected) in [
        ("x = FOREACH by_shop GENERATE SUM(sales.▮price);", "It comes from the LOAD of `sales` on line 1."),
        ("x = FOREACH by_shop GENERATE ▮group;", "It comes from `shop` of the LOAD of `sales` on line 1."),
        (
            "x = FOREACH sales GENERATE id * price AS n;\ny = ORDER x BY ▮n;",
            "the FOREACH on line 4, which makes it of `id`, `price`.",
        ),
        ("%default N 3\nx = LIMIT sales $▮N;", "$N = 3\n\nThe %default on line 4 gives it."),
        ("x = LOAD '▮$IN';", "It has no value here."),
        ("%declare N 1\n%default ▮N 3\n", "This default is not used"),
        ("x = fil▮ter sales BY id > 1;", "Keeps the rows whose condition is true."),
        ("▮DUMP sales;", "prints its rows"),
    ] {
        let found = at_mark(fixture, |analysis, _, offset| hover(analysis, offset, &|_| None)).unwrap().contents.plain;
        assert!(found.contains(expected), "{fixture}\n{found}");
    }
    for keyword in snout_syntax::KEYWORDS {
        assert!(
            at_mark(&format!("x = 1 ▮{keyword};"), |analysis, _, at| hover(analysis, at, &|_| None)).is_some(),
            "{keyword}"
        );
    }
}

#[test]
fn hints_show_columns_names_and_values() {
    let text = "%default N 3\na = LOAD '$IN' AS (id:int, s);\nb = FOREACH a GENERATE $1, $0 + $N;\nc = LOAD 'c';
DEFINE m(r) RETURNS o { $o = ORDER $r BY $0; };\nd = m(a); e = m(b);";
    let found = analysed(text, |analysis| hints(analysis, TextRange::up_to(TextSize::of(text))));
    let shown =
        edited(text, found.into_iter().map(|hint| (TextRange::empty(hint.offset), format!("«{}»", hint.label))));
    let expected = "%default N 3\na = LOAD '$IN' AS (id:int, s);
b = FOREACH a GENERATE $1«s», $0«id» + $N«=3»;«(s: bytearray, $1: int)»\nc = LOAD 'c';«no schema»
DEFINE m(r) RETURNS o { $o = ORDER $r BY $0; };\nd = m(a);«(id: int, s: bytearray)» e = m(b);«(s: bytearray, $1: int)»";
    assert_eq!(shown, expected);
}

/// The fixture after its only rewrite, which must leave no error.
fn rewritten(fixture: &str, data: &str) -> Option<String> {
    let text = at_mark(fixture, |analysis, text, offset| {
        Some(edited(text, rewrites(analysis, offset, &|_| Answer::Output(data.into())).pop()?.edits))
    })?;
    analysed(&text, |analysis| assert!(!analysis.diagnostics.iter().any(|found| found.is_error()), "{text}"));
    Some(text[SHOP.len()..].to_owned())
}

#[test]
fn stars_and_positions_become_names_that_nothing_hides() {
    for (fixture, expected) in [
        (
            "j = CROSS sales, shops; x = FOREACH j GENERATE ▮*;",
            Some("j = CROSS sales, shops; x = FOREACH j GENERATE sales::id, shop, price, shops::id, site;"),
        ),
        ("x = FOREACH sales GENERATE ▮shop .., 1;", Some("x = FOREACH sales GENERATE shop, price, 1;")),
        (
            "x = FOREACH by_shop GENERATE ▮$0, SUM($1.$2);",
            Some("x = FOREACH by_shop GENERATE group, SUM(sales.price);"),
        ),
        ("x = FOREACH sales { id = 1; GENERATE ▮$0, $1; };", Some("x = FOREACH sales { id = 1; GENERATE $0, shop; };")),
        ("a = LOAD 'a'; x = FOREACH a GENERATE ▮*, $1;", None),
    ] {
        assert_eq!(rewritten(fixture, "").as_deref(), expected);
    }
}

#[test]
fn a_loads_clauses_are_written_from_its_data() {
    let csv = "org.apache.pig.piggybank.storage.CSVExcelStorage";
    for (data, clauses) in [
        ("1\ta,b\t2.5\n3000000000\tc,d\t4\n", "PigStorage('\\t') AS (c0:long, c1:chararray, c2:double)".to_owned()),
        ("007;true\r\n\r\n12;FALSE\r\n", "PigStorage(';') AS (c0:chararray, c1:boolean)".to_owned()),
        ("1,\"a, b\"\n2,c\n", format!("{csv}(',') AS (c0:int, c1:chararray)")),
        (
            "\u{feff}order,Unit price,名\n1,2.5,a\n2,,b\n",
            format!(
                "{csv}(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER') AS (order_:int, Unit_price:double, c2:chararray)"
            ),
        ),
    ] {
        for fixture in ["x = ▮LOAD 'x';", "x = ▮LOAD 'x' USING PigStorage('|');"] {
            assert_eq!(rewritten(fixture, data), Some(format!("x = LOAD 'x' USING {clauses};")));
        }
    }
    assert_eq!(rewritten("x = ▮LOAD 'x' AS (a);", "1\n"), None);
    assert_eq!(rewritten("x = ▮LOAD 'x';", ""), None);
}

#[test]
fn the_expansion_is_a_script_without_parameters_or_macros() {
    let library = "DEFINE top(r, n) RETURNS o { t = DISTINCT $r; $o = LIMIT t $n; };";
    let text = "%default N 3\nIMPORT 'lib.pig';\na = LOAD 'x';\nb = top(a, $N);\nDUMP b;";
    with_files(text, &[("lib.pig", library)], |db, script| {
        let expected = "-- IMPORT 'lib.pig';\na = LOAD 'x';\n-- b = top(a, 3);\nmacro_top_t_0 = DISTINCT a;\nb = LIMIT macro_top_t_0 3;\nDUMP b;\n";
        assert_eq!(expansion(analyze(db, script)).unwrap(), expected);
        let found = links(analyze(db, script), script.answers(db));
        assert_eq!(found.iter().map(|link| &text[link.range]).collect::<Vec<_>>(), ["lib.pig", "x"]);
    });
    assert_eq!(analysed(SHOP, expansion), None);
}

const JOB: &str = "-- Two lines\n-- of comment\n%default N 3\nDEFINE m(r) RETURNS o {\n  $o = LIMIT $r $N;\n};
a = LOAD 'x' AS (id:int);\ng = GROUP a ALL;\nb = FOREACH g {\n  d = DISTINCT a;\n  GENERATE COUNT(d.id) + 1 AS n;\n};\nc = m(b);";

#[test]
fn the_outline_nests_fields_and_bodies() {
    let line = |entry: &OutlineEntry| {
        let children: Vec<&str> = entry.children.iter().map(|child| child.name.as_str()).collect();
        format!("{} {} [{}]", entry.name, entry.detail, children.join(" "))
    };
    let found: Vec<String> = analysed(JOB, outline).iter().map(line).collect();
    assert_eq!(found, ["N 3 []", "m (r) [$o]", "a LOAD [id]", "g GROUP []", "b FOREACH [d n]", "c m []"]);
}

#[test]
fn what_spans_lines_folds_and_a_selection_grows() {
    let starts: Vec<_> = analysed(JOB, folds).iter().map(|fold| JOB[fold.range].lines().next().unwrap()).collect();
    assert_eq!(starts, ["-- Two lines", "DEFINE m(r) RETURNS o {", "{", "b = FOREACH g {", "{"]);
    let offset = TextSize::of(&JOB[..JOB.find("id) +").unwrap()]);
    let grown: Vec<_> =
        analysed(JOB, |analysis| selection_ranges(analysis, offset)).iter().map(|range| &JOB[*range]).collect();
    assert_eq!(grown[..6], ["id", "d.id", "(d.id)", "COUNT(d.id)", "COUNT(d.id) + 1", "COUNT(d.id) + 1 AS n"]);
    assert_eq!(grown.last(), Some(&JOB));
}

#[test]
fn names_are_coloured_by_what_they_are() {
    let names = analysed(JOB, coloured_names);
    let of =
        |kind| names.iter().filter(|name| name.kind == kind).map(|name| &JOB[name.range]).collect::<Vec<_>>().join(" ");
    assert_eq!(of(NameKind::Alias), "a g a b g d d c b");
    assert_eq!(of(NameKind::Field), "id a id n");
    assert_eq!(of(NameKind::Parameter), "N r o $o $r $N");
    assert_eq!([of(NameKind::Macro), of(NameKind::Function)], ["m m", "COUNT"]);
}
