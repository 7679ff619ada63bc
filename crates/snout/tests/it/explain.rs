use crate::sandbox::Sandbox;

#[test]
fn it_explains_numbers_codes_functions_and_loaders() {
    let sandbox = Sandbox::new(&[]);
    for (name, said) in [
        ("1025", "ERROR 1025: a field does not exist"),
        ("ERROR 1066:", "Unable to open iterator"),
        ("unknown-field", "A GROUP moves the fields into a bag"),
        ("substring", "org.apache.pig.builtin.SUBSTRING"),
        ("org.apache.pig.builtin.COUNT", "COUNT("),
        ("CSVExcelStorage", "org.apache.pig.piggybank.storage.CSVExcelStorage"),
    ] {
        sandbox.snout(&format!("explain {name}")).exits(0).says(said);
    }
}

#[test]
fn an_unknown_name_gets_a_hint() {
    let sandbox = Sandbox::new(&[]);
    sandbox.snout("explain TOKENISE").exits(2).says("did you mean `TOKENIZE`?");
    sandbox.snout("explain 6001").exits(2).says("blame the cluster");
}
