#![allow(
    clippy::print_stdout,
    reason = "a build script talks to cargo this way"
)]
fn main() {
    // `include_dir` does not notice a file that is added.
    println!("cargo::rerun-if-changed=files");
}
