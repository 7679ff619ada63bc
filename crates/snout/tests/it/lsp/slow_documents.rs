//! One document that takes long to analyse, beside another.

use super::client::{Client, range};

#[test]
fn a_request_in_another_document_is_answered_first_and_the_slow_one_is_answered_too() {
    let mut client = Client::new(&[]);
    client.open("small.pig", "a = LOAD 'a' AS (n:int);");
    client.hover("small.pig", 0, 0);
    let mut long = String::from("r0 = LOAD 'a' AS (n:int);\n");
    for number in 1..20_000 {
        long += &format!("r{number} = FOREACH r{} GENERATE n + {number} * (n - 1) AS n;\n", number - 1);
    }
    client.open("long.pig", &long);
    let slow = client.start("textDocument/hover", client.at("long.pig", 0, 0));
    client.edit("small.pig", range((0, 17), (0, 18)), "renamed");
    let quick = client.start("textDocument/hover", client.at("small.pig", 0, 0));

    let first = client.wait_for(|message| message["id"] == slow || message["id"] == quick);
    assert_eq!(first["id"], quick);
    assert!(first["result"]["contents"]["value"].as_str().unwrap().contains("renamed"));
    assert!(client.response(slow)["result"]["contents"]["value"].as_str().unwrap().contains("r0"));
}
