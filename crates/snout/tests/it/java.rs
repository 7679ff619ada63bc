//! What tests need in order to run Java: Pig's jars, found or fetched as a user's are, and a compiler.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, io};

use snout_data::Release;

use crate::sandbox::{Output, Sandbox};

static CLASS_PATH: LazyLock<Result<OsString, String>> = LazyLock::new(|| {
    if snout_udf::pig_class_path(Release::default(), &[]).is_err() {
        snout_udf::install_pig(Release::default(), || ()).map_err(|error| error.message)?;
    }
    Command::new(tool("javac")).arg("-version").output().map_err(|_| "it needs a JDK")?;
    Ok(env::join_paths(snout_udf::pig_class_path(Release::default(), &[]).unwrap()).unwrap())
});

fn tool(name: &str) -> PathBuf {
    env::var_os("JAVA_HOME").map_or(name.into(), |home| Path::new(&home).join("bin").join(name))
}

/// Whether a test that needs Java can run. One that cannot is named, and fails in CI.
pub(crate) fn can_run(test: &str) -> bool {
    let Err(cause) = &*CLASS_PATH else { return true };
    assert!(env::var("CI").as_deref() != Ok("true"), "{test} cannot run: {cause}");
    // The harness would hide `eprintln!` for a test that passes.
    writeln!(io::stderr().lock(), "warning: {test} cannot run: {cause}").unwrap();
    false
}

/// Leaves the test if Java cannot run.
macro_rules! require_java {
    () => {
        if !$crate::java::can_run(std::thread::current().name().unwrap_or("a test")) {
            return;
        }
    };
}
pub(crate) use require_java;

impl Sandbox {
    /// Compiles Java sources into a jar.
    pub(crate) fn build_jar(&self, jar: &str, sources: &[&str]) {
        let classes = Sandbox::new(&[]);
        let mut javac = Command::new(tool("javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-proc:none", "-encoding", "UTF-8", "-d"]);
        javac.arg(classes.folder()).args(sources).env("CLASSPATH", CLASS_PATH.as_ref().unwrap());
        Output::of(javac.current_dir(self.folder())).exits(0);
        fs::create_dir_all(self.path(jar).parent().unwrap()).unwrap();
        let mut pack = Command::new(tool("jar"));
        Output::of(pack.arg("cf").arg(self.path(jar)).arg(".").current_dir(classes.folder())).exits(0);
    }
}
