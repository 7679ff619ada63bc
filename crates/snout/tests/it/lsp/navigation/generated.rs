//! Renames every name in generated projects. `SNOUT_RENAME_SEEDS=200` tries more of them.

use fastrand::Rng;
use serde_json::Value;

use crate::lsp::client::Client;

const SEEDS: u64 = 3;
/// Every name that the generator makes up ends in this, and no name does after its rename.
const MARK: &str = "_q";

/// Statements that make `{o}` out of `{i}`. Each keeps the three columns, some with a prefix.
const STEPS: [&str; 9] = [
    "{o} = FILTER {i} BY units_q >= $LEAST_q;",
    "{o} = FOREACH {i} GENERATE shop_q, units_q + 1 AS units_q, price_q;",
    "{o} = FOREACH {i} GENERATE upper_q(shop_q) AS shop_q, units_q, price_q;",
    "g{o} = GROUP {i} BY shop_q;\n{o} = FOREACH g{o} { top_q = FILTER {i} BY price_q > 0; GENERATE FLATTEN(top_q); };",
    "{o} = ORDER {i} BY price_q DESC, shop_q;",
    "SPLIT {i} INTO {o} IF price_q < 90, rest{o} OTHERWISE;",
    "{o} = cheap_q({i}, 50);",
    "{o} = sorted_q({i}, units_q);",
    "k{o} = FOREACH {i} GENERATE shop_q AS key_q;\nd{o} = DISTINCT k{o};\nj{o} = JOIN {i} BY shop_q, d{o} BY key_q;\n\
     {o} = FOREACH j{o} GENERATE shop_q, units_q, price_q;",
];

const BASE: &str = "DEFINE cheap_q(rows_q, most_q) RETURNS kept_q {\n  low_q = FILTER $rows_q BY price_q < $most_q;\n  \
    $kept_q = DISTINCT low_q;\n};\n";
const OUTER: &str = "DEFINE sorted_q(rows_q, by_q) RETURNS kept_q {\n  low_q = cheap_q($rows_q, 80);\n  \
    $kept_q = ORDER low_q BY $by_q;\n};\n\
    DEFINE totals_q(sold_q) RETURNS sums_q {\n  shops_q = GROUP $sold_q BY shop_q;\n  \
    $sums_q = FOREACH shops_q GENERATE group AS store_q, SUM($sold_q.units_q) AS total_q;\n};\n";
const MACRO_TESTS: &str = r#"
[[test]]
macro = "cheap_q(stock, 5)"
given.stock = { schema = "shop_q:chararray, price_q:int", rows = [{ price_q = 1 }, { price_q = 9 }] }
expect.kept_q = [{ price_q = 1 }]
expect."cheap_q.low_q".count = 1

[[test]]
macro = "totals_q"
given.sold_q = { schema = "shop_q:chararray, units_q:int", rows = [["a", 1], ["a", 2]] }
expect.sums_q = [{ store_q = "a", total_q = 3 }]
"#;

fn generate(client: &Client, random: &mut Rng) {
    let write = |name: &str, text: &str, random: &mut Rng| {
        client.sandbox.write(name, if random.u8(0..4) == 0 { text.replace('\n', "\r\n") } else { text.to_owned() });
    };
    let [base, outer] = ["base", "outer"].map(|stem| format!("{stem}.{}", ["pig", "macro", "inc"][random.usize(0..3)]));
    write("snout.toml", "working-folder = '.'\nimport-paths = ['lib']\n", random);
    write("sales.tsv", "a\t1\t10\na\t2\t60\nb\t3\t20\nc\t0\t95\n", random);
    write(&format!("lib/{base}"), BASE, random);
    write(&format!("lib/{outer}"), &format!("IMPORT '{base}';\n{OUTER}"), random);
    write("lib/outer.pigtest.toml", &format!("script = '{outer}'\n{MACRO_TESTS}"), random);
    for job in ["one", "two"] {
        let mut load = "sales_q = LOAD 'sales.tsv' AS (shop_q:chararray, units_q:int, price_q:int);\n".to_owned();
        if random.bool() {
            write(&format!("{job}-load.inc"), &load, random);
            load = format!("run {job}-load.inc\n");
        }
        let mut script = format!("%default LEAST_q 1\nIMPORT '{outer}';\nDEFINE upper_q UPPER();\n{load}");
        script += "first_q = FILTER sales_q BY units_q >= $LEAST_q AND upper_q(shop_q) != 'Z';\n";
        // A field in a macro that no script calls has no origin, and so cannot be renamed.
        script += "second_q = cheap_q(first_q, 99);\n";
        let mut last = "second_q".to_owned();
        for step in 0..random.usize(2..5) {
            // Some aliases are defined twice.
            let next = format!("step{}_q", random.usize(0..=step));
            let statement = STEPS[random.usize(0..STEPS.len())].replace("{i}", &last).replace("{o}", &next);
            (script, last) = (format!("{script}{statement}\n"), next);
        }
        script += &format!("final_q = totals_q({last});\nranked_q = RANK final_q BY store_q;\n");
        script += "best_q = FILTER ranked_q BY rank_final_q < 9 AND total_q >= 0;\nDUMP best_q;\n";
        write(&format!("{job}.pig"), &script, random);
        write(&format!("{job}-in.csv"), "price_q,shop_q,units_q\n10,a,1\n20,b,4\n", random);
        write(&format!("{job}-out.csv"), "total_q,store_q,rank_final_q\n", random);
        let fixture = format!(
            "params.LEAST_q = '2'\n\n[[test]]\ngiven.sales_q = '{job}-in.csv'\nexpect.best_q = '{job}-out.csv'\n\
             expect.'{last}#1'.count = 0\nexpect.{last}.schema = 'x'\nexpect.{last}.count = 0\n\n\
             [[test]]\nstub.upper_q.expression = '$0'\n\
             given.sales_q = [{{ shop_q = 'a', units_q = 5, price_q = 7 }}]\nexpect.first_q = [{{ units_q = 5 }}]\n\
             expect.'totals_q.shops_q'.schema = 'x'\n\n\
             [[test]]\noverride.first_q = 'FILTER sales_q BY price_q > 15'\nexpect.final_q = []\n"
        );
        write(&format!("{job}.pigtest.toml"), &fixture, random);
    }
}

/// The findings without their wording, the scripts' rows, and the tests' verdicts.
fn behaviour(client: &Client) -> Vec<String> {
    let findings: Value = serde_json::from_str(&client.sandbox.snout("check --format json").exits(0).stdout).unwrap();
    let mut seen = Vec::from_iter(findings.as_array().unwrap().iter().map(|finding| finding["code"].to_string()));
    for job in ["one", "two"] {
        seen.push(client.sandbox.snout(&format!("run {job}.pig")).exits(0).stdout);
    }
    client.sandbox.snout("test").exits(0).says("8 passed");
    seen
}

/// The file and offset of each mark in the scripts and macros.
fn marks(client: &Client) -> Vec<(String, usize)> {
    let mut found = Vec::new();
    for name in client.file_names().into_iter().filter(|name| !name.ends_with(".toml") && !name.ends_with("sv")) {
        found.extend(client.sandbox.read(&name).match_indices(MARK).map(|(offset, _)| (name.clone(), offset)));
    }
    found
}

#[test]
fn renaming_every_name_changes_no_check_row_or_test() {
    let seeds = std::env::var("SNOUT_RENAME_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut client, mut random) = (Client::new(&[]), Rng::with_seed(seed));
        generate(&client, &mut random);
        client.sandbox.snout("test --update").exits(0);
        let before = behaviour(&client);
        for round in 0.. {
            let Some((name, offset)) = random.choice(marks(&client)) else { break };
            let response =
                client.ask_at("rename", &name, offset, &format!("{}{round}", ["n", "a_longer_name"][round % 2]));
            assert!(
                response["error"].is_null(),
                "seed {seed}, at {offset} of {name}: {response}\n{}",
                client.sandbox.read(&name)
            );
            client.apply(&response["result"]);
        }
        assert_eq!(behaviour(&client), before, "seed {seed}");
    }
}
