//! Attributes of spans and resources.

use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue, any_value};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Attributes(Vec<KeyValue>);

impl Attributes {
    /// Replaces any earlier value. `None` changes nothing.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        if let Some(value) = any_value(json!(value)) {
            self.0.retain(|attribute| attribute.key != key);
            self.0.push(KeyValue { key: key.to_owned(), value: Some(value), ..Default::default() });
        }
        self
    }
}

impl From<Attributes> for Vec<KeyValue> {
    fn from(attributes: Attributes) -> Self {
        attributes.0
    }
}

fn any_value(value: Value) -> Option<AnyValue> {
    use any_value::Value::{ArrayValue as Array, BoolValue, DoubleValue, IntValue, StringValue};
    let value = match value {
        Value::Null => return None,
        Value::Bool(truth) => BoolValue(truth),
        Value::Number(number) => number.as_i64().map(IntValue).or(number.as_f64().map(DoubleValue))?,
        Value::String(text) => StringValue(text),
        Value::Array(items) => {
            Array(ArrayValue { values: items.into_iter().filter_map(any_value).collect() })
        }
        Value::Object(_) => StringValue(value.to_string()),
    };
    Some(AnyValue { value: Some(value) })
}
