//! What each context of a conversation was shown, and the message for the next action.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::block::{Block, Shown};
use super::notice::{Notice, NotifiedPrinciples};
use super::{AgentMessage, EventResults, MAX_BYTES, NotRun};

/// Remembers what an agent and its subagents were shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    main: AgentContext,
    /// Only those that were shown something.
    subagents: BTreeMap<String, AgentContext>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct AgentContext {
    shown: Shown,
    noticed: NotifiedPrinciples,
}

impl Conversation {
    /// The conversation was compacted, so every context gets advice and notices once more.
    pub fn compact(&mut self) {
        *self = Self::default();
    }

    /// Starts the message for one action. `agent` names a subagent. Nothing counts as shown until
    /// the draft is finished.
    pub fn draft(&self, agent: Option<&str>) -> MessageDraft {
        let context = match agent {
            None => self.main.clone(),
            Some(name) => self.subagents.get(name).cloned().unwrap_or_default(),
        };
        MessageDraft {
            agent: agent.map(str::to_owned),
            message: MessageParts::default(),
            context_of_single_events: context.clone(),
            context,
        }
    }

    pub fn finish(&mut self, draft: MessageDraft) -> AgentMessage {
        let mut context = draft.context;
        let message = draft.message.write(&mut context);
        match draft.agent {
            None => self.main = context,
            Some(name) if context == AgentContext::default() => {
                self.subagents.remove(&name);
            }
            Some(name) => {
                self.subagents.insert(name, context);
            }
        }
        message
    }
}

/// The message for an action that is still going on. Its size does not grow with the events.
pub struct MessageDraft {
    agent: Option<String>,
    message: MessageParts,
    context: AgentContext,
    /// The context as it would be if each event so far had been an action of its own.
    context_of_single_events: AgentContext,
}

impl MessageDraft {
    /// Adds the action's next event, and returns the message that it would get on its own. An event
    /// comes in several parts when its principles have different purposes.
    pub fn add(&mut self, parts: &[EventResults<'_>]) -> Option<String> {
        let mut own = MessageParts::default();
        for part in parts {
            self.message.add(part, &mut self.context);
            own.add(part, &mut self.context_of_single_events);
        }
        own.write(&mut self.context_of_single_events).text
    }

    pub fn add_not_run(&mut self, not_run: &NotRun<'_>) {
        let noticed = &mut self.context.noticed;
        self.message.notice.add_not_run(not_run, noticed);
    }

    /// Adds a sentence of the host's to the notice.
    pub fn add_remark(&mut self, remark: String) {
        self.message.notice.remark = Some(remark);
    }

    /// The principle builds, so the agent is told again if it stops doing so.
    pub fn mark_built(&mut self, id: &str) {
        self.context.noticed.mark_built(id);
    }
}

#[derive(Default)]
struct MessageParts {
    block: Block,
    notice: Notice,
}

impl MessageParts {
    fn add(&mut self, judged: &EventResults<'_>, context: &mut AgentContext) {
        self.block.add(judged, &context.shown);
        // Where an unknown verdict stops the action, the block has said so already.
        if !judged.purpose.stops_action() {
            for result in &judged.results {
                self.notice.add_result(result, &mut context.noticed);
            }
        }
    }

    fn write(self, context: &mut AgentContext) -> AgentMessage {
        const GAP: &str = "\n\n";
        let mut message = AgentMessage::default();
        let spare = MAX_BYTES.saturating_sub(self.block.least_bytes() + GAP.len());
        let notice = self.notice.write(spare, &mut context.noticed, &mut message);
        let taken = notice.as_ref().map_or(0, |text| GAP.len() + text.len());
        let room = MAX_BYTES.saturating_sub(taken);
        let block = self.block.write(room, &mut context.shown, &mut message);
        message.text = match (block, notice) {
            (Some(block), Some(notice)) => Some(format!("{block}{GAP}{notice}")),
            (block, notice) => block.or(notice),
        };
        message
    }
}
