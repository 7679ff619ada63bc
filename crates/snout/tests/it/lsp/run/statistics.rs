//! The `stats` option of `snout.run`, which the graph shows.

use serde_json::{Value, json};

use super::{Client, EXECUTE};

const SCRIPT: &str = "orders = LOAD 'orders' AS (customer:int, amount:int);
customers = LOAD 'customers' AS (id:int);
paid = FILTER orders BY amount > 0;
joined = JOIN paid BY customer, customers BY id;
STORE joined INTO 'out';
";

/// The steps of a run of the whole script, over so many copies of five orders.
fn steps(copies: usize) -> Vec<Value> {
    let orders = "1\t10\n1\t20\n1\t\n2\t30\n3\t40\n".repeat(copies);
    let mut client = Client::new(&[("orders", &orders), ("customers", "1\n2\n")]);
    client.open("job.pig", SCRIPT);
    let argument = json!({ "uri": client.uri("job.pig"), "show": "outputs", "stats": true });
    let answer = client.request(EXECUTE, json!({ "command": "snout.run", "arguments": [argument] }));
    answer["results"][0]["steps"].as_array().unwrap().clone()
}

#[test]
fn steps_have_their_time_and_remarks() {
    let steps = steps(1);
    assert!(steps.iter().all(|step| step["seconds"].is_f64()), "{steps:?}");
    assert_eq!(steps[2]["remarks"], json!(["dropped 1 row of `orders` (20%) because the condition was null"]));
    let remarks = [
        "dropped 1 row of `paid` (25%) with no partner",
        "key 1 has 2 rows of `paid` (50%) and 1 row of `customers` (50%)",
    ];
    assert_eq!(steps[3]["remarks"], json!(remarks));
}

#[test]
fn an_input_that_is_large_enough_to_be_optimised_is_counted_to_its_end() {
    let steps = steps(50_000);
    assert_eq!(Vec::from_iter(steps.iter().map(|step| &step["rows"])), [250_000, 2, 200_000, 150_000]);
    let remarks = steps[3]["remarks"].to_string();
    assert!(remarks.contains("dropped 50,000 rows of `paid`") && remarks.contains("USING 'replicated'"), "{remarks}");
}
