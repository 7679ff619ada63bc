//! Tests of the `snout` binary. They share one test binary, since each would take long to link.

mod conformance;
mod sandbox;
