//! The exit codes.

use wa_operations::OperationError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ok = 0,
    /// A test, gate, build or check failed, a verdict was unknown, or the registry refused or was
    /// not reached.
    Failed = 1,
    /// A usage error, or the command selected nothing.
    Usage = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn from_ok(ok: bool) -> Self {
        if ok { Self::Ok } else { Self::Failed }
    }

    /// Ends the process from any thread, with the terminal as it was found and no file half
    /// written.
    #[expect(
        clippy::disallowed_methods,
        reason = "a signal or a lost parent cannot wait for main to return"
    )]
    pub fn now(self) -> ! {
        crate::ui::terminal::restore();
        wa_common::files::abandon_writes();
        std::process::exit(self as i32)
    }
}

impl From<&OperationError> for Exit {
    fn from(error: &OperationError) -> Self {
        if error.is_usage_error {
            Self::Usage
        } else {
            Self::Failed
        }
    }
}
