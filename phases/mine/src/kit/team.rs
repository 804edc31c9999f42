//! What agents hand to each other: reviews and plans.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Agent, Doc, Model, Parts, Stop, Work};

/// Accepts a JSON value, or says what is wrong with it.
pub type Accept<'a> = &'a dyn Fn(&Value) -> Result<(), String>;
/// Has an agent make one attempt at a prompt.
pub type Attempt<'a> = &'a dyn Fn(&str) -> Result<Work, Stop>;
/// Answers one step's prompt. Several threads may call it at once.
pub type Worker<'a> = &'a (dyn Fn(&str) -> Result<String, Stop> + Sync);

/// A verdict on a colleague's work.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Review {
    pub approved: bool,
    /// What to change; empty if approved.
    #[serde(default)]
    pub reason: String,
}

/// The steps that answer a question.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Step {
    /// A question that one query can answer.
    pub question: String,
    /// The positions, counted from 0, of the steps whose answers this one needs.
    #[serde(default)]
    pub needs: Vec<usize>,
}

/// Everyone who works in the capstone's pipeline.
#[derive(Clone)]
pub struct Team {
    pub planner: Model,
    pub analyst: Agent,
    pub critic: Model,
    pub writer: Model,
    pub judge: Model,
    pub explainer: Model,
    pub glossary: Vec<Doc>,
}

impl Parts {
    /// Asks for a `T` through phase 2's `ask_json`. The type gives both the schema and the parser.
    pub fn typed<T: DeserializeOwned + JsonSchema>(
        &self,
        model: &Model,
        system: &str,
        prompt: &str,
    ) -> Result<T, Stop> {
        self.typed_if(model, system, prompt, |_| Ok(()))
    }

    /// The same, but the value must also pass `check`, whose error goes back to the model.
    pub fn typed_if<T: DeserializeOwned + JsonSchema>(
        &self,
        model: &Model,
        system: &str,
        prompt: &str,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> Result<T, Stop> {
        let parse = |value: &Value| T::deserialize(value).map_err(|error| error.to_string());
        let schema = schemars::schema_for!(T).to_value();
        let value = self.ask_json(model, system, prompt, &schema, &|value| check(&parse(value)?))?;
        parse(&value).map_err(Stop::BadOutput)
    }
}
