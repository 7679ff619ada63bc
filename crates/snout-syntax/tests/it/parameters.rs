//! Parameters that come from outside a script.

use snout_data::Unseen;
use snout_syntax::{Parameters, Substituted, substitute};

use crate::mapped;

fn substituted(text: &str, parameters: &mut Parameters) -> Substituted {
    substitute(&mapped(text), parameters, &mut |command| match command {
        "echo 7" => Some(Ok(" 7\n".into())),
        "false" => Some(Err("exit status 1".into())),
        _ => None,
    })
}

fn values(assign: impl FnOnce(&mut Parameters) -> usize, uses: &str) -> (usize, String) {
    let mut parameters = Parameters::default();
    (assign(&mut parameters), substituted(uses, &mut parameters).text.as_str().to_owned())
}

#[test]
fn a_file_is_read_as_pig_reads_it() {
    let file = "# note\r\nword = monday # note\r\ncount = 5 # kept\r\ntitle='two words'\r\npath = data/$word\r\n";
    let assign = |parameters: &mut Parameters| parameters.assign(&mapped(file), &mut |_| None).len();
    assert_eq!(values(assign, "$word|$count|$title|$path"), (1, "monday|5 # kept|two words|data/monday".to_owned()));
}

#[test]
fn a_flag_ends_with_its_first_value() {
    let assign =
        |parameters: &mut Parameters| parameters.assign_flag(&mapped("A=quick brown fox"), &mut |_| None).len();
    assert_eq!(values(assign, "$A"), (0, "quick".to_owned()));
}

#[test]
fn each_bad_line_is_one_mistake_and_leaves_its_parameter_unseen() {
    let assign = |parameters: &mut Parameters| parameters.assign(&mapped("A 1\nB=2\nC="), &mut |_| None).len();
    assert_eq!(values(assign, "$A $B $C"), (2, "${A} 2 ${C}".to_owned()));
}

#[test]
fn an_inner_scope_shadows_and_is_forgotten() {
    let mut parameters = Parameters::default();
    parameters.bind("A", "outer");
    parameters.push_scope();
    assert_eq!(substituted("%declare A inner\n$A", &mut parameters).text.as_str(), "\ninner");
    parameters.pop_scope();
    assert_eq!(substituted("$A", &mut parameters).text.as_str(), "outer");
}

#[test]
fn a_command_gives_its_trimmed_output_or_leaves_its_parameter_unseen() {
    let script = "%declare A `echo 7`\n%declare B `date`\n%declare C `false`\n$A $B $C";
    let result = substituted(script, &mut Parameters::default());
    assert_eq!(result.text.as_str().trim(), "7 ${B} ${C}");
    let causes: Vec<_> = result.unset.into_iter().map(|(_, cause, _)| cause).collect();
    assert_eq!(causes, [Unseen::Command("date".into()), Unseen::Command("date".into()), Unseen::Mistake]);
    assert_eq!(result.diagnostics.iter().map(|found| found.code.name()).collect::<Vec<_>>(), ["failed-command"]);
}

#[test]
fn declarations_and_uses_are_listed_for_editors() {
    let script = "%default A 1\n%default A '2'\n$A ${B}";
    let result = substituted(script, &mut Parameters::default());
    let declared = result.declarations.iter().map(|found| (&script[found.value_at.range], found.takes_effect));
    assert_eq!(declared.collect::<Vec<_>>(), [("1", true), ("'2'", false)]);
    let used = result.uses.iter().map(|(_, value, at)| (&script[at.range], value.as_deref()));
    assert_eq!(used.collect::<Vec<_>>(), [("$A", Some("1")), ("${B}", None)]);
}

#[test]
fn strictly_spaced_braces_are_a_template_only_where_no_bag_can_stand() {
    let is_template = |script: &str| {
        let mut parameters = Parameters::default();
        parameters.be_strict();
        !substituted(script, &mut parameters).unset.is_empty()
    };
    let bags = ["GENERATE {{ x }}", "GENERATE y, f({{ x }})", "GROUP a BY {{ x }}", "{ y = {{ x }}"];
    assert_eq!(bags.map(is_template), [false; 4]);
    let templates = ["{{ x }}", "FILTER a BY {{ x }}", "y >= {{ x }}", "LOAD 'in' AS ({{ x }})", "LIMIT a {{ x }}"];
    assert_eq!(templates.map(is_template), [true; 5]);
}

#[test]
fn strictly_a_quoted_template_is_text() {
    let mut parameters = Parameters::default();
    parameters.be_strict();
    let result = substituted("'{{ ds }}/${wf:id()}' {{x}} {{ n }}", &mut parameters);
    assert_eq!(result.text.as_str(), "'{{ ds }}/${wf:id()}' {{x}} ${template:n}");
    assert_eq!(result.unset.len(), 1);
}

#[test]
fn a_parameter_file_is_told_what_pig_makes_of_its_line_ends() {
    let messages = |file: &str| {
        let found = Parameters::default().assign(&crate::mapped(file), &mut |_| None);
        found.iter().map(|found| format!("`{}`: {}", &file[found.at.range], found.message)).collect::<Vec<_>>()
    };
    assert_eq!(messages("A=/in  \r\n"), ["`  `: Pig keeps the blanks at the end of the line in the value of `A`"]);
    assert_eq!(messages("A=5 # rows\n"), ["` # rows`: Pig keeps this comment in the value of `A`"]);
    assert_eq!(messages("A=\nB=2\n"), ["`A=`: expected a value for `A`"]);
    assert_eq!(messages("A=word  # rows\nB='5'  \nC=/a#b\r\nD=\n2"), [""; 0]);
}

#[test]
fn references_are_found_unless_they_are_escaped() {
    let text = r"$a_1 '${B}c' \$d $0 $ ${e.f} -- $_g";
    let found: Vec<_> = snout_syntax::parameter_references(text)
        .map(|reference| [reference.name, &text[reference.name_range], &text[reference.range]])
        .collect();
    assert_eq!(found, [["a_1", "a_1", "$a_1"], ["B", "B", "${B}"], ["_g", "_g", "$_g"]]);
}
