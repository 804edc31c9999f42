//! A PostgreSQL database, named by `TILL_DATABASE_URL`. Writing the same run twice changes nothing.

mod rows;

use std::fmt;
use std::sync::Arc;

use rustls_platform_verifier::BuilderVerifierExt;
use serde_json::Value;
use till_analyst::evals::EvalReport;
use tokio::task::JoinSet;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::{Client, Config, NoTls, Transaction};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::error::root_cause;
use super::{EndedRun, SinkError, variable};

const VARIABLE: &str = "TILL_DATABASE_URL";
const SCHEMA: &str = include_str!("schema.sql");
const SCHEMA_VERSION: i32 = 1;

/// A run that was resumed ends a second time, with a new outcome and new totals.
const REPLACE_RUN: &str = "(run_id) DO UPDATE SET \
    (status, outcome, elapsed_ms, revisions, model_calls, tool_calls, input_tokens, cache_read_tokens, output_tokens, cost_usd) = \
    (excluded.status, excluded.outcome, excluded.elapsed_ms, excluded.revisions, excluded.model_calls, excluded.tool_calls, excluded.input_tokens, \
     excluded.cache_read_tokens, excluded.output_tokens, excluded.cost_usd)";
const KEEP: &str = "DO NOTHING";

/// Rows for one table, each a JSON object of its columns, and what to do where one is there already.
struct Insert {
    table: &'static str,
    rows: Vec<Value>,
    on_conflict: &'static str,
}

/// The client, and the task that carries its messages until this is dropped.
type Connection = (Client, JoinSet<Result<(), tokio_postgres::Error>>);

#[derive(Clone)]
pub(super) struct Database {
    config: Arc<Config>,
}

impl Database {
    pub fn from_env() -> Option<Result<Self, SinkError>> {
        // `require` always verifies here, so the modes that ask for verification mean the same.
        let url = variable(VARIABLE)?
            .replace("sslmode=verify-full", "sslmode=require")
            .replace("sslmode=verify-ca", "sslmode=require");
        let config = url.parse::<Config>().ok().filter(|config| !config.get_hosts().is_empty());
        let expected = "an address such as postgres://user:password@localhost/till";
        let database = config.map(|config| Self { config: Arc::new(config) });
        Some(database.ok_or(SinkError::Setting { name: VARIABLE, expected }))
    }

    pub fn identity(&self) -> String {
        let (user, options) = (self.config.get_user(), self.config.get_options());
        format!("{self} {} {}", user.unwrap_or_default(), options.unwrap_or_default())
    }

    pub async fn write_runs(&self, runs: &[EndedRun]) -> Result<(), SinkError> {
        let (events, handoffs) = (runs.iter().flat_map(rows::events), runs.iter().flat_map(rows::handoffs));
        self.write(vec![
            Insert { table: "till_runs", rows: rows::runs(runs), on_conflict: REPLACE_RUN },
            Insert { table: "till_events", rows: events.collect(), on_conflict: KEEP },
            Insert { table: "till_handoffs", rows: handoffs.collect(), on_conflict: KEEP },
        ])
        .await
    }

    pub async fn write_eval(&self, report: &EvalReport) -> Result<(), SinkError> {
        self.write(vec![
            Insert { table: "till_evals", rows: vec![rows::eval(report)], on_conflict: KEEP },
            Insert { table: "till_eval_scores", rows: rows::scores(report), on_conflict: KEEP },
        ])
        .await
    }

    async fn write(&self, inserts: Vec<Insert>) -> Result<(), SinkError> {
        let failed = |error| self.error(&error);
        let (mut client, _connection) = self.connect().await?;
        let transaction = client.transaction().await.map_err(failed)?;
        let version = schema_version(&transaction).await.map_err(failed)?;
        if version > SCHEMA_VERSION {
            return Err(
                self.unavailable(format!("its tables are of version {version}; upgrade this program"))
            );
        }
        for Insert { table, rows, on_conflict } in inserts {
            // All text travels in the one parameter, and never in the statement.
            let statement = format!(
                "INSERT INTO {table} SELECT * FROM jsonb_populate_recordset(NULL::{table}, $1) ON CONFLICT {on_conflict}"
            );
            transaction.execute(&statement, &[&rows::storable(rows.into())]).await.map_err(failed)?;
        }
        transaction.commit().await.map_err(failed)
    }

    /// As libpq does by default, this prefers TLS and goes on without it. `sslmode=require` insists.
    async fn connect(&self) -> Result<Connection, SinkError> {
        let encrypted = self.connect_encrypted().await;
        if encrypted.is_ok() || self.config.get_ssl_mode() == SslMode::Require {
            return encrypted;
        }
        match self.config.connect(NoTls).await {
            Ok((client, connection)) => Ok((client, JoinSet::from_iter([connection]))),
            Err(error) => Err(self.error(&error)),
        }
    }

    async fn connect_encrypted(&self) -> Result<Connection, SinkError> {
        #[allow(deprecated, reason = "the provider that the HTTP clients use")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let tls = tls.and_then(BuilderVerifierExt::with_platform_verifier);
        let tls = tls.map_err(|error| self.unavailable(error.to_string()))?.with_no_client_auth();
        let (client, connection) =
            self.config.connect(MakeRustlsConnect::new(tls)).await.map_err(|error| self.error(&error))?;
        Ok((client, JoinSet::from_iter([connection])))
    }

    fn error(&self, error: &tokio_postgres::Error) -> SinkError {
        let Some(refusal) = error.as_db_error() else { return self.unavailable(root_cause(error)) };
        let reason = refusal.message().to_owned();
        // Classes 22 and 54: a value that is invalid, or too large.
        if ["22", "54"].iter().any(|class| refusal.code().code().starts_with(class)) {
            return SinkError::Rejected { sink: self.to_string(), reason };
        }
        self.unavailable(reason)
    }

    fn unavailable(&self, reason: String) -> SinkError {
        SinkError::Unavailable { sink: self.to_string(), reason }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        write!(f, "PostgreSQL at {host}:{port}/{}", self.config.get_dbname().unwrap_or_default())
    }
}

/// Makes the tables if there are none.
async fn schema_version(transaction: &Transaction<'_>) -> Result<i32, tokio_postgres::Error> {
    let exists = async || {
        transaction
            .query_one("SELECT to_regclass('till_schema') IS NOT NULL", &[])
            .await?
            .try_get::<_, bool>(0)
    };
    if !exists().await? {
        // Several homes may share the database, and start at once.
        transaction.batch_execute("SELECT pg_advisory_xact_lock(hashtext('till_schema'))").await?;
        if !exists().await? {
            transaction.batch_execute(SCHEMA).await?;
        }
    }
    transaction.query_one("SELECT max(version) FROM till_schema", &[]).await?.try_get(0)
}
