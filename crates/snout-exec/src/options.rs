//! What a caller asks of a run.

use std::fmt;
use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use snout_data::batch::Batch;
use snout_functions::properties::Properties;
use snout_plan::{NodeId, Plan};
use snout_udf::Hosts;

use crate::Stubs;
use crate::statistics::Statistics;
use crate::trace::Trace;

/// One result that a run must produce. Targets share their inputs, and none may load what another stores.
pub enum Target<'a> {
    /// A STORE or an ASSERT.
    Run(NodeId),
    /// Prints a node's rows as DUMP does.
    Dump { node: NodeId, out: &'a mut (dyn Write + Send) },
    /// Hands all of a node's rows to a function, in order and a batch at a time. Its error ends the run.
    Visit { node: NodeId, visit: Visitor<'a> },
    /// Puts a node's first rows in [`Summary::collected`](crate::Summary::collected), and reads no more than it must.
    Collect { node: NodeId, limit: usize },
}

pub(crate) type Visitor<'a> = &'a mut (dyn FnMut(&Batch) -> io::Result<()> + Send);

impl Target<'_> {
    pub fn node(&self) -> NodeId {
        match self {
            Target::Run(node)
            | Target::Dump { node, .. }
            | Target::Visit { node, .. }
            | Target::Collect { node, .. } => *node,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The bytes of rows that may be held before they spill to disk. `None` is half of the machine's memory.
    pub memory: Option<u64>,
    /// All the memory there is, which bounds a bag that cannot spill. `None` asks the system.
    pub machine_memory: Option<u64>,
    /// `None` is one for each core.
    pub threads: Option<NonZero<usize>>,
    /// The zone of a datetime that names none.
    pub zone: jiff::tz::TimeZone,
    /// Pig's properties, as they are when the job starts.
    pub properties: Properties,
    /// Whether a STORE replaces an output that exists.
    pub overwrite: bool,
    /// Without the optimiser, every statement is run as it is written.
    pub optimise: bool,
    /// The bytes of input that one task takes.
    pub split_bytes: usize,
    /// Setting it ends the run with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub cancel: Arc<AtomicBool>,
    pub progress: Arc<Progress>,
    /// Without them, a plan that needs the user's code is refused.
    pub hosts: Option<Arc<Hosts>>,
    pub stubs: Stubs,
    pub watcher: Option<RowWatcher>,
    /// Receives the counts of each step. The optimiser then makes no rewrite that would lose them.
    pub statistics: Option<Arc<Statistics>>,
    /// The rows to follow. The optimiser is then off.
    pub trace: Option<Arc<Trace>>,
}

type Watch = dyn Fn(&Plan, NodeId, &Batch) + Send + Sync;

/// Sees the rows that each node gives, in any order. It sees all of them only if the optimiser is off.
#[derive(Clone)]
pub struct RowWatcher(pub Arc<Watch>);

impl fmt::Debug for RowWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RowWatcher")
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            memory: None,
            machine_memory: None,
            threads: None,
            zone: jiff::tz::TimeZone::UTC,
            properties: Properties::default(),
            overwrite: false,
            optimise: true,
            split_bytes: 256 << 10,
            cancel: Arc::default(),
            progress: Arc::default(),
            hosts: None,
            stubs: Stubs::default(),
            watcher: None,
            statistics: None,
            trace: None,
        }
    }
}

/// How far the current run has read its inputs. Another thread may look at any time.
#[derive(Debug, Default)]
pub struct Progress {
    pub(crate) done: Arc<AtomicU64>,
    total: AtomicU64,
}

impl Progress {
    /// Starts again with this many bytes to read, and returns the counter to which a reader adds what it has read.
    pub fn start(&self, total: u64) -> Arc<AtomicU64> {
        self.done.store(0, Ordering::Relaxed);
        self.total.store(total, Ordering::Relaxed);
        self.done.clone()
    }

    pub fn bytes_done(&self) -> u64 {
        self.done.load(Ordering::Relaxed).min(self.bytes_total())
    }

    pub fn bytes_total(&self) -> u64 {
        self.total.load(Ordering::Relaxed)
    }
}
