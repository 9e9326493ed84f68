//! An agent calls the hook once for each setting that names it. Where two of them have a principle
//! in common, only the first call runs it on an action.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use wa_activity::agents::{Moment, Payload};

/// The calls for one action all start within this time, which is the hook's timeout.
const MAX_AGE: Duration = Duration::from_secs(30);
const MAX_ACTIONS: usize = 32;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RecentActions(Vec<HandledAction>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct HandledAction {
    key: u64,
    time: SystemTime,
    settings: BTreeSet<String>,
    #[serde(flatten)]
    handled: Handled,
}

/// The ids of the principles whose runs on one action had an effect.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Handled {
    pub principles: BTreeSet<String>,
    /// Those among them that changed their memory.
    pub with_new_memory: BTreeSet<String>,
}

impl RecentActions {
    /// What other settings have run on the action of `payload`.
    pub fn handled(&mut self, payload: &Payload, setting: &str) -> Handled {
        let earlier = self.find(payload, setting);
        earlier.map_or_else(Handled::default, |action| action.handled.clone())
    }

    /// Notes that `setting` has handled the action, with these principles.
    pub fn add(&mut self, payload: &Payload, setting: &str, handled: Handled) {
        if let Some(action) = self.find(payload, setting) {
            action.settings.insert(setting.to_owned());
            action.handled.principles.extend(handled.principles);
            action
                .handled
                .with_new_memory
                .extend(handled.with_new_memory);
            return;
        }
        if handled.principles.is_empty() {
            return;
        }
        self.0.retain(HandledAction::is_recent);
        if self.0.len() == MAX_ACTIONS {
            self.0.remove(0);
        }
        self.0.push(HandledAction {
            key: key_of(payload),
            time: SystemTime::now(),
            settings: [setting.to_owned()].into(),
            handled,
        });
    }

    /// Not every action has an id. So when a setting meets the same key again, the agent has done
    /// the same thing again.
    fn find(&mut self, payload: &Payload, setting: &str) -> Option<&mut HandledAction> {
        let key = key_of(payload);
        let latest = self.0.iter_mut().rfind(|action| action.key == key)?;
        (latest.is_recent() && !latest.settings.contains(setting)).then_some(latest)
    }
}

impl HandledAction {
    fn is_recent(&self) -> bool {
        self.time.elapsed().is_ok_and(|age| age < MAX_AGE)
    }
}

fn key_of(payload: &Payload) -> u64 {
    let mut hasher = DefaultHasher::new();
    (std::mem::discriminant(&payload.moment), &payload.subagent).hash(&mut hasher);
    match &payload.moment {
        Moment::Prompt(text) | Moment::Stop { text, .. } => text.hash(&mut hasher),
        Moment::BeforeTool(call) | Moment::AfterTool(call, _) => call.id.hash(&mut hasher),
        Moment::Start | Moment::Compaction | Moment::End | Moment::Other => {}
    }
    hasher.finish()
}
