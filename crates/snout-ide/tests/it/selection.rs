use snout_ide::{RunScope, is_illustrate, relation_at, selected_relations};
use snout_syntax::TextRange;

use crate::fixture::{SHOP, analysed, unmarked};

/// Two marks make a selection. Each relation is spelled with the number of the statement that makes it.
#[track_caller]
fn check(fixture: &str, expected: &str) {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    let found: Vec<String> = analysed(&text, |analysis| {
        let selected = selected_relations(analysis, TextRange::new(marks[0], marks[marks.len() - 1]));
        selected.iter().map(|one| format!("{} {}", one.alias, analysis.statement_of(one.node))).collect()
    });
    assert_eq!(found.join(", "), expected, "{fixture}");
}

#[test]
fn a_selection_gives_what_its_statements_define() {
    check("▮a = LIMIT sales 1;\n▮b = LIMIT a 1;", "a 3");
    check("a = LIMIT sa▮les 1;\na = LI▮MIT a 1;\nb = LIMIT a 1;", "a 3, a 4");
    check("▮SPLIT sales INTO a IF id > 1, b OTHERWISE;▮", "a 3, b 3");
    check("▮a = sales;▮", "a 0");
    check("▮a = CUBE sales BY CUBE(id);▮", "a 3");
    check("DEFINE m(r) RETURNS o { t = LIMIT $r 2; $o = LIMIT t 1; };\n▮a = m(sales);▮", "a 6");
    check("▮-- nothing\nREGISTER 'a.jar';▮", "");
}

#[test]
fn a_command_or_store_gives_what_it_reads() {
    check("▮DUMP shops;▮", "shops 1");
    check("▮STORE sales INTO 'out';▮", "sales 0");
    check("▮a = LIMIT sales 1;\nDESCRIBE a;\nDUMP a;▮", "a 3");
}

#[test]
fn a_cursor_selects_its_statement_or_line() {
    check("a = LIMIT sales 1; ▮b = LIMIT a 1;", "b 4");
    check("a = LIMIT sales 1;▮\r\nb = LIMIT a 1;", "a 3");
    check("a = LIMIT sales 1;\n▮\nb = LIMIT a 1;", "");
}

#[test]
fn each_scope_of_a_run_has_its_own_relations() {
    analysed(&format!("{SHOP}broken = FILTER sales BY absent > 1;\nDUMP shops;"), |analysis| {
        let aliases = |scope: RunScope, alias| -> Vec<String> {
            let selected = scope.relations(analysis, alias);
            selected.iter().map(|one| one.shown_alias(analysis.alias(one.node)).to_string()).collect()
        };
        assert_eq!(aliases(RunScope::Live, None), ["sales", "shops", "by_shop"]);
        assert_eq!(aliases(RunScope::Live, Some("sales")), ["sales"]);
        assert_eq!(aliases(RunScope::Outputs, None), ["shops"]);
    });
}

#[test]
fn a_cursor_finds_an_alias_or_an_illustrate() {
    let (text, marks) = unmarked(&format!("{SHOP}▮ILLUSTRATE sho▮ps;\n▮DUMP shops;"));
    analysed(&text, |analysis| {
        assert!(is_illustrate(analysis, TextRange::empty(marks[0])));
        assert!(!is_illustrate(analysis, TextRange::empty(marks[2])));
        assert_eq!(relation_at(analysis, marks[1]).unwrap().alias, "shops");
        assert_eq!(relation_at(analysis, marks[2]), None);
    });
}
