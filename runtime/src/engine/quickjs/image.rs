//! The heap image: how a fresh isolate costs one copy of memory.
//!
//! # What it is
//!
//! QuickJS lets its host supply `malloc` and `free`. Ours is the [`Heap`], and it has two phases:
//!
//! - During *setup*, blocks come from the arena, one piece of memory that never moves. Setup is
//!   making the runtime and the context, pruning the built-ins, running a prelude, loading
//!   bytecode and connecting a detector's modules. No author's code runs in it.
//! - During a *run*, blocks come from Rust's allocator, and the heap lists them. These are the
//!   *loose* blocks. A run also changes and frees blocks of the arena, as it likes.
//!
//! At the end of setup the arena holds the whole engine: the `JSRuntime`, the `JSContext` and every
//! object. A [`HeapImage`] is a copy of the arena's used bytes at that moment. To restore it, the
//! heap frees all loose blocks and copies the bytes back. The engine is then exactly as it was, and
//! cannot tell that a run took place. The runtime is never freed, and no finalizer runs.
//!
//! A thread keeps four kinds of image, each a whole copy that needs no other:
//!
//! | Image | What it holds |
//! |---|---|
//! | Bare | The language, with the plugin's built-ins |
//! | Prelude | That, and what a prelude left when it had run |
//! | Shared | That, and the modules that several programs have in common, loaded and not run |
//! | Program | That, and all of an author's modules, loaded or connected, none of which has run |
//!
//! # Why it is sound
//!
//! An image is full of pointers, and they are copied as they are. Each is still valid afterwards:
//!
//! - A pointer into the arena is, because the bytes go back to the addresses they came from. That
//!   is why an image belongs to one heap, and so to one thread.
//! - No pointer leads to a live loose block, because [`Heap::save`] refuses while there is one.
//! - The others lead to code and static tables, to the `Heap`, which does not move while the engine
//!   lives, or to the thread's stack (see 3 below).
//!
//! Rust must in turn hold nothing that a restore makes stale. So our own code keeps these rules:
//!
//! - An image is saved or restored only between calls into the engine. Runs never nest on a thread:
//!   a host that starts another isolate does so on another worker.
//! - A `JSValue` is kept across a restore only beside the image that it was saved with. Results
//!   leave the engine as copies.
//! - The context's opaque pointer and the interrupt handler point to one run's stack frame. They
//!   are set after the last save, so every restore clears them.
//! - Only the raw C interface is used. The safe wrappers of `rquickjs` keep state in Rust's heap
//!   and free values when they are dropped, and a restore would undo neither.
//!
//! # What it assumes of QuickJS
//!
//! QuickJS promises none of this. It holds for QuickJS-ng 0.18.0, which `rquickjs-sys` 0.15.0
//! contains, and that is why `runtime/Cargo.toml` pins the exact version.
//!
//! 1. All memory comes from the functions given to `JS_NewRuntime2`, the runtime's own too. The
//!    engine's pools for small blocks are cut from such memory, and so are saved with the rest.
//! 2. No global or thread-local variable changes in a way that matters. The lock and the waiter
//!    list of `Atomics` would, but `prune.js` removes `Atomics`.
//! 3. The only address of the native stack that outlasts a call is the top, from which stack
//!    overflow is measured. `JS_UpdateStackTop` renews it after every restore.
//! 4. An object owns nothing but memory (no file, lock or thread), so it needs no finalizer.
//! 5. Of what the engine reads from the system at its start, nothing that a script can see must
//!    differ between runs. The seed of `Math.random` must, so that function is replaced. The origin
//!    of `performance.now` would, but `performance` is removed. Hash seeds may repeat.
//! 6. A block needs no alignment above 16 bytes.
//! 7. `JS_ReadObject` copies what it keeps of the bytecode, and runs none of it.
//!
//! # What to check on an upgrade
//!
//! Raise `rquickjs` and `rquickjs-sys` together, and compare the two versions of the C sources in
//! `rquickjs-sys`:
//!
//! - For 1: look for new direct calls of `malloc` or `mmap`. `nm -u libquickjs.a` lists what the
//!   engine imports, and only its default allocator, which we replace, may call those.
//! - For 2: `nm libquickjs.a` marks writable variables with `b` or `d`. Account for each new one.
//! - For 3 to 5: read the new fields of `JSRuntime` and `JSContext`, and what `JS_NewRuntime2` and
//!   `JS_NewContext` put there. Look for clocks, random seeds, stack addresses and handles.
//! - For 6 and 7: look for new uses of `alignas`, and read the flags of `JS_ReadObject`.
//! - Run `cargo test --workspace`. In `runtime/tests/runtime/`, `fresh.rs` looks for state that
//!   survives a run, `builtins.rs` names the built-ins that `prune.js` must now remove, and
//!   `isolate.rs` checks how deep a function can call itself. Then run `scripts/soak`.
//!
//! [`Heap`]: super::heap::Heap
//! [`Heap::save`]: super::heap::Heap::save

use std::mem::MaybeUninit;

use super::arena::ArenaUnit;

/// The used part of an arena at some moment. Padding and freed blocks may be uninitialised.
pub(super) struct HeapImage {
    pub(super) units: Box<[MaybeUninit<ArenaUnit>]>,
}
