//! Answers that grow with the document are written as JSON text at once.
//!
//! tower-lsp turns each result into a tree of maps, which takes ten times as long. So the handler of such a request
//! leaves its text here and returns null, and the transport sends the text in place of the null.

use std::sync::{Arc, OnceLock};

use serde::Serialize;
use tower_lsp::jsonrpc::{Error, Result};

tokio::task_local! {
    static CURRENT: LongAnswer;
}

/// The place for the result of one request.
#[derive(Clone, Default)]
pub(crate) struct LongAnswer(Arc<OnceLock<Vec<u8>>>);

impl LongAnswer {
    /// Makes this the place in which a handler leaves its result.
    pub(crate) fn receiving<F: Future>(&self, handler: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), handler)
    }

    pub(crate) fn json(&self) -> Option<&[u8]> {
        self.0.get().map(Vec::as_slice)
    }
}

/// Leaves the result of the request that is being handled, and gives the null that stands for it.
pub(crate) fn leave<T>(result: &impl Serialize) -> Result<Option<T>> {
    let json = serde_json::to_vec(result).map_err(|_| Error::internal_error())?;
    CURRENT.with(|answer| _ = answer.0.set(json));
    Ok(None)
}
