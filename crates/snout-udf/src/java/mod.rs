//! The child JVM, in which the real Pig's classes run the user's.

mod bridge;
mod function;
mod install;
mod jvm;
mod locate;
mod session;
mod storage;

pub use install::install_pig;
pub use jvm::stop_idle_jvms;
pub use locate::pig_class_path;
pub(crate) use session::Session;
pub(crate) use storage::JavaCodec;
pub use storage::{Destination, JavaLoader, JavaStorer, StorageUse};
