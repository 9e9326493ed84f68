//! What each context of a conversation was shown, and the message for the next action.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::block::{Block, Shown};
use super::notice::{Notice, Noticed};
use super::{AgentMessage, JudgedEvent, NotRun};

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
    noticed: Noticed,
}

impl Conversation {
    /// The conversation was compacted, so every context gets advice and notices once more.
    pub fn compact(&mut self) {
        *self = Self::default();
    }

    /// The message for the events of one action. `agent` names a subagent.
    pub fn tell(
        &mut self,
        agent: Option<&str>,
        events: &[JudgedEvent<'_>],
        not_run: &[NotRun<'_>],
    ) -> AgentMessage {
        let mut draft = self.draft(agent);
        let event_messages = events.iter().map(|judged| draft.add(judged)).collect();
        AgentMessage {
            event_messages,
            ..self.finish(draft, not_run)
        }
    }

    /// Starts the message for an action whose events are too many to hold at once.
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

    /// Ends the action. The result has no `event_messages`, which [`MessageDraft::add`] gave.
    pub fn finish(&mut self, mut draft: MessageDraft, not_run: &[NotRun<'_>]) -> AgentMessage {
        let mut context = draft.context;
        for principle in not_run {
            let notice = &mut draft.message.notice;
            notice.add_not_run(principle, &mut context.noticed);
        }
        let told = draft.message.write(&mut context);
        match draft.agent {
            None => self.main = context,
            Some(name) if context == AgentContext::default() => {
                self.subagents.remove(&name);
            }
            Some(name) => {
                self.subagents.insert(name, context);
            }
        }
        told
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
    /// Adds the action's next event, and returns the message that it would get on its own.
    pub fn add(&mut self, judged: &JudgedEvent<'_>) -> Option<String> {
        self.message.add(judged, &mut self.context);

        let mut own = MessageParts::default();
        own.add(judged, &mut self.context_of_single_events);
        own.write(&mut self.context_of_single_events).text
    }
}

#[derive(Default)]
struct MessageParts {
    block: Block,
    notice: Notice,
}

impl MessageParts {
    fn add(&mut self, judged: &JudgedEvent<'_>, context: &mut AgentContext) {
        self.block.add(judged, &context.shown);
        for said in &judged.said {
            self.notice.add_said(said, &mut context.noticed);
        }
    }

    fn write(self, context: &mut AgentContext) -> AgentMessage {
        let mut told = AgentMessage::default();
        let block = self.block.write(&mut context.shown, &mut told);
        let notice = self.notice.write(&mut told);
        told.text = match (block, notice) {
            (Some(block), Some(notice)) => Some(format!("{block}\n\n{notice}")),
            (block, notice) => block.or(notice),
        };
        told
    }
}
