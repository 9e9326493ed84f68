//! What a program wrote to the `console` that `wa` provides.

const MAX_LINES: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Logs {
    /// What the first calls wrote, each cut short.
    pub lines: Vec<String>,
    pub calls: usize,
    /// The stack trace of the first call.
    pub stack: String,
}

impl Logs {
    pub(crate) fn add(&mut self, line: String, stack: &str) {
        if self.calls == 0 {
            self.stack = stack.to_owned();
        }
        self.calls += 1;
        if self.lines.len() < MAX_LINES {
            self.lines.push(line);
        }
    }

    pub fn append(&mut self, later: &Self) {
        if self.calls == 0 {
            self.stack.clone_from(&later.stack);
        }
        self.calls += later.calls;
        let room = MAX_LINES - self.lines.len();
        self.lines.extend(later.lines.iter().take(room).cloned());
    }
}
