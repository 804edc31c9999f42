//! One end of a connection that carries lines of text, like a child process's stdin and stdout.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;

use super::{Parts, Tool, lock};

/// The revision of the Model Context Protocol that phase 6 speaks.
pub const MCP_VERSION: &str = "2025-11-25";

/// Clones share the same end. It closes when the last of them is dropped.
#[derive(Clone)]
pub struct Pipe(Arc<End>);

struct End {
    outgoing: Sender<String>,
    incoming: Mutex<Receiver<String>>,
    last_id: AtomicU64,
    in_use: Mutex<()>,
}

impl Pipe {
    /// Both ends of a new connection.
    pub fn pair() -> (Self, Self) {
        let ((to_one, at_one), (to_other, at_other)) = (channel(), channel());
        let end = |outgoing, incoming| {
            let incoming = Mutex::new(incoming);
            Self(Arc::new(End { outgoing, incoming, last_id: AtomicU64::new(0), in_use: Mutex::new(()) }))
        };
        (end(to_other, at_one), end(to_one, at_other))
    }

    /// Sends one line. If the other end has gone, the next `receive` says so.
    pub fn send(&self, line: impl ToString) {
        let _ = self.0.outgoing.send(line.to_string());
    }

    /// Waits for the next line. `None` means that the other end has gone.
    pub fn receive(&self) -> Option<String> {
        lock(&self.0.incoming).recv().ok()
    }

    /// The same, but `None` may also mean that the time ran out.
    pub fn receive_within(&self, limit: Duration) -> Option<String> {
        lock(&self.0.incoming).recv_timeout(limit).ok()
    }

    /// A request id that this end has not used before.
    pub fn next_id(&self) -> u64 {
        self.0.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Parts {
    /// One request through phase 6's `exchange`. Threads take turns, so that none reads another's reply.
    pub fn request(&self, pipe: &Pipe, method: &str, params: Value) -> Result<Value, String> {
        let _turn = lock(&pipe.0.in_use);
        self.exchange(pipe, &[(method, params)]).pop().unwrap_or_else(|| Err("there was no reply".into()))
    }

    /// The reply to one line from an MCP client, through phase 6's `handle`.
    pub fn handle_line(&self, tools: &[Tool], line: &str) -> Option<Value> {
        match serde_json::from_str(line) {
            Ok(message) => self.handle(tools, &message),
            Err(error) => {
                let error = serde_json::json!({ "code": -32700, "message": error.to_string() });
                Some(serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error }))
            }
        }
    }

    /// Serves `tools` on another thread, and gives the client's end of the connection.
    pub fn serve(&self, tools: Vec<Tool>) -> Pipe {
        let (parts, (client, server)) = (*self, Pipe::pair());
        std::thread::spawn(move || {
            while let Some(line) = server.receive() {
                parts.handle_line(&tools, &line).into_iter().for_each(|reply| server.send(reply));
            }
        });
        client
    }
}
