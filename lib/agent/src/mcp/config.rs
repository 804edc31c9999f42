//! How to start a server, in the `mcpServers` form that Claude Desktop and Claude Code use.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use tokio::process::Command;

use super::McpError;
use crate::providers::ApiKey;
use crate::util::{read_text, warn_loudly};

const VERSION: u64 = 1;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// The names under which other programs' files give a remote server's address.
const ADDRESS_FIELDS: [&str; 3] = ["url", "serverUrl", "httpUrl"];
/// What a program needs in order to run. A server sees no other variable unless its entry names it.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR APPDATA LOCALAPPDATA \
    USERPROFILE USERNAME HOMEDRIVE HOMEPATH PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP COMSPEC";

/// One stdio server.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerConfig {
    command: PathBuf,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    read_only: Vec<String>,
    timeout_seconds: Option<f64>,
}

impl ServerConfig {
    /// A server that `command` starts. No shell is involved.
    pub fn new(command: impl Into<PathBuf>) -> Self {
        Self { command: command.into(), ..Self::default() }
    }

    /// Adds arguments.
    #[must_use]
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Gives the server a variable. It inherits none but a few such as `PATH` and `HOME`.
    #[must_use]
    pub fn with_env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Vouches that these tools, by the server's names or `*` for all, change nothing. Every other tool
    /// counts as a write, whatever the server says of it.
    #[must_use]
    pub fn with_read_only(mut self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read_only.extend(tools.into_iter().map(Into::into));
        self
    }

    /// Sets how long a call may take; a minute by default.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout_seconds: Some(timeout.as_secs_f64()), ..self }
    }

    pub(super) fn timeout(&self) -> Duration {
        let chosen = self.timeout_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        chosen.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(super) fn is_read_only(&self, tool: &str) -> bool {
        self.read_only.iter().any(|name| name == tool || name == "*")
    }

    pub(super) fn program(&self) -> &Path {
        &self.command
    }

    pub(super) fn command(&self) -> Command {
        let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(self.resolved_program().unwrap_or_else(|| self.command.clone()));
        command.args(&self.args).env_clear().envs(inherited).envs(&self.env).kill_on_drop(true);
        if let Some(folder) = &self.cwd {
            command.current_dir(folder);
        }
        command
    }

    /// The file that a shell would run. On Windows `npx` is `npx.cmd`, which `Command` does not look for.
    fn resolved_program(&self) -> Option<PathBuf> {
        let search_path = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let folder = std::path::absolute(self.cwd.as_deref().unwrap_or(Path::new("."))).ok()?;
        which::which_in(&self.command, search_path, folder).ok()
    }

    /// `text` without the values of the server's variables, any of which may be a key.
    pub(super) fn redact(&self, text: &str) -> String {
        self.env.values().fold(text.to_owned(), |text, value| ApiKey::new(value).redact(&text))
    }
}

impl fmt::Debug for ServerConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerConfig").field("command", &self.command).finish_non_exhaustive()
    }
}

/// Reads `{"mcpServers": {NAME: {"command", "args", "env", "cwd", "readOnly", "timeoutSeconds"}}}`.
///
/// `${NAME}` in a value of `env` is filled from `lookup`, so that the file need hold no key. A remote server is
/// left out with a warning, so that a file copied from another program still works.
pub fn load_servers(
    path: &Path,
    lookup: impl Fn(&str) -> Option<String>,
) -> Result<BTreeMap<String, ServerConfig>, McpError> {
    let text = read_text(path).map_err(|error| error.to_string());
    let servers = text.and_then(|text| parse(&text, &lookup));
    servers.map_err(|reason| McpError::Config { path: path.to_owned(), reason })
}

fn parse(
    text: &str,
    lookup: &impl Fn(&str) -> Option<String>,
) -> Result<BTreeMap<String, ServerConfig>, String> {
    let file: serde_json::Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if let Some(found) = file["version"].as_u64().filter(|found| *found > VERSION) {
        return Err(format!("it has format version {found}, and this program reads up to {VERSION}"));
    }
    let entries = file["mcpServers"].as_object().ok_or("it needs an object named \"mcpServers\"")?;
    let mut servers = BTreeMap::new();
    for (name, entry) in entries.iter().filter(|(_, entry)| entry["disabled"] != true) {
        if entry["command"].is_null() && ADDRESS_FIELDS.iter().any(|field| entry[field].is_string()) {
            warn_loudly(&format!(
                "The MCP server {name:?} is left out: it is remote, and only servers on stdio are supported."
            ));
            continue;
        }
        if entry["command"].is_null() {
            return Err(format!("{name:?} has no \"command\"; only servers on stdio are supported"));
        }
        // The parser's own message quotes the value, which may be a key.
        let mut server: ServerConfig = serde_path_to_error::deserialize(entry)
            .map_err(|error| format!("in {name:?}, \"{}\" has the wrong type", error.path()))?;
        for value in server.env.values_mut() {
            *value = expand(value, lookup)
                .map_err(|variable| format!("{name:?} needs {variable}, which is not set"))?;
        }
        servers.insert(name.clone(), server);
    }
    Ok(servers)
}

/// The error is the name of a variable that is not set.
fn expand(mut text: &str, lookup: &impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((name, after)) = rest.split_once('}')
    {
        expanded += before;
        expanded += &lookup(name).ok_or(name)?;
        text = after;
    }
    Ok(expanded + text)
}
