use crate::sandbox::Sandbox;

#[test]
fn every_shell_is_told_of_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Sandbox::new(&[]).snout(&format!("completions {shell}")).exits(0).says("describe").says("unsafe-fixes");
    }
}

#[test]
fn a_reader_that_goes_away_is_no_failure() {
    assert_eq!(Sandbox::new(&[]).snout_without_reader("completions zsh").exits(0).stderr, "");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_rules_and_topics() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("snout.bash", sandbox.snout("completions bash").exits(0).stdout);
    // Bash calls the function with the program, the word being typed and the word before it.
    let press_tab = r#"source ./snout.bash; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
        _snout "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("snout desc", "describe\n"),
        ("snout run --overw", "--overwrite\n"),
        ("snout check --format git", "github gitlab\n"),
        ("snout check --deny null-com", "null-comparison\n"),
        ("snout explain STRSPL", "STRSPLIT STRSPLITTOBAG\n"),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.current_dir(sandbox.folder()).args(["-c", press_tab]).args(typed.split(' '));
        crate::sandbox::Output::of(&mut bash).exits(0).prints(offered);
    }
}
