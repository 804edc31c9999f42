//! The loop, the gate, the budget and the trace store, driven by scripted models.

mod budget;
mod faults;
mod gate;
mod processes;
mod replay;
mod resume;
mod store;
mod structured;
mod subagents;
mod support;
mod tool_loop;
mod trace;
