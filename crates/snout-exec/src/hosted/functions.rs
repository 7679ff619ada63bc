//! Calls of functions that snout has no body for.

use parking_lot::Mutex;
use snout_data::batch::{Batch, Column};
use snout_data::{Field, Name, Type};
use snout_plan::NodeId;
use snout_udf::{Call, Function};

use super::{bag_of, blame, hosts};
use crate::Options;
use crate::fault::{Fault, Result};

/// One call site. A pipeline that has one runs on a single thread, so that the function sees its rows in order.
pub(crate) struct HostedCall {
    pub name: Name,
    pub options: Vec<String>,
    pub fields: Option<Vec<Field>>,
    pub result: Type,
    /// Whether its arguments are the bags of a GROUP.
    pub grouped: bool,
    pub statement: NodeId,
    pub function: Mutex<Option<Box<dyn Function>>>,
}

impl HostedCall {
    pub(crate) fn start(&self, options: &Options) -> Result<()> {
        let call = Call { name: &self.name, options: &self.options, arguments: self.fields.as_deref() };
        let hosted = || hosts(options).function(&call, &self.result, self.grouped);
        *self.function.lock() = Some(options.stubs.function(&self.name).map_or_else(hosted, Ok)?);
        Ok(())
    }

    /// A fault has the index of its row among the arguments.
    pub(crate) fn call(&self, arguments: &Batch) -> Result<Column> {
        let mut function = self.function.lock();
        let function = function.as_mut().ok_or_else(|| Fault::new(format!("`{}` has not been started", self.name)))?;
        let rows = bag_of(arguments);
        Ok(function.call(&rows).map_err(|error| blame(error, &rows))?.into())
    }

    pub(crate) fn finish(&self) -> Result<()> {
        self.function.lock().take().map_or(Ok(()), |mut function| Ok(function.finish()?))
    }
}
