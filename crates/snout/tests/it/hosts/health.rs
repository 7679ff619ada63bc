//! A JVM that the user's code has left in a bad state is not used again.

use super::{call_once, calling, in_java, setup};
use crate::java::require_java;

/// The body that follows it returns how many runs this JVM has had.
const COUNT_RUNS: &str = "int runs = Integer.getInteger(\"runs\", 0) + 1; System.setProperty(\"runs\", \"\" + runs);";

fn always_gets_a_new_jvm(leak: &str) {
    let sandbox = in_java(&format!("{COUNT_RUNS} {leak} return runs;"));
    for _ in 0..3 {
        assert_eq!(call_once(setup(&sandbox, "udfs.jar", None), "F").unwrap(), "1");
    }
}

#[test]
fn jython_leaves_a_jvm_fit_for_the_next_run() {
    require_java!();
    let source = "from java.lang import Integer, System
def f(n):
    System.setProperty('runs', str(Integer.getInteger('runs', 0) + 1))
    return System.getProperty('runs')
";
    let sandbox = calling("own.py", "jython", source);
    // Other tests in this process may push the JVM out of the pool, so one of several tries must find it warm.
    assert!((0..5).any(|_| call_once(setup(&sandbox, "own.py", Some("jython")), "f").unwrap() != "1"));
}

#[test]
fn a_jvm_with_a_timer_left_running_is_replaced() {
    require_java!();
    always_gets_a_new_jvm(
        "new java.util.Timer(true).schedule(new java.util.TimerTask() { public void run() {} }, 0, 60000);",
    );
}

#[test]
fn a_jvm_with_memory_left_in_use_is_replaced() {
    require_java!();
    always_gets_a_new_jvm(
        "long bytes = Math.min(520L << 20, Runtime.getRuntime().maxMemory() / 3);
        System.getProperties().put(new Object(), new byte[(int) bytes]);",
    );
}
