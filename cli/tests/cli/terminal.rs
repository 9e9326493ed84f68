//! A real terminal for `wa` to run in.

use std::fs::File;
use std::io::Read;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Child, Command};

/// The user's side of the terminal. Dropping it takes the terminal away.
pub struct Terminal(pub File);

impl Terminal {
    /// Starts `command` with its standard input and output on a new terminal.
    pub fn spawn(mut command: Command) -> (Self, Child) {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let user_side = options.open("/dev/ptmx").unwrap();
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        // SAFETY: both calls get an open terminal and no pointer, and the second returns a new
        // descriptor that nothing else owns.
        let program_side = unsafe {
            assert_eq!(libc::unlockpt(user_side.as_raw_fd()), 0);
            let descriptor = libc::ioctl(user_side.as_raw_fd(), libc::TIOCGPTPEER, flags);
            assert!(descriptor >= 0);
            OwnedFd::from_raw_fd(descriptor)
        };
        command
            .stdin(program_side.try_clone().unwrap())
            .stdout(program_side);
        (Self(user_side), command.spawn().unwrap())
    }

    /// What the program shows from now until it has shown `text`.
    #[track_caller]
    pub fn read_until(&mut self, text: &str) -> String {
        let mut bytes = Vec::new();
        loop {
            let shown = String::from_utf8_lossy(&bytes).into_owned();
            if shown.contains(text) {
                return shown;
            }
            let mut piece = [0; 4096];
            match self.0.read(&mut piece) {
                Ok(length @ 1..) => bytes.extend(&piece[..length]),
                _ => panic!("the program ended without showing {text:?}:\n{shown}"),
            }
        }
    }
}
