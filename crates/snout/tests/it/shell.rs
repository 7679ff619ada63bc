use std::fs::File;

use crate::sandbox::{Output, Sandbox};

const LOAD: &str = "sales = LOAD 'sales.tsv' AS (shop:chararray, price:int);";

fn with_sales(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write("sales.tsv", "north\t3\nsouth\t9\n");
    sandbox
}

fn piped(sandbox: &Sandbox, arguments: &str, input: &str) -> Output {
    sandbox.write(".input", input);
    Output::of(sandbox.command(&format!("shell {arguments}")).stdin(File::open(sandbox.path(".input")).unwrap()))
}

#[test]
fn a_mistake_leaves_the_aliases_as_they_were_and_the_shell_goes_on() {
    let input = format!(
        "{LOAD}\ndear = FILTER sales\n  BY price > 5;\ndear = FOREACH sales GENERATE prise; DUMP sales;\n\
         dear = FOREACH sales GENERATE shop + 1;\ncheap = LOAD '$UNSET';\naliases\ndump dear\nquit\ndump sales\n"
    );
    let output = piped(&with_sales(&[]), "", &input).exits(1).prints("aliases: [sales, dear]\n(south,9)\n");
    let output = output.says("error[unknown-field]").says("<statement 3>:1:31").says("`UNSET` has no value");
    assert_eq!(output.stderr.matches("error[").count(), 3);
}

#[test]
fn pasted_prompts_line_ends_and_comments_make_no_difference() {
    let input = "\u{feff}-- read it\r\ngrunt> a = LOAD 'sales.tsv'\r\n>> AS (shop, price);\r\n/* two\r\nlines */\r\n\
                 grunt> grunt> g = GROUP a ALL;\r\ngrunt> n = FOREACH g {\r\n>>   d = DISTINCT a;\r\n>>   GENERATE COUNT(d);\r\n\
                 >> };\r\n  grunt> DUMP n;";
    assert_eq!(piped(&with_sales(&[]), "", input).exits(0).prints("(2)\n").stderr, "");
}

#[test]
fn input_that_ends_inside_a_statement_is_an_error() {
    piped(&with_sales(&[]), "", "a = LOAD 'sales.tsv'\n").exits(1).says("`;`");
}

#[test]
fn parameters_macros_and_the_folder_last_between_statements() {
    let input = format!(
        "{LOAD}\n%declare LEAST `echo 5`\nDEFINE over(rows, least) RETURNS kept {{\n $kept = FILTER $rows BY price > $least;\n}};\n\
         dear = over(sales, $LEAST);\nmkdir $OUT\ncd $OUT\nSTORE dear INTO 'dear';\ncat dear\n"
    );
    let sandbox = with_sales(&[]);
    piped(&sandbox, "-p OUT=reports", &input).exits(0).prints("south\t9\n");
    assert_eq!(sandbox.stored("reports/dear"), "south\t9\n");
}

#[test]
fn a_store_runs_at_once_and_only_once() {
    let input = format!(
        "{LOAD}\nSTORE sales INTO 'out' USING PigStorage('\\t', '-schema');\nSTORE sales INTO 'out';\n\
         again = LOAD 'out';\nDESCRIBE again\nhistory\n"
    );
    let history =
        format!("1   {LOAD}\n2   STORE sales INTO 'out' USING PigStorage('\\t', '-schema');\n3   again = LOAD 'out';");
    let output = piped(&with_sales(&[]), "", &input).exits(1).says("already exists");
    let output = output.prints(&format!("again: {{shop: chararray,price: int}}\n{history}\n"));
    assert_eq!(output.stderr.matches("Stored 2 rows").count(), 1);
}

#[test]
fn a_script_that_is_run_again_is_read_again_and_exec_keeps_its_aliases() {
    let sandbox = with_sales(&[
        ("step.pig", "old = FILTER sales BY price < 5;\nkept = old;"),
        ("edited.pig", "kept = FILTER sales BY price > 5;"),
        ("alone.pig", "own = LOAD 'sales.tsv'; first = LIMIT own 1; DUMP first;"),
    ]);
    let input = format!(
        "{LOAD}\nrun step.pig\ndump kept\nsh cp edited.pig step.pig\nrun step.pig\ndump kept\ndump old\nexec alone.pig\naliases\n"
    );
    piped(&sandbox, "", &input)
        .exits(0)
        .prints("(north,3)\n(south,9)\n(north,3)\n(north,3)\naliases: [sales, old, kept]\n");
}

#[test]
fn a_failed_script_sets_no_property() {
    let sandbox = with_sales(&[("bad.pig", "SET team 'red';\nDUMP nothing;")]);
    piped(&sandbox, "", "run bad.pig\nset team\n").exits(1).prints("team is not defined\n");
}

#[test]
fn a_script_gives_its_aliases_and_none_of_its_effects() {
    let job = format!("SET team 'red';\nrmf keep\n{LOAD}\nSTORE sales INTO 'out';\nDUMP sales;\n");
    let sandbox = with_sales(&[("job.pig", &job), ("keep/notes", "")]);
    let input = "-- the dear ones\ndear = FILTER sales BY price > 5;\nwrong = LIMIT none 1;\naliases\ndump dear\nset team\nsave mine.pig\n";
    piped(&sandbox, "job.pig", input).prints("aliases: [sales, dear]\n(south,9)\nteam=red\n");
    assert!(sandbox.path("keep/notes").exists() && !sandbox.path("out").exists());

    assert!(
        sandbox
            .read("mine.pig")
            .ends_with("-- the dear ones\ndear = FILTER sales BY price > 5;\ndump dear\nset team\n")
    );
    sandbox.snout("run mine.pig").exits(0).prints("(south,9)\nteam=red\n");
    assert!(sandbox.path("keep/notes").exists() && !sandbox.path("out").exists());
}

#[test]
fn save_replaces_only_what_it_wrote() {
    let sandbox = with_sales(&[("precious.pig", "-- mine")]);
    let input = "save = LOAD 'sales.tsv';\nsave precious.pig\nsave new.pig\nDUMP save;\nsave new.pig\n";
    piped(&sandbox, "", input).exits(1).says("`precious.pig` already exists");
    assert_eq!(sandbox.read("precious.pig"), "-- mine");
    assert_eq!(sandbox.read("new.pig"), "save = LOAD 'sales.tsv';\nDUMP save;\n");
}

#[test]
fn the_shell_deletes_nothing_outside_the_project() {
    let sandbox = Sandbox::new(&[("project/snout.toml", ""), ("other/notes", ""), (".input", "rmf ../other\n")]);
    let mut command = sandbox.command("shell");
    Output::of(command.current_dir(sandbox.path("project")).stdin(File::open(sandbox.path(".input")).unwrap()))
        .exits(3)
        .says("outside the project");
    assert!(sandbox.path("other/notes").exists());
}

#[cfg(unix)]
mod at_a_terminal {
    use super::*;
    use crate::terminal::Terminal;

    #[test]
    fn dump_draws_a_screenful_and_says_so() {
        let rows: String = (1..=9).map(|number| format!("{number}\t{}\n", "long ".repeat(number * 4))).collect();
        let sandbox = with_sales(&[("many.tsv", &rows)]);
        let mut terminal = Terminal::start(&sandbox, "");
        terminal.enter(LOAD);
        let table = "\
------------------------------
| shop:chararray | price:int |
------------------------------
| north          | 3         |
| south          | 9         |
------------------------------
2 rows.
";
        assert_eq!(terminal.enter("dump sales"), table);

        terminal.enter("many = LOAD 'many.tsv';");
        let shown = terminal.enter("dump many");
        assert!(
            shown.contains("| 5 ") && !shown.contains("| 6 ") && shown.contains("Only the first 5 rows."),
            "{shown}"
        );
        assert!(shown.lines().filter(|line| line.starts_with('|')).all(|line| line.chars().count() == 60), "{shown}");
        terminal.enter("SET snout.dump.table false");
        assert_eq!(terminal.enter("dump sales"), "(north,3)\n(south,9)\n");
    }

    #[test]
    fn tab_completes_paths_aliases_fields_and_functions() {
        let sandbox = with_sales(&[]);
        let mut terminal = Terminal::start(&sandbox, "");
        terminal.enter("sales = LOAD 'sa\t' AS (shop:chararray, price:int);");
        terminal.enter("loud = FOREACH sal\t");
        terminal.enter("\tGENERATE UPP\t(sh\t);");
        let history = format!("1   {LOAD}\n2   loud = FOREACH sales\n3       GENERATE UPPER(shop);\n");
        assert_eq!(terminal.enter("history"), history);
    }

    #[test]
    fn keywords_are_coloured_as_they_are_typed() {
        let sandbox = with_sales(&[]);
        let mut terminal = Terminal::start(&sandbox, "");
        terminal.press("a = load 'x'");
        terminal.wait_for("\x1b[34mload\x1b[0m \x1b[32m'x'\x1b[0m");
    }

    #[test]
    fn control_c_stops_the_job_or_the_statement_and_keeps_the_aliases() {
        let sandbox = with_sales(&[("numbers", &"1\n".repeat(3000))]);
        let mut terminal = Terminal::start(&sandbox, "");
        terminal.enter("a = LOAD 'numbers'; b = LOAD 'numbers'; c = LOAD 'numbers'; huge = CROSS a, b, c;");
        terminal.enter("none = FILTER huge BY RANDOM() > 2;");
        terminal.press("STORE none INTO 'out';\r");
        terminal.wait_for(" read");
        terminal.press("\x03");
        assert!(terminal.until_prompt().contains("interrupted"));
        assert!(!sandbox.path("out").exists());

        terminal.enter("unfinished = LOAD");
        terminal.press("\x03");
        terminal.until_prompt();
        assert_eq!(terminal.enter("aliases"), "aliases: [a, b, c, huge, none]\n");
    }

    #[test]
    fn a_paste_runs_line_by_line_and_the_history_outlasts_the_shell() {
        let sandbox = with_sales(&[]);
        let mut terminal = Terminal::start(&sandbox, "");
        let pasted = terminal.enter(&format!("\x1b[200~grunt> {LOAD}\rgrunt> one = LIMIT sales\r>> 1;\x1b[201~"));
        assert_eq!(pasted, "");
        terminal.quit();

        let mut terminal = Terminal::start(&sandbox, "");
        // Ctrl-P passes over a whole entry, where the arrow key moves up its lines.
        terminal.enter("\x10\x10");
        terminal.enter("\x10\x10");
        assert_eq!(terminal.enter("aliases"), "aliases: [sales, one]\n");
    }
}
