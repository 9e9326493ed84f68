//! The state of watch mode, and what each signal does to it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use wa_operations::discover::id_of;
use wa_operations::test::TestRequest;
use wa_operations::watch::{PendingChanges, RoundResult, Tracker};

use super::folders::WatchedFolders;
use super::keys::{Filter, KeyAction, Keyboard};
use super::round::Round;
use super::strategy::Strategy;
use super::{Signal, WatchOptions};
use crate::exit::Exit;
use crate::ui::Ui;
use crate::ui::terminal::{self, RawMode};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The round that is running, or else the last one.
#[derive(Default)]
pub(super) struct LatestRound {
    pub(super) folders: Vec<PathBuf>,
    /// The principles that had gone when the round started.
    pub(super) gone: Vec<PathBuf>,
    pub(super) running_since: Option<Instant>,
    pub(super) time: Duration,
}

pub(super) struct WatchSession<'a> {
    pub(super) ui: &'a Ui,
    pub(super) options: WatchOptions,
    pub(super) request: TestRequest,
    pub(super) path_filter: Option<String>,
    /// A line for the screen, such as why a filter was refused.
    pub(super) notice: Option<String>,
    pub(super) keyboard: Keyboard,
    pub(super) tracker: Tracker<WatchedFolders>,
    pub(super) latest: LatestRound,
    /// The last screen was too long, so its start went into the terminal's scrollback.
    pub(super) has_scrolled: Cell<bool>,
    /// There is a screen with keys while this is held. Without one, rounds are printed in turn.
    raw_mode: Option<RawMode>,
    signals: Sender<Signal>,
    pending: PendingChanges,
    /// The principles that a key asked for.
    asked_for: BTreeSet<PathBuf>,
}

impl<'a> WatchSession<'a> {
    pub(super) fn new(
        ui: &'a Ui,
        request: TestRequest,
        options: WatchOptions,
        roots: Vec<PathBuf>,
        signals: Sender<Signal>,
    ) -> Self {
        let mut raw_mode = None;
        if !options.json && ui.is_interactive() {
            raw_mode = RawMode::enter();
        }
        if raw_mode.is_some() {
            let signals = signals.clone();
            terminal::listen_for_keys(move |key| {
                // Nobody listens once the session has ended.
                let _ = signals.send(Signal::Key(key));
            });
        }
        let strategy = Strategy::of_this_system(&roots);
        let folders = WatchedFolders::new(signals.clone(), options.poll, strategy);
        Self {
            ui,
            options,
            request,
            path_filter: None,
            notice: None,
            keyboard: Keyboard::default(),
            tracker: Tracker::new(roots, folders),
            latest: LatestRound::default(),
            has_scrolled: Cell::new(false),
            raw_mode,
            signals,
            pending: PendingChanges::default(),
            asked_for: BTreeSet::new(),
        }
    }

    pub(super) fn serve(mut self, queue: &Receiver<Signal>) -> Exit {
        self.pending.anything = true;
        self.start_round();
        if self.tracker.principles.is_empty() {
            self.finish_round(Vec::new());
        }
        let exit = self.serve_signals(queue);
        if self.raw_mode.take().is_some() {
            self.ui.say("");
        }
        exit
    }

    fn serve_signals(&mut self, queue: &Receiver<Signal>) -> Exit {
        while !self.ui.is_closed() {
            let wait = self.time_until_round();
            if !wait.is_zero()
                && let Ok(signal) = queue.recv_timeout(wait)
            {
                if let Some(exit) = self.take_signal(signal) {
                    return exit;
                }
            } else {
                self.pending.anything |= self.tracker.folders.is_polling();
                self.start_round();
            }
        }
        Exit::Ok
    }

    fn time_until_round(&self) -> Duration {
        if self.latest.running_since.is_some() {
            Duration::MAX
        } else if let Some(time_left) = self.pending.time_left(Instant::now()) {
            time_left
        } else if !self.asked_for.is_empty() {
            Duration::ZERO
        } else if self.tracker.folders.is_polling() {
            POLL_INTERVAL
        } else {
            Duration::MAX
        }
    }

    /// Returns an exit code to end the session.
    fn take_signal(&mut self, signal: Signal) -> Option<Exit> {
        match signal {
            Signal::Written(paths) => self.note_changes(&paths),
            Signal::Moved(paths) => {
                self.note_changes(&paths);
                for path in &paths {
                    self.tracker.folders.forget(path);
                }
            }
            Signal::EventsLost => self.pending.anything = true,
            Signal::RoundDone(results) => self.finish_round(results),
            Signal::Key(key) => {
                let action = self.keyboard.press(key);
                return self.act(action);
            }
        }
        None
    }

    fn note_changes(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if self.tracker.folders.cover(path) && self.tracker.may_matter(path) {
                self.pending.add_event(path.clone(), Instant::now());
            }
        }
    }

    /// Returns an exit code to end the session.
    fn act(&mut self, action: KeyAction) -> Option<Exit> {
        match action {
            KeyAction::Quit => return Some(Exit::from_ok(self.tracker.totals().is_ok())),
            KeyAction::Interrupt => return Some(Exit::Interrupted),
            KeyAction::Redraw => {}
            KeyAction::RunFailed => {
                for result in self.tracker.results() {
                    if !result.totals.is_ok() {
                        self.asked_for.insert(result.folder.clone());
                    }
                }
            }
            KeyAction::RunAgain => self.ask_for_all(),
            KeyAction::RunAll => {
                self.request.name_filter = None;
                self.path_filter = None;
                self.notice = None;
                self.ask_for_all();
            }
            KeyAction::SetFilter(Filter::Path, part) => self.set_path_filter(part),
            KeyAction::SetFilter(Filter::TestName, pattern) => self.set_name_filter(pattern),
        }
        self.draw();
        None
    }

    fn ask_for_all(&mut self) {
        self.asked_for
            .extend(self.tracker.principles.keys().cloned());
    }

    fn set_path_filter(&mut self, part: Option<String>) {
        self.path_filter = part;
        self.notice = None;
        if !self
            .tracker
            .principles
            .keys()
            .any(|folder| self.passes_path_filter(folder))
        {
            self.notice = Some("No principle's path has that text.".to_owned());
        }
        self.ask_for_all();
    }

    fn set_name_filter(&mut self, name_filter: Option<String>) {
        let request = TestRequest {
            name_filter,
            ..self.request.clone()
        };
        match request.validate() {
            Ok(()) => {
                self.request = request;
                self.notice = None;
                self.ask_for_all();
            }
            Err(error) => self.notice = Some(error.diagnostic.message),
        }
    }

    fn passes_path_filter(&self, folder: &Path) -> bool {
        let Some(part) = &self.path_filter else {
            return true;
        };
        self.ui.shown(folder).contains(part) || id_of(folder).contains(part)
    }

    /// Starts a child for the principles that have changed or were asked for, if there are any.
    fn start_round(&mut self) {
        let update = self.tracker.update(&std::mem::take(&mut self.pending));
        self.latest.gone = update.gone;
        self.tell_why_polling();

        // A path filter holds back only what a key asked for, so the totals are never stale.
        let mut folders = update.changed;
        for folder in std::mem::take(&mut self.asked_for) {
            if self.passes_path_filter(&folder) && self.tracker.principles.contains_key(&folder) {
                folders.insert(folder);
            }
        }
        if folders.is_empty() {
            if !self.latest.gone.is_empty() {
                self.finish_round(Vec::new());
            }
            return;
        }

        self.latest.folders = folders.into_iter().collect();
        self.latest.running_since = Some(Instant::now());
        if self.raw_mode.is_some() {
            self.draw();
        }
        let mut round = Round {
            request: self.request.clone(),
            folders: Vec::new(),
            packages: Vec::new(),
            colour: self.ui.out.colour,
            json: self.options.json,
        };
        for folder in &self.latest.folders {
            match self.tracker.package_to_run(folder) {
                Some(package) => round.packages.push(package),
                None => round.folders.push(folder.clone()),
            }
        }
        let signals = self.signals.clone();
        let cwd = self.ui.cwd.clone();
        std::thread::spawn(move || {
            // Nobody listens once the session has ended.
            let _ = signals.send(Signal::RoundDone(round.run_in_child(&cwd)));
        });
    }

    fn tell_why_polling(&mut self) {
        let Some(reason) = self.tracker.folders.why_polling.take() else {
            return;
        };
        if self.raw_mode.is_some() {
            self.notice = Some(reason);
        } else {
            self.ui.tell(format!("warning: {reason}"));
        }
    }

    fn finish_round(&mut self, results: Vec<RoundResult>) {
        let started = self.latest.running_since.take();
        self.latest.time = started.map_or(Duration::ZERO, |start| start.elapsed());
        let folders: Vec<PathBuf> = results.iter().map(|result| result.folder.clone()).collect();
        self.tracker.record(results, &mut self.pending);
        if self.raw_mode.is_some() {
            self.draw();
        } else {
            self.print_round(&folders);
        }
    }
}
