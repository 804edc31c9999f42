//! Asks for approvals at the terminal.

use std::io::{self, BufRead, Write};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tokio::sync::oneshot;

use crate::util::{lock, visible};
use crate::{ApprovalRequest, Approver, Decision};

const CHOICES: &str = "[y] approve, [n REASON] deny, [e JSON] edit the arguments: ";
const MOST_TRIES: usize = 5;

type ReadLine = Arc<dyn Fn(&mut String) -> io::Result<usize> + Send + Sync>;

/// Shows each request and reads one line in answer, one request at a time. A closed input denies.
pub struct TerminalApprover {
    read_line: ReadLine,
    output: Mutex<Box<dyn Write + Send>>,
    /// A read cannot be cancelled, so one that a timeout left behind waits here for the next request.
    pending_line: tokio::sync::Mutex<Option<oneshot::Receiver<String>>>,
}

impl TerminalApprover {
    /// Asks on stderr and reads stdin.
    pub fn stdin() -> Self {
        Self::with_reader(Arc::new(|line| io::stdin().read_line(line)), Box::new(io::stderr()))
    }

    /// Asks on `output` and reads `input`.
    pub fn new(input: impl BufRead + Send + 'static, output: impl Write + Send + 'static) -> Self {
        let input = Mutex::new(input);
        Self::with_reader(Arc::new(move |line| lock(&input).read_line(line)), Box::new(output))
    }

    fn with_reader(read_line: ReadLine, output: Box<dyn Write + Send>) -> Self {
        Self { read_line, output: Mutex::new(output), pending_line: tokio::sync::Mutex::default() }
    }

    fn show(&self, text: &str) {
        let mut output = lock(&self.output);
        // With nowhere to show the question, the read still ends in a denial or a timeout.
        let _ = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    }

    /// Reads on a plain thread: a runtime waits for `spawn_blocking` work before it lets the process end.
    fn start_reading(&self) -> oneshot::Receiver<String> {
        let (sender, receiver) = oneshot::channel();
        let read_line = Arc::clone(&self.read_line);
        std::thread::spawn(move || {
            let mut line = String::new();
            if read_line(&mut line).is_ok_and(|bytes| bytes > 0) {
                let _ = sender.send(line);
            }
        });
        receiver
    }
}

#[async_trait]
impl Approver for TerminalApprover {
    async fn decide(&self, request: &ApprovalRequest) -> Decision {
        let mut pending = self.pending_line.lock().await;
        // A line typed before this question was shown answers an earlier one.
        pending.take_if(|line| line.try_recv() != Err(oneshot::error::TryRecvError::Empty));
        self.show(&question(request));
        for _ in 0..MOST_TRIES {
            self.show(CHOICES);
            let line = pending.get_or_insert_with(|| self.start_reading()).await;
            *pending = None;
            let Ok(line) = line else {
                self.show("\nThe input is closed, so the call is denied.\n");
                return Decision::deny("nobody could be asked, because the input is closed");
            };
            match parse_answer(&line) {
                Ok(decision) => return decision,
                Err(problem) => self.show(&format!("{problem}\n")),
            }
        }
        Decision::deny("no clear answer was given")
    }
}

fn question(request: &ApprovalRequest) -> String {
    let ApprovalRequest { id, agent, tool, arguments, reason } = request;
    let agent = if agent.is_empty() { "The run" } else { agent };
    let lines =
        [format!("Approval {id}: {reason}"), format!("{agent} wants to call {tool} with {arguments}")];
    format!("\n{}\n", lines.map(|line| visible(&line)).join("\n"))
}

fn parse_answer(line: &str) -> Result<Decision, String> {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    match (word.to_lowercase().as_str(), rest.trim()) {
        ("y" | "yes", "") => Ok(Decision::Approve),
        ("n" | "no" | "", reason) => Ok(Decision::deny(reason)),
        ("e" | "edit", json) => serde_json::from_str::<serde_json::Map<_, _>>(json)
            .map(|arguments| Decision::Edit { arguments: arguments.into() })
            .map_err(|error| format!("After e, give all the arguments as one JSON object ({error}).")),
        _ => Err("Answer y, n or e.".to_owned()),
    }
}
