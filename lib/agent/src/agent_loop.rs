//! The tool-use loop. Start reading here.
//!
//! Ask the model. If it calls tools, run them, append the results and ask again. If it does not, its
//! text is the answer. The budget, the gate and the trace live in [`Span::call_model`] and
//! [`Span::call_tools`]; what to do about a cut-off, empty or refused reply is in [`Recovery`].

use crate::agent::{Conversation, Recovery, RepeatWatch};
use crate::{Agent, Message, Span, Stop, StopReason, ToolChoice, ToolRecord};

/// Runs `agent` until `accept` takes an answer. What was done on the way stays in `conversation`.
pub(crate) async fn run<T>(
    agent: &Agent,
    span: &Span,
    conversation: &mut Conversation,
    accept: impl Fn(&str) -> Result<T, String>,
) -> Result<T, Stop> {
    let Conversation { request, calls, turns } = conversation;
    let mut recovery = Recovery::new(agent, span, request);
    let mut repeats = RepeatWatch::default();
    let mut rounds = 0;

    loop {
        if rounds >= agent.max_turns && request.tool_choice == ToolChoice::Auto {
            let Some(last_pass) = &agent.last_pass else { return Err(Stop::TurnLimit(agent.max_turns)) };
            request.messages.push(Message::user(last_pass));
            request.tool_choice = ToolChoice::None;
        }

        let attempt = span.call_model(&*agent.model, request).await;
        *turns += u32::from(attempt.is_ok());
        let Some(reply) = recovery.usable_reply(attempt, request, calls)? else { continue };
        let tool_calls = reply.message.tool_calls.clone();

        let answer = if tool_calls.is_empty() && reply.stop != StopReason::PauseTurn {
            let text = reply.message.text.clone();
            request.messages.push(Message::Assistant(reply.message));
            Some(text)
        } else {
            // Some servers ignore `ToolChoice::None`, so the last pass is enforced here.
            if request.tool_choice == ToolChoice::None {
                return Err(Stop::TurnLimit(agent.max_turns));
            }
            repeats.check(&tool_calls)?;
            rounds += 1;
            request.messages.push(Message::Assistant(reply.message));
            if tool_calls.is_empty() {
                continue; // The provider paused its own tools, and goes on when asked again.
            }

            // Every call gets its result, in one message, even if it failed or was denied.
            let records = agent.call_tools(span, tool_calls).await;
            let results = records.iter().map(ToolRecord::result).collect();
            request.messages.push(Message::ToolResults { results });
            let answer = answer_from_tools(agent, &records);
            calls.extend(records);
            answer
        };

        match answer.as_deref().map(&accept) {
            Some(Ok(output)) => return Ok(output),
            Some(Err(problem)) => recovery.ask_for_repair(problem, request)?,
            None => {}
        }
    }
}

/// The answer, if this round of calls ends the loop without another word from the model.
fn answer_from_tools(agent: &Agent, records: &[ToolRecord]) -> Option<String> {
    if let Some(last_word) = records.iter().find(|record| record.output.ends_loop) {
        return Some(last_word.output.content.clone());
    }
    let awaited = records.iter().filter(|record| agent.finish_after.contains(&record.call.name));
    let contents: Vec<_> = awaited.map(|record| record.output.content.as_str()).collect();
    (!contents.is_empty() && records.iter().all(ToolRecord::is_ok)).then(|| contents.join("\n\n"))
}
