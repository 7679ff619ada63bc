//! Tests of the editor features. In a fixture, `▮` marks the cursor.

mod assistance;
mod completion;
mod everywhere;
mod fixture;
mod hover;
mod project;
mod releases;
mod rename;
mod selection;
