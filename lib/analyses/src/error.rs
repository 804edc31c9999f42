//! Why an analysis gave no report.

use till_retail::QueryError;

/// Why an [`Analysis`](crate::Analysis) gave no report. Each message says what to change or what is needed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AnalysisError {
    /// The request's parts do not fit together, whatever the data.
    #[error("{0}")]
    Invalid(String),
    /// No order line matches the request.
    #[error("{0}")]
    NoData(String),
    /// The data lacks a field, or has too little history or too few customers.
    #[error("{0}")]
    Unsupported(String),
    /// A filter, period or dimension does not fit the data.
    #[error(transparent)]
    Query(#[from] QueryError),
}

impl AnalysisError {
    /// The message as a whole sentence, for a reply.
    pub fn sentence(&self) -> String {
        format!("{}.", crate::prose::capitalised(self.to_string().trim_end_matches('.')))
    }
}

pub(crate) type Result<T> = std::result::Result<T, AnalysisError>;

pub(crate) fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(AnalysisError::Invalid(message.into()))
}

pub(crate) fn unsupported<T>(message: impl Into<String>) -> Result<T> {
    Err(AnalysisError::Unsupported(message.into()))
}
