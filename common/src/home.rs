//! The folder in which `wa` keeps what belongs to the user.

use std::path::PathBuf;

/// `$WELLACTUALLY_HOME`, or else `.wellactually` in the user's home folder.
pub fn folder() -> PathBuf {
    match std::env::var("WELLACTUALLY_HOME") {
        Ok(home) if !home.trim().is_empty() => PathBuf::from(home),
        _ => std::env::home_dir()
            .unwrap_or_default()
            .join(".wellactually"),
    }
}
