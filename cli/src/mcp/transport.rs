//! Standard input and output as the MCP transport.
//!
//! The MCP library's own transport answers a malformed request without its id, so the client waits
//! for ever. This one reads the lines itself, and leaves only the writing to the library.

use std::io::{self, BufRead, Read};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc;
use wa_common::text::without_bom;

/// A conversation for `try` at its own limit fits, with room for its escapes.
const MAX_LINE_LENGTH: u64 = 128 << 20;

/// The parts of a request that are needed to answer it.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

enum Incoming {
    Message(ClientJsonRpcMessage),
    /// A request that cannot be read, and the answer to it.
    Malformed(ServerJsonRpcMessage),
}

impl Incoming {
    /// None for a line that is no message and that nobody waits on.
    fn parse(line: &str) -> Option<Self> {
        let envelope = serde_json::from_str::<Envelope>(line).ok();
        match (serde_json::from_str(line), envelope) {
            // The library takes a request that it cannot read for a notification, if it can.
            (Ok(ClientJsonRpcMessage::Notification(_)) | Err(_), Some(Envelope { id, .. })) => {
                let why = "the request does not fit the protocol: params must be an object with \
                           the keys of its method";
                let error = ErrorData::invalid_params(why, None);
                Some(Self::Malformed(ServerJsonRpcMessage::error(
                    error,
                    Some(id),
                )))
            }
            (Ok(message), _) => Some(Self::Message(message)),
            (Err(_), None) => None,
        }
    }
}

fn read_lines(messages: &mpsc::Sender<Incoming>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let length = input
            .by_ref()
            .take(MAX_LINE_LENGTH)
            .read_until(b'\n', &mut line)?;
        let incoming = if length == 0 {
            return Ok(());
        } else if length as u64 == MAX_LINE_LENGTH && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let why = format!("the message is larger than {} MiB", MAX_LINE_LENGTH >> 20);
            let error = ErrorData::invalid_request(why, None);
            Some(Incoming::Malformed(ServerJsonRpcMessage::error(
                error, None,
            )))
        } else {
            Incoming::parse(without_bom(&String::from_utf8_lossy(&line)))
        };
        if let Some(incoming) = incoming
            && messages.blocking_send(incoming).is_err()
        {
            return Ok(());
        }
    }
}

pub(super) struct StandardStreams {
    incoming: mpsc::Receiver<Incoming>,
    outgoing: AsyncRwTransport<RoleServer, Empty, Stdout>,
}

impl StandardStreams {
    pub(super) fn open() -> Self {
        let (messages, incoming) = mpsc::channel(1);
        // An input that fails ends the session, as one that is closed does.
        std::thread::spawn(move || read_lines(&messages));
        Self {
            incoming,
            outgoing: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()),
        }
    }
}

impl Transport<RoleServer> for StandardStreams {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.outgoing.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.incoming.recv().await? {
                Incoming::Message(message) => return Some(message),
                // This future may be dropped at any await, so the answer goes in a task of its own.
                Incoming::Malformed(answer) => drop(tokio::spawn(self.outgoing.send(answer))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.outgoing.close().await
    }
}
