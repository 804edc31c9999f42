//! Runs a [`Query`] on a [`Dataset`].

mod evidence;

pub use self::evidence::{LinePage, OrderLine};
use crate::{Dataset, Query, QueryError, Table};

impl Dataset {
    /// Runs a query. It blocks, so async code calls it through `spawn_blocking`.
    pub fn query(&self, query: &Query) -> Result<Table, QueryError> {
        self.resolve(query)?;
        Err(QueryError::Engine("not built yet".into()))
    }

    /// The lines behind one cell of the query's table: at most `limit`, after the first `offset`.
    pub fn lines_behind(
        &self,
        query: &Query,
        _row: usize,
        _column: &str,
        _offset: usize,
        _limit: usize,
    ) -> Result<LinePage, QueryError> {
        self.query(query).map(|_| LinePage::default())
    }
}
