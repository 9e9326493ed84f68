//! The runtime through its public API. Every test holds on every engine.

mod builtins;
mod change;
mod fresh;
mod isolate;
mod message;
mod protocol;
mod recursion;
