use super::{launches, order, project};

#[track_caller]
fn check(script: &str, expected: &[&str]) {
    assert_eq!(launches(&project(&[("run.sh", script)])), expected, "{script}");
}

#[test]
fn the_spellings_of_a_pig_command() {
    for command in [
        "pig -p A=1 a.pig",
        "pig -x local -4 log4j.properties -useHCatalog -f a.pig -param A=1",
        "pig \\\n  -param A=1 \\\n  ./a.pig > log 2>&1",
        "\u{feff}#!/bin/sh\r\npig \\\r\n  -param A=1 \\\r\n  a.pig\r\n",
        "$PIG_HOME/bin/pig -Dmapred.queue=q --param 'A=1' --file a.pig | tee log",
        "${PIG:-pig} $PIG_FLAGS -p A=\"1\" a.pig || exit 1",
        "$PIG_BIN -p A=1 a.pig",
        "time nohup sudo -u pig pig -p A=1 a.pig &",
        "eval \"time pig -p A=1 a.pig\"",
        "su - hdfs -c 'pig -p A=1 a.pig'",
        "ssh edge \"pig -p A=1 /opt/jobs/a.pig\"",
        "CMD=\"pig -p A=1\"\n$CMD a.pig",
        "args=(-p \"A=1\")\nargs+=(a.pig)\npig \"${args[@]}\"",
        "if ! pig -p A=1 a.pig; then exit 1; fi",
        "rows=$(pig -p A=1 a.pig)",
        "hadoop fs -test -e done && exit 0\npig 2>log -p A=1 a.pig",
        "pig -p A=1 a.pig -p B=2",
        "job() { pig -p A=1 a.pig; }\n\"$@\"",
    ] {
        check(command, &["a.pig A=1"]);
    }
}

#[test]
fn what_only_mentions_pig_is_no_launch() {
    check(
        "# pig a.pig\necho pig a.pig\ncat <<EOF\npig a.pig\nEOF\napt-get install pig\npig -e 'fs -ls'\nexit\npig a.pig",
        &[],
    );
}

#[test]
fn values_are_expanded_by_the_shell_and_then_read_by_pig() {
    check(
        "B=/data; D=\"$B/x\"\npig -p IN=${D}/in -p \"W='a $B b'\" -p C=a\\;b a.pig",
        &["a.pig IN=/data/x/in W=a /data b C=a;b"],
    );
    check("A=a\nB=b\nC=$A/$B/c\npig -p X=$A-$B/$C -p Y=\"$A $B\"x a.pig", &["a.pig X=a-b/a/b/c Y=a"]);
    check("pig -p 'W=two words' -p A=1 -p 'B=$A/x' a.pig", &["a.pig W=two A=1 B=1/x"]);
    check(
        "F=/x/day.tsv\npig -p A=${F%.*} -p B=${F##*/} -p C=${F/day/week} -p D=${F:1:1} a.pig",
        &["a.pig A=/x/day B=day.tsv C=/x/week.tsv D=x"],
    );
    check("pig -p A=$(basename /x/y.gz .gz) -p B=`dirname /x/y` -p C=${1:-7} a.pig", &["a.pig A=y B=/x C=7"]);
}

#[test]
fn an_unknown_value_is_one_symbol_wherever_it_is_used() {
    check(
        "DAY=$(date +%F)\nOUT=$1\npig -p O=$OUT/$DAY a.pig\npig -p I=\"$1/$(date +%F)\" -p H=$HOME b.pig",
        &["a.pig O=${OUT}/${DAY}", "b.pig I=${OUT}/${DAY} H=${HOME}"],
    );
}

#[test]
fn different_unknown_values_get_different_symbols() {
    check("T=$(mktemp -d)\npig -p O=$T a.pig\nT=$(mktemp -d)\npig -p I=$T b.pig", &["a.pig O=${T}", "b.pig I=${T_2}"]);
    check(
        "I=x\nwhile getopts i:o: f; do case $f in i) I=$OPTARG;; o) O=$OPTARG;; esac; done\npig -p A=$I -p B=$O a.pig",
        &["a.pig A=${I} B=${O}"],
    );
}

#[test]
fn branches_keep_only_what_they_agree_on() {
    check("if [ -f x ]; then A=1; B=2; else A=1; B=3; fi\npig -p A=$A -p B=$B a.pig", &["a.pig A=1 B=${B}"]);
    check("A=1\nif [ $# -lt 1 ]; then A=2; exit 1; fi\npig -p A=$A a.pig", &["a.pig A=1"]);
    check(
        "E=prod\nif [ \"$E\" = dev ]; then A=1; elif [[ $E == prod ]]; then A=2; fi\npig -p A=$A a.pig",
        &["a.pig A=2"],
    );
    check("case $1 in x) pig -p A=1 a.pig;; *) pig -p A=2 a.pig;; esac", &["a.pig A=1", "a.pig A=2"]);
}

#[test]
fn loops() {
    check("for c in de fr; do pig -p C=$c a.pig; done", &["a.pig C=de", "a.pig C=fr"]);
    check("for d in $(seq 9); do pig -p D=x$d a.pig; done", &["a.pig D=x${d}"]);
    check("for d in {01..31}; do pig -p D=$d a.pig; done", &["a.pig D=${d}"]);
    check("i=0\nwhile [ $i -lt 9 ]; do pig -p I=$i a.pig; ((i++)); done", &["a.pig I=${i}"]);
    check("for s in [ab].pig; do pig $s; done", &["a.pig", "b.pig"]);
}

#[test]
fn functions_and_other_scripts_get_their_callers_values() {
    check(
        "X=1\ngo() { local X=$1; shift; pig -p X=$X \"$@\"; }\ngo 2 a.pig\npig -p X=$X b.pig",
        &["a.pig X=2", "b.pig X=1"],
    );
    let project = project(&[
        (
            "bin/run",
            "#!/usr/bin/env bash\nD=$(cd \"$(dirname \"$0\")\" && pwd)\n. $D/../conf/env.sh\nY=2\n$D/step.sh out",
        ),
        ("conf/env.sh", "export BASE=/data"),
        ("bin/step.sh", "pig -p O=$BASE/$1 -p Y=${Y:-3} a.pig"),
    ]);
    assert_eq!(launches(&project), ["a.pig O=/data/out Y=3"]);
}

#[test]
fn cd_decides_which_files_are_meant() {
    let project = project(&[
        (
            "run.sh",
            "(cd x && pig -m p.txt -p S=\"$(cat s.txt)\" a.pig)\npig a.pig\ncd /opt/shop/y\npig a.pig\npig gone.pig",
        ),
        ("x/a.pig", "-- x"),
        ("x/p.txt", "A=1"),
        ("x/s.txt", "id:int\r\n"),
        ("y/a.pig", "-- y"),
    ]);
    let expected = ["x/a.pig @x/p.txt S=id:int", "a.pig", "y/a.pig", "! the script `gone.pig` is not in the project"];
    assert_eq!(launches(&project), expected);
}

#[test]
fn commands_in_the_background_are_not_ordered() {
    let project = project(&[("run.sh", "pig a.pig\npig b.pig &\npig c.pig &\nwait\npig d.pig")]);
    assert_eq!(
        order(&project),
        ["> run.sh:1", "run.sh:1 > run.sh:2", "run.sh:1 > run.sh:3", "run.sh:2 run.sh:3 > run.sh:5"]
    );
}

#[test]
fn scripts_that_never_end_or_grow_without_bound_are_read_to_the_end() {
    check("f() { f; }\nf\n. ./run.sh\n./run.sh\npig a.pig", &["a.pig"]);
    check(&format!("X=x\n{}pig a.pig", "X=$X$X\n".repeat(100)), &["a.pig"]);
    let found = launches(&project(&[("run.sh", "pig a.pig\nf() { f; f; }\nf")]));
    assert_eq!(found, ["a.pig", "! this job is read only up to the limit of 50000 actions and commands"]);
}
