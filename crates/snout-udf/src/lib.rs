//! Runs the user's code: functions, loaders, storers and streamed commands. See docs/user-functions.md.
//!
//! Everything here needs trust. Nothing is started until something is asked of a [`Hosts`].

mod absolute_paths;
mod child;
mod echo;
mod error;
mod facts;
mod hosts;
mod java;
mod javascript;
mod mirror;
mod process;
mod python;
mod setup;
mod stamp;
mod stream;
#[cfg_attr(unix, path = "system/unix.rs")]
#[cfg_attr(windows, path = "system/windows.rs")]
mod system;
mod wire;

pub use child::{ChildProcess, RelayError};
pub use echo::{Echo, Transcript};
pub use error::{Error, ErrorKind};
pub use facts::{Adapter, Facts};
pub use hosts::{Call, Function, Hosts, Interface, Signature};
pub use java::{Destination, JavaLoader, JavaStorer, StorageUse, install_pig, pig_class_path, stop_idle_jvms};
pub use setup::{Registration, Setup};
pub use stamp::FileStamp;
pub use stream::{Streamed, java_codec};
pub use system::{backtick_line, shell_line};
