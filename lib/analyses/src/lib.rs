//! Analyses of order data: why it changed, whom to call, what comes next.

mod request;

pub use request::{Analysis, Direction, Kind, Parameter, UnknownKind};
