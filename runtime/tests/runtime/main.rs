//! The runtime through its public API. Every test holds on every engine, but those of `work`.

mod builtins;
mod change;
mod fresh;
mod isolate;
mod message;
mod protocol;
mod recursion;
mod shared;
mod work;
