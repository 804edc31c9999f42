//! Applies a chip's form to its query, and runs the result as the conversation's next turn.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use till_analyst::Ask;
use till_retail::{Dimension, Filter, FilterOp, Query, Sort};

use super::turn;
use crate::web::live::FormReply;
use crate::web::{AppState, Preferences, WebError, WebResult, address, blocking, runner};

/// Not a comma, which names may hold.
pub(super) const VALUE_SEPARATOR: char = ';';

/// A query, and the changes to make to it. An empty field changes nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Edit {
    session: Option<String>,
    query: String,
    /// Which metric, grouping or filter is replaced. Without it, they are added.
    index: Option<usize>,
    metric: String,
    by: String,
    period: Option<String>,
    dimension: String,
    op: String,
    values: String,
    sort: String,
    limit: String,
}

impl Edit {
    fn apply(&self) -> WebResult<Query> {
        let mut query = Query::from_json(&self.query)?;
        if !self.metric.is_empty() {
            let metric = self.metric.parse()?;
            self.put(&mut query.metrics, metric);
        }
        if !self.by.is_empty() {
            let dimension = Dimension::from(self.by.as_str());
            // "Top 3 per country" follows its grouping to "top 3 per month".
            if let Some(old) = self.put(&mut query.by, dimension.clone()) {
                query.per.iter_mut().filter(|per| **per == old).for_each(|per| *per = dimension.clone());
            }
        }
        if let Some(period) = &self.period {
            query.period =
                Some(period.trim()).filter(|period| !period.is_empty()).map(str::parse).transpose()?;
        }
        if let Some(filter) = self.filter()? {
            self.put(&mut query.filters, filter);
        }
        if !self.sort.is_empty() {
            self.rank(&mut query)?;
        }
        Ok(query)
    }

    /// Returns what was replaced.
    fn put<T>(&self, list: &mut Vec<T>, item: T) -> Option<T> {
        match self.index.and_then(|index| list.get_mut(index)) {
            Some(old) => Some(std::mem::replace(old, item)),
            None => {
                list.push(item);
                None
            }
        }
    }

    fn filter(&self) -> WebResult<Option<Filter>> {
        let values = self.values.split(VALUE_SEPARATOR).map(str::trim).filter(|value| !value.is_empty());
        let mut values: Vec<&str> = values.collect();
        if self.dimension.is_empty() {
            let message = "Choose what the values are, under \"Only where\".";
            return if values.is_empty() { Ok(None) } else { Err(WebError::bad_request(message)) };
        }
        let op = if self.op.is_empty() { FilterOp::Is } else { self.op.parse()? };
        if matches!(op, FilterOp::IsMissing | FilterOp::IsKnown) {
            values.clear();
        }
        Ok(Some(Filter::new(self.dimension.as_str().into(), op, values)))
    }

    fn rank(&self, query: &mut Query) -> WebResult<()> {
        let sort: Sort = self.sort.parse()?;
        let limit = Some(self.limit.trim()).filter(|limit| !limit.is_empty()).map(str::parse).transpose();
        let limit =
            limit.map_err(|_| WebError::bad_request("Rows must be a whole number, or empty for all."))?;
        let from_bottom = sort == Sort::Lowest || (sort == Sort::Key && query.bottom.is_some());
        (query.top, query.bottom) = if from_bottom { (None, limit) } else { (limit, None) };
        query.sort = (limit.is_none() || sort == Sort::Key).then_some(sort);
        if limit.is_none() && !query.share && query.summary.is_none() {
            query.per.clear();
        }
        Ok(())
    }
}

pub(super) async fn run_edited(
    State(state): State<AppState>,
    reply: FormReply,
    preferences: Preferences,
    Form(edit): Form<Edit>,
) -> WebResult<Response> {
    let (query, dataset) = (edit.apply()?, state.dataset().await?);
    // A mistake is reported here, while the form is still open, instead of becoming a turn.
    let query = blocking(move || Ok(dataset.resolve(&query)?)).await?;
    let ask = edit.session.iter().fold(Ask::query(query), |ask, session| ask.session(session));
    let id = runner::start(&state, &preferences, ask).await?.id;
    let page =
        edit.session.map_or_else(|| format!("/runs/{id}"), |session| address("/", &[("session", &session)]));
    Ok(reply.patch_or_open(turn::patch(&state, &id).await?, &page))
}
