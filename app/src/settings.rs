//! The flags that choose the models, limits and stages, shared by every command that answers questions.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::time::Duration;

use till_agent::providers::{ModelSpec, Providers};
use till_analyst::{Analyst, Limits, Models, Role, Settings};

use crate::attach::AttachFlags;
use crate::context::Context;
use crate::terminal;

/// Who reads the question: the rule reader, or agents on a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelChoice {
    Rules,
    Model(ModelSpec),
}

impl FromStr for ModelChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // An empty `TILL_MODEL=` line in `.env` means the default.
        if text.trim().is_empty() || text.trim().eq_ignore_ascii_case("rules") {
            return Ok(Self::Rules);
        }
        text.parse().map(Self::Model).map_err(|error| format!("{error}, or rules for no model"))
    }
}

impl std::fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rules => f.pad("rules"),
            Self::Model(spec) => spec.fmt(f),
        }
    }
}

#[derive(clap::Args, Clone, Debug)]
pub struct AgentFlags {
    #[command(flatten)]
    pub models: ModelFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    stages: StageFlags,
    #[command(flatten)]
    pub attach: AttachFlags,
}

impl AgentFlags {
    pub fn settings(&self, context: &Context) -> anyhow::Result<Settings> {
        let mut settings = Settings::default();
        settings.models = self.models.load(&self.limits, context)?;
        settings.simple_queries = self.models.simple_queries;
        settings.share_contacts = self.models.share_contacts;
        settings.limits = self.limits.over(settings.limits);
        settings.stages.planner = !self.stages.no_planner;
        settings.stages.retriever = !self.stages.no_retriever;
        settings.stages.critic = !self.stages.no_critic;
        settings.stages.judge = !self.stages.no_judge;
        Ok(settings)
    }

    /// An analyst on the selected data set, with the tools of any MCP servers.
    pub async fn analyst(&self, context: &Context) -> anyhow::Result<Analyst> {
        let settings = self.settings(context)?;
        self.attach.apply(context.analyst().await?.with_settings(settings), context).await
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelFlags {
    /// rules (no language model), anthropic:ID, openai:ID, gemini:ID or ollama:ID
    #[arg(long, env = "TILL_MODEL", value_name = "SPEC", default_value = "rules")]
    pub model: ModelChoice,
    /// The Planner's own model
    #[arg(long, env = "TILL_PLANNER_MODEL", value_name = "SPEC")]
    planner_model: Option<ModelSpec>,
    /// The DataAgent's own model
    #[arg(long, env = "TILL_DATA_MODEL", value_name = "SPEC")]
    data_model: Option<ModelSpec>,
    /// The Critic's own model
    #[arg(long, env = "TILL_CRITIC_MODEL", value_name = "SPEC")]
    critic_model: Option<ModelSpec>,
    /// The Judge's own model
    #[arg(long, env = "TILL_JUDGE_MODEL", value_name = "SPEC")]
    judge_model: Option<ModelSpec>,
    /// For small models: offer only the query fields for totals, rankings and splits
    #[arg(long)]
    simple_queries: bool,
    /// Let models read customers' names and email addresses
    #[arg(long, env = "TILL_SHARE_CONTACTS", value_parser = clap::builder::BoolishValueParser::new())]
    pub share_contacts: bool,
}

impl ModelFlags {
    pub fn load(&self, limits: &LimitFlags, context: &Context) -> anyhow::Result<Option<Models>> {
        let roles = [
            (Role::Planner, &self.planner_model),
            (Role::DataAgent, &self.data_model),
            (Role::Critic, &self.critic_model),
            (Role::Judge, &self.judge_model),
        ];
        let mut own_models = roles.into_iter().filter_map(|(role, spec)| Some((role, spec.as_ref()?)));
        let ModelChoice::Model(spec) = &self.model else {
            if let Some((role, _)) = own_models.next() {
                let role = role.name();
                terminal::eprint(format!("The {role}'s model is not used, because --model is rules."));
            }
            return Ok(None);
        };
        let providers = context.providers()?;
        let specs = own_models.clone().map(|(_, spec)| spec).chain([spec]);
        warn_of_missing_prices(specs, limits.max_cost, &providers, context);
        let mut models = Models::all(providers.model(spec)?);
        for (role, spec) in own_models {
            models = models.with(role, providers.model(spec)?);
        }
        Ok(Some(models))
    }
}

/// Warns of each model that the cost limit cannot bind. A model on this machine is presumed free, unless the
/// user has set a limit.
pub fn warn_of_missing_prices<'a>(
    specs: impl IntoIterator<Item = &'a ModelSpec>,
    max_cost: Option<f64>,
    providers: &Providers,
    context: &Context,
) {
    let may_cost = |spec: &&ModelSpec| max_cost.is_some() || !providers.settings().is_local(spec.provider());
    let unpriced =
        specs.into_iter().filter(may_cost).filter(|spec| providers.prices().prices(spec.id(), 0).is_none());
    for warning in unpriced.map(|spec| no_price_warning(spec, context)).collect::<BTreeSet<_>>() {
        terminal::eprint(format!("warning: {warning}"));
    }
}

pub fn no_price_warning(spec: &ModelSpec, context: &Context) -> String {
    format!(
        "{spec} has no known price, so --max-cost cannot limit it and its cost shows as unknown. Limit it with \
         --max-tokens, or add its price to {}.",
        context.home.join("prices.toml").display()
    )
}

/// The defaults are the library's, and docs/cli.md lists them.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Limits of one question")]
pub struct LimitFlags {
    /// A query for more rows than this needs approval
    #[arg(long, env = "TILL_ROW_LIMIT", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    row_limit: Option<u32>,
    /// How often rejected work may be sent back
    #[arg(long, env = "TILL_REVISIONS", value_name = "N")]
    revisions: Option<u32>,
    /// The most US dollars
    #[arg(long, env = "TILL_MAX_COST", value_name = "USD", value_parser = parse_dollars)]
    max_cost: Option<f64>,
    /// The most model calls
    #[arg(long, env = "TILL_MAX_TURNS", value_name = "N")]
    max_turns: Option<u64>,
    /// The most tokens, in and out
    #[arg(long, env = "TILL_MAX_TOKENS", value_name = "N")]
    max_tokens: Option<u64>,
    /// The longest time, not counting waits for approval
    #[arg(long, env = "TILL_MAX_SECONDS", value_name = "N")]
    max_seconds: Option<u32>,
    /// The most agents that may be started
    #[arg(long, env = "TILL_MAX_AGENTS", value_name = "N")]
    max_agents: Option<u64>,
    /// The most tokens in one reply, thinking included
    #[arg(long, env = "TILL_REPLY_TOKENS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    reply_tokens: Option<u32>,
}

impl LimitFlags {
    pub fn over(&self, mut limits: Limits) -> Limits {
        limits.row_limit = self.row_limit.map_or(limits.row_limit, |rows| rows as usize);
        limits.revisions = self.revisions.unwrap_or(limits.revisions);
        limits.reply_tokens = self.reply_tokens.unwrap_or(limits.reply_tokens);
        if let Some(dollars) = self.max_cost {
            limits.budget = limits.budget.cost_usd(dollars);
        }
        if let Some(turns) = self.max_turns {
            limits.budget = limits.budget.turns(turns);
        }
        if let Some(tokens) = self.max_tokens {
            limits.budget = limits.budget.tokens(tokens);
        }
        if let Some(seconds) = self.max_seconds {
            limits.budget = limits.budget.time(Duration::from_secs(seconds.into()));
        }
        if let Some(agents) = self.max_agents {
            limits.budget = limits.budget.fan_out(agents);
        }
        limits
    }
}

pub fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    let dollars = text.trim_start_matches('$').parse::<f64>().ok();
    dollars.filter(|dollars| dollars.is_finite() && *dollars >= 0.0).ok_or("give US dollars, such as 0.25")
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Stages")]
struct StageFlags {
    /// Take the whole question as one step
    #[arg(long)]
    no_planner: bool,
    /// Look up and cite no definitions
    #[arg(long)]
    no_retriever: bool,
    /// Let no model check the queries
    #[arg(long)]
    no_critic: bool,
    /// Let no model check the text
    #[arg(long)]
    no_judge: bool,
}
