//! A client for MCP servers on stdio, whose tools become ordinary, gated [`Tool`](crate::Tool)s.
//!
//! ```no_run
//! use till_agent::mcp::{McpClient, ServerConfig};
//!
//! # async fn example() -> Result<(), till_agent::mcp::McpError> {
//! let config = ServerConfig::new("python3").with_args(["stock.py"]).with_read_only(["count"]);
//! let client = McpClient::connect("stock", config).await?;
//! let tools = client.tools(); // `stock_count`, and the others that the server lists
//! client.close().await;
//! # Ok(())
//! # }
//! ```

mod client;
mod config;
mod connection;
mod names;

use std::path::PathBuf;

pub use client::McpClient;
pub use config::{ServerConfig, load_servers};

/// Why a server cannot be used. A call that fails is not one of these: it goes back to the model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum McpError {
    /// The file that lists the servers cannot be used.
    #[error("cannot use the MCP servers in {}: {reason}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The program did not start, or did not answer as an MCP server.
    #[error("the MCP server {server:?} did not start: {reason}. Run its command in a terminal to check it")]
    Start {
        /// The server's name.
        server: String,
        /// What went wrong, with the last line that the program wrote on stderr.
        reason: String,
    },
}
