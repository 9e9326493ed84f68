//! `wa test --watch`: waits for changes and keys, and runs one round at a time.

mod folders;
mod keys;
mod round;
mod screen;
mod stamp;
mod tracker;

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::test::outcome::Settings;
use crate::error::{Exit, Result};
use crate::ui::Ui;
use crate::ui::terminal::RawMode;
use folders::Folders;
use keys::{Action, Filter, Keys};
pub use round::{ROUND_ARGUMENT, serve as serve_round};
use round::{Ran, Request};
use tracker::{Touched, Tracker};

/// A save is a few events in a row. This much silence means that it is over.
const QUIET: Duration = Duration::from_millis(8);
/// The same after many files, as in a branch switch, which comes in bursts.
const QUIET_AFTER_MANY: Duration = Duration::from_millis(60);
const MANY: usize = 12;
/// A round starts after this long, even if the events go on.
const PATIENCE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(250);

pub enum Signal {
    /// `moved`: made, removed or renamed, and not only written.
    Paths {
        paths: Vec<PathBuf>,
        moved: bool,
    },
    /// Events were lost.
    Anything,
    Key(crossterm::event::KeyEvent),
    Done(Vec<Ran>),
    End(Exit),
}

struct Session<'a> {
    ui: &'a Ui,
    json: bool,
    raw_mode: Option<RawMode>,
    signals: Sender<Signal>,
    tracker: Tracker,
    keys: Keys,
    settings: Settings,
    path_filter: Option<String>,
    notice: Option<String>,
    touched: Touched,
    /// When the first and the latest change of `touched` came.
    changes: Option<(Instant, Instant)>,
    /// What a key asked for.
    wanted: BTreeSet<PathBuf>,
    gone: Vec<PathBuf>,
    running: Option<Instant>,
    last_round: Vec<PathBuf>,
    round_time: Duration,
}

pub fn run(ui: &Ui, roots: Vec<PathBuf>, settings: Settings, json: bool, poll: bool) -> Result {
    let (signals, queue) = mpsc::channel();
    let is_interactive = !json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let raw_mode = is_interactive.then(RawMode::enter).flatten();
    if raw_mode.is_some() {
        keys::listen(signals.clone());
    }
    // The system names a folder's events by the path that it was first watched under.
    let roots = roots
        .into_iter()
        .map(|it| it.canonicalize().unwrap_or(it))
        .collect();
    let mut session = Session {
        ui,
        json,
        raw_mode,
        tracker: Tracker::new(roots, Folders::new(signals.clone(), poll)),
        signals,
        keys: Keys::default(),
        settings,
        path_filter: None,
        notice: None,
        touched: Touched {
            anything: true,
            ..Touched::default()
        },
        changes: None,
        wanted: BTreeSet::new(),
        gone: Vec::new(),
        running: None,
        last_round: Vec::new(),
        round_time: Duration::ZERO,
    };
    session.start_round(true);
    let exit = session.serve(&queue);
    if session.raw_mode.take().is_some() {
        ui.say("");
    }
    Ok(exit)
}

impl Session<'_> {
    fn serve(&mut self, queue: &Receiver<Signal>) -> Exit {
        while !self.ui.is_closed() {
            let is_polling = self.tracker.folders.is_polling();
            let wait = match self.changes {
                _ if self.running.is_some() => Duration::MAX,
                Some((first, latest)) => {
                    let quiet = if self.touched.paths.len() > MANY {
                        QUIET_AFTER_MANY
                    } else {
                        QUIET
                    };
                    (latest + quiet)
                        .min(first + PATIENCE)
                        .saturating_duration_since(Instant::now())
                }
                None if !self.wanted.is_empty() || !self.touched.is_empty() => Duration::ZERO,
                None if is_polling => POLL,
                None => Duration::MAX,
            };
            match (!wait.is_zero())
                .then(|| queue.recv_timeout(wait).ok())
                .flatten()
                .map(|it| self.take(it))
            {
                Some(Some(exit)) => return exit,
                Some(None) => {}
                None => {
                    self.touched.anything |= is_polling;
                    self.start_round(false);
                }
            }
        }
        Exit::Ok
    }

    /// Returns an exit code to end the session.
    fn take(&mut self, signal: Signal) -> Option<Exit> {
        match signal {
            Signal::Paths { paths, moved } => {
                paths
                    .iter()
                    .filter(|_| moved)
                    .for_each(|it| self.tracker.folders.forget(it));
                let relevant: Vec<PathBuf> = paths
                    .into_iter()
                    .filter(|it| self.tracker.may_matter(it))
                    .collect();
                if !relevant.is_empty() {
                    self.touched.paths.extend(relevant);
                    self.changes = Some((
                        self.changes.map_or_else(Instant::now, |it| it.0),
                        Instant::now(),
                    ));
                }
            }
            Signal::Anything => self.touched.anything = true,
            Signal::Done(results) => self.finish_round(results),
            Signal::End(exit) => return Some(exit),
            Signal::Key(key) => {
                let action = self.keys.press(key);
                return self.act(action);
            }
        }
        None
    }

    fn act(&mut self, action: Action) -> Option<Exit> {
        let all: Vec<PathBuf> = self.tracker.principles.keys().cloned().collect();
        match action {
            Action::Quit => return Some(Exit::from_ok(self.tracker.totals().is_ok())),
            Action::Interrupt => return Some(Exit::Interrupted),
            Action::Redraw => {}
            Action::Failed => self.wanted.extend(
                self.tracker
                    .runs()
                    .filter(|it| !it.totals.is_ok())
                    .map(|it| it.folder.clone()),
            ),
            Action::Again => self.wanted.extend(all),
            Action::All => {
                (self.settings.filter, self.path_filter, self.notice) = (None, None, None);
                self.wanted.extend(all);
            }
            Action::SetFilter(Filter::Path, text) => {
                self.path_filter = text;
                self.notice = (!all.iter().any(|it| self.is_chosen(it)))
                    .then(|| "No principle's path has that text.".to_owned());
                self.wanted.extend(all);
            }
            Action::SetFilter(Filter::Name, filter) => {
                let settings = Settings {
                    filter,
                    ..self.settings.clone()
                };
                self.notice = settings.options().err().map(|it| it.diagnostic.message);
                if self.notice.is_none() {
                    self.settings = settings;
                    self.wanted.extend(all);
                }
            }
        }
        self.draw();
        None
    }

    fn is_chosen(&self, folder: &std::path::Path) -> bool {
        let has = |part: &String| {
            self.ui.shown(folder).contains(part) || crate::discover::id_of(folder).contains(part)
        };
        self.path_filter.as_ref().is_none_or(has)
    }

    fn start_round(&mut self, is_first: bool) {
        self.changes = None;
        let (changed, gone) = self.tracker.update(&std::mem::take(&mut self.touched));
        self.gone = gone;
        if let Some(trouble) = self.tracker.folders.trouble.take() {
            if self.raw_mode.is_some() {
                self.notice = Some(trouble)
            } else {
                self.ui.tell(format!("warning: {trouble}"))
            }
        }
        // A path filter holds back only what a key asked for, so the totals are never stale.
        let wanted = std::mem::take(&mut self.wanted)
            .into_iter()
            .filter(|it| self.is_chosen(it) && self.tracker.principles.contains_key(it));
        let folders = Vec::from_iter(wanted.chain(changed).collect::<BTreeSet<_>>());
        if folders.is_empty() {
            if is_first || !self.gone.is_empty() {
                self.finish_round(Vec::new());
            }
            return;
        }
        (self.running, self.last_round) = (Some(Instant::now()), folders.clone());
        if self.raw_mode.is_some() {
            self.draw();
        }
        let request = Request {
            folders,
            settings: self.settings.clone(),
            colour: self.ui.out.colour,
            json: self.json,
        };
        let (signals, painter) = (self.signals.clone(), self.ui.out.clone());
        std::thread::spawn(move || signals.send(Signal::Done(round::run(&request, &painter))));
    }

    fn finish_round(&mut self, results: Vec<Ran>) {
        self.round_time = self
            .running
            .take()
            .map_or(Duration::ZERO, |it| it.elapsed());
        let ran: BTreeSet<PathBuf> = results.iter().map(|it| it.folder.clone()).collect();
        self.tracker.record(results, &mut self.touched);
        if self.raw_mode.is_some() {
            self.draw();
        } else {
            self.print_round(
                &self
                    .tracker
                    .runs()
                    .filter(|it| ran.contains(&it.folder))
                    .collect::<Vec<_>>(),
            );
        }
    }
}
