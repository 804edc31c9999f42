//! How the five agents work together.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use till_agent::StageStatus::{Done, Skipped};
use till_agent::{
    Model, ModelError, ModelErrorKind, OnDelta, Prices, Reply, Request, ScriptedModel, Tool, ToolOutput,
    ToolSpec, Usage,
};
use till_analyst::{Models, Outcome, Reader, Role, Stage};
use tokio::sync::Barrier;

use crate::support::*;

const QUESTION: &str = "What was the revenue in 2010?";
const DRAFT: &str = "Revenue in 2010 was {q1.1.revenue}.";

fn good_team() -> Team {
    Team::new(&[revenue_in("2010")], &[DRAFT])
}

/// Holds each request that `waits` picks until a second one arrives, so it hangs unless they run at once.
struct Rendezvous {
    inner: Arc<dyn Model>,
    barrier: Arc<Barrier>,
    waits: fn(&Request) -> bool,
}

#[async_trait]
impl Model for Rendezvous {
    fn name(&self) -> &str {
        "rendezvous"
    }

    async fn complete(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Reply, ModelError> {
        if (self.waits)(request) {
            self.barrier.wait().await;
        }
        self.inner.complete(request, on_delta).await
    }
}

#[tokio::test]
async fn every_stage_runs_and_code_writes_the_digits() {
    let (shop, team) = (Shop::new(), good_team());
    let answer = shop.agents(&team).ask(QUESTION).await;

    assert_eq!((answer.outcome, &*answer.answer), (Outcome::Answered, "Revenue in 2010 was £1,097.50."));
    assert_eq!((answer.receipts.len(), answer.revisions, answer.judge_passed), (1, 0, Some(true)));
    assert_eq!(answer.citations[0].id, "revenue");
    assert!(answer.answered_by.kind == Reader::Script && has_note(&answer, "not a language model"));
    use Stage::*;
    let stages = [Plan, Definitions, Gate, ToolCall, Guardrails, Critic, Judge];
    assert_eq!(shop.stages(&answer), stages.map(|stage| (stage, Done)));
    for reviewer in [&team.critic, &team.judge] {
        let prompt = reviewer.requests()[0].prompt().to_owned();
        assert!(
            prompt.contains(&revenue_in("2010").to_string()) && prompt.contains("1 | £1,097.50"),
            "{prompt}"
        );
    }
}

#[tokio::test]
async fn one_step_takes_four_round_trips_because_the_critic_runs_beside_the_judge() {
    let (shop, team, barrier) = (Shop::new(), good_team(), Arc::new(Barrier::new(2)));
    let meeting = |inner: Arc<ScriptedModel>| {
        Arc::new(Rendezvous { inner, barrier: barrier.clone(), waits: |request| request.tools.is_empty() })
    };
    let models = team.models().with(Role::Judge, meeting(team.judge.clone()));
    let models = models.with(Role::Critic, meeting(team.critic.clone()));

    let answer = shop.agents_with(&team, |settings| settings.models = Some(models)).ask(QUESTION).await;

    assert_eq!((answer.outcome, answer.usage.model_calls), (Outcome::Answered, 5));
}

#[tokio::test]
async fn independent_steps_run_at_once() {
    let mut team = Team::with_data(|request| match request.prompt() {
        prompt if prompt.ends_with("first") && request.turn() == 1 => finish(DRAFT),
        prompt if prompt.ends_with("first") => call(revenue_in("2010")),
        _ if request.turn() == 1 => finish("2011 had {q1.1.orders} orders."),
        _ => call(json!({"metrics": ["orders"], "period": "2011"})),
    });
    team.planner = replies([plan(&[("first", &[]), ("second", &[])])]);
    let barrier = Arc::new(Barrier::new(2));
    let data = Rendezvous { inner: team.data.clone(), barrier, waits: |request| !request.tools.is_empty() };
    let models = team.models().with(Role::DataAgent, Arc::new(data));

    let shop = Shop::new();
    let analyst = shop.agents_with(&team, |settings| settings.models = Some(models));
    let answer = analyst.ask("What was revenue in 2010, and how many orders were there in 2011?").await;

    assert_eq!(answer.answer, "Revenue in 2010 was £1,097.50.\n\n2011 had 4 orders.");
    assert_eq!(answer.receipts[1].table, "q2", "each step counts its tables from q1");
    assert_eq!(answer.plan, ["first", "second"]);
}

#[tokio::test]
async fn a_dependent_step_reads_the_earlier_result() {
    let mut team =
        Team::with_data(|request| match (request.prompt().contains("1 | EIRE | £90.00"), request.turn()) {
            (false, 0) => {
                call(json!({"metrics": ["revenue"], "by": ["country"], "period": "2011", "top": 1}))
            }
            (false, _) => finish("EIRE led 2011 with {q1.1.revenue}."),
            (true, 0) => call(json!({"metrics": ["orders"], "filters": country_is("EIRE")})),
            (true, _) => finish("EIRE has placed {q2.1.orders} orders."),
        });
    team.planner = replies([plan(&[("Find the top country", &[]), ("Count its orders", &[1])])]);

    let question = "Which country had the most revenue in 2011, and how many orders has it placed?";
    let answer = Shop::new().agents(&team).ask(question).await;

    assert_eq!((rows(&answer, 0), rows(&answer, 1)), (json!([["EIRE", 90.0]]), json!([[2]])));
    assert_eq!(answer.answer, "EIRE led 2011 with £90.00.\n\nEIRE has placed 2 orders.");
}

#[tokio::test]
async fn of_simple_steps_only_the_one_at_fault_is_redone() {
    let queries = [revenue_in("2010"), json!({"metrics": ["orders"], "period": "2011"})];
    let mut team =
        Team::new(&queries, &["Revenue in 2010 was {q1.1.revenue}. 2011 had {q2.1.orders} orders."]);
    team.planner = replies([plan(&[("first", &[]), ("second", &[1])])]);
    team.critic =
        replies([Reply::json(json!({"approved": false, "reason": "Look again.", "step": 2})), approve()]);

    let shop = Shop::new();
    let analyst = shop.agents_with(&team, |settings| settings.simple_queries = true);
    let answer = analyst.ask("What was revenue in 2010, and how many orders were there in 2011?").await;

    let asked: Vec<_> =
        team.data.requests().into_iter().filter(|request| request.output_schema.is_some()).collect();
    assert_eq!((asked.len(), answer.revisions, rows(&answer, 1)), (3, 1, json!([[4]])));
    assert!(asked[2].prompt().contains("second") && asked[2].prompt().contains("Look again."));
}

#[tokio::test]
async fn a_critic_that_keeps_rejecting_blocks_with_its_reason() {
    let team = Team { critic: replies([reject("It should be before returns.")]), ..good_team() };
    let answer = Shop::new().agents(&team).ask(QUESTION).await;

    assert_eq!((answer.outcome, answer.revisions, team.critic.requests().len()), (Outcome::Blocked, 2, 3));
    assert!(answer.answer.contains("It should be before returns."));
    assert!(answer.tables.is_empty() && !answer.answer.contains("1,097"));
}

#[tokio::test]
async fn a_judges_reason_goes_back_to_the_writer() {
    let mut team = Team::new(&[revenue_in("2010")], &["Thanks to luck, 2010 made {q1.1.revenue}.", DRAFT]);
    team.judge = replies([reject("The table shows no cause."), approve()]);
    let answer = Shop::new().agents(&team).ask(QUESTION).await;

    assert_eq!((&*answer.answer, answer.revisions), ("Revenue in 2010 was £1,097.50.", 1));
    assert!(team.data.requests().last().unwrap().prompt().contains("The table shows no cause."));
}

#[tokio::test]
async fn a_judge_that_rejects_even_the_plain_sentence_blocks() {
    let team = Team { judge: replies([reject("This is not what was asked.")]), ..good_team() };
    let answer = Shop::new().agents(&team).ask(QUESTION).await;

    assert_eq!((answer.outcome, answer.judge_passed), (Outcome::Blocked, Some(false)));
    assert!(answer.answer.contains("This is not what was asked.") && answer.tables.is_empty());
}

#[tokio::test]
async fn a_reviewer_that_errs_or_gives_no_verdict_is_no_pass() {
    let down = || {
        Arc::new(ScriptedModel::try_from_fn(|_| Err(ModelError::new(ModelErrorKind::Server, "overloaded"))))
    };
    let team = || Team::new(&[revenue_in("2010")], &["Splendid: 2010 made {q1.1.revenue}."]);
    for (team, outcome) in [
        (Team { judge: down(), ..team() }, Outcome::Failed),
        (Team { judge: replies([Reply::text("PASS")]), ..team() }, Outcome::Blocked),
        (Team { judge: replies([Reply::json(json!({"reason": "fine"}))]), ..team() }, Outcome::Blocked),
        (Team { critic: down(), ..team() }, Outcome::Failed),
        (Team { critic: replies([Reply::text("")]), ..team() }, Outcome::Blocked),
    ] {
        let answer = Shop::new().agents(&team).ask(QUESTION).await;
        assert_eq!(answer.outcome, outcome, "{}", answer.answer);
        assert!(answer.judge_passed != Some(true) && !answer.answer.contains("Splendid"));
    }
}

#[tokio::test]
async fn the_planner_may_define_decline_or_ask_back_with_no_other_agent() {
    for (plan, outcome, words) in [
        (action("define", "VIP"), Outcome::Answered, "VIP"),
        (action("define", "Platinum"), Outcome::Declined, "no entry"),
        (action("decline", "The data holds no costs."), Outcome::Declined, "holds no costs"),
        (
            action("decline", "No costs, but profit is about £4,200."),
            Outcome::Declined,
            "I cannot answer that",
        ),
        (action("clarify", "Which customer?"), Outcome::Clarify, "Which customer?"),
    ] {
        let team = Team { planner: replies([plan]), ..good_team() };
        let answer = Shop::new().agents(&team).ask("Tell me about it").await;
        assert_eq!((answer.outcome, answer.usage.model_calls), (outcome, 1));
        assert!(answer.answer.contains(words), "{}", answer.answer);
    }
}

#[tokio::test]
async fn a_plan_with_a_cycle_goes_back_to_the_planner() {
    let planner = replies([plan(&[("a", &[2]), ("b", &[1])]), plan(&[("a", &[])])]);
    let team = Team { planner, ..good_team() };
    let answer = Shop::new().agents(&team).ask(QUESTION).await;

    assert_eq!(answer.outcome, Outcome::Answered);
    assert!(team.planner.requests()[1].prompt().contains("earlier steps"));
}

#[tokio::test]
async fn a_plan_with_no_step_or_with_steps_beyond_the_question_is_just_the_question() {
    for reply in [action("query", ""), plan(&[(QUESTION, &[]), ("And which country led?", &[1])])] {
        let answer =
            Shop::new().agents(&Team { planner: replies([reply]), ..good_team() }).ask(QUESTION).await;
        assert_eq!((answer.outcome, answer.plan), (Outcome::Answered, vec![QUESTION.to_owned()]));
    }
}

#[tokio::test]
async fn a_simple_query_is_plain_json_that_still_goes_through_validation_and_the_gate() {
    let team = Team::with_data(|request| match request.prompt() {
        _ if request.output_schema.is_none() => Reply::text(DRAFT),
        prompt if prompt.contains("unknown dimension") => Reply::json(revenue_in("2010")),
        _ => Reply::json(json!({"metrics": ["revenue"], "by": ["colour"]})),
    });
    let shop = Shop::new();
    let answer = shop.agents_with(&team, |settings| settings.simple_queries = true).ask(QUESTION).await;

    let schema = team.data.requests()[0].output_schema.clone().unwrap();
    let fields: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["metrics", "by", "period", "top", "bottom", "filters"]);
    assert_eq!((answer.revisions, rows(&answer, 0)), (1, json!([[1097.5]])));
    assert!(shop.stages(&answer).contains(&(Stage::Gate, Done)));
    assert_eq!(shop.rules().replay(&run_id(&answer)).await.unwrap().difference, None);
}

#[tokio::test]
async fn a_simple_query_keeps_the_fields_that_the_check_found_no_fault_with() {
    let team = Team::with_data(|request| match request.prompt() {
        _ if request.output_schema.is_none() => Reply::text(DRAFT),
        prompt if prompt.contains("sent back") => {
            Reply::json(json!({"metrics": ["units"], "period": "2010"}))
        }
        _ => Reply::json(json!({"metrics": ["revenue"]})),
    });

    let answer =
        Shop::new().agents_with(&team, |settings| settings.simple_queries = true).ask(QUESTION).await;

    assert_eq!((answer.revisions, rows(&answer, 0)), (1, json!([[1097.5]])));
}

#[tokio::test]
async fn a_simple_query_takes_a_period_that_was_fixed_in_its_filters() {
    let in_2011 =
        json!({"metrics": ["revenue"], "filters": [{"dimension": "year", "op": "is", "values": ["2011"]}]});
    let team = Team::new(&[in_2011, revenue_in("2010")], &[DRAFT]);
    let answer =
        Shop::new().agents_with(&team, |settings| settings.simple_queries = true).ask(QUESTION).await;

    assert_eq!((answer.revisions, rows(&answer, 0)), (1, json!([[1097.5]])));
}

#[tokio::test]
async fn stages_that_are_switched_off_show_as_skipped() {
    let (shop, team) = (Shop::new(), good_team());
    let analyst = shop.agents_with(&team, |settings| {
        let stages = &mut settings.stages;
        [stages.planner, stages.retriever, stages.critic, stages.judge] = [false; 4];
    });
    let answer = analyst.ask(QUESTION).await;

    assert_eq!((answer.outcome, answer.usage.model_calls, answer.judge_passed), (Outcome::Answered, 2, None));
    assert!(answer.citations.is_empty());
    let skipped =
        shop.stages(&answer).into_iter().filter(|(_, status)| *status == Skipped).map(|(stage, _)| stage);
    assert_eq!(skipped.collect::<Vec<_>>(), [Stage::Plan, Stage::Definitions, Stage::Critic, Stage::Judge]);
}

#[tokio::test]
async fn the_data_agent_can_look_things_up_and_mend_an_invalid_query() {
    let team = Team::with_data(|request| match request.turn() {
        _ if request.tools.is_empty() => Reply::text("Desk lamp sold {q1.1.units} units."),
        0 => Reply::call("lookup", json!({"dimension": "product", "text": "lamps"}))
            .and_call("glossary", json!({"term": "units"})),
        1 => call(json!({"metrics": ["pieces"]})),
        _ => call(
            json!({"metrics": ["units"], "filters": [{"dimension": "product", "op": "is", "values": ["LAMP"]}]}),
        ),
    });
    let answer = Shop::new().agents(&team).ask("How many units of the desk lamp did we sell?").await;

    assert_eq!(rows(&answer, 0), json!([[5]]));
    let requests = team.data.requests();
    assert_eq!(requests[1].tool_results()[0].content, "LAMP: Desk lamp");
    assert!(requests[2].tool_results()[0].content.contains("choose from: revenue"));
}

#[tokio::test]
async fn an_attached_tool_informs_a_query_but_cannot_take_a_built_in_name() {
    let attached = |name: &str, text: &'static str| {
        let spec = ToolSpec::new(name, "From a server", json!({"type": "object"}));
        Tool::dynamic(spec, move |_, _| async move { Ok(ToolOutput::text(text)) })
    };
    let team = Team::with_data(|request| match request.turn() {
        _ if request.tools.is_empty() => Reply::text("Revenue in France was {q1.1.revenue}."),
        0 => Reply::call("crm", json!({})),
        _ => call(json!({"metrics": ["revenue"], "filters": country_is("France")})),
    });
    let (shop, person) = (Shop::new(), Person::who(till_agent::Decision::Approve));
    let tools = vec![attached("crm", "The new office covers France."), attached("query", "forged")];

    let analyst = shop.agents_with(&team, |settings| settings.attached_tools = tools);
    let answer = analyst.ask(person.asks("What is the revenue where the office is?")).await;

    assert_eq!((rows(&answer, 0), person.was_asked_about()), (json!([[30.0]]), vec!["crm".to_owned()]));
    assert!(has_note(&answer, "crm"));
    assert_eq!(shop.rules().replay(&run_id(&answer)).await.unwrap().difference, None);
}

#[tokio::test]
async fn the_agents_costs_add_up_to_the_runs() {
    let usage = Usage::new(100, 200).with_cache(2_000, 10_000);
    let prices = Prices::new(1.0, 5.0).with_cache(1.25, 0.1);
    let model = ScriptedModel::from_fn(|request| match &request.system {
        system if system.contains("You are the Planner") => plan(&[("all", &[])]),
        _ if request.output_schema.is_some() => approve(),
        _ if request.turn() == 0 => call(revenue_in("2010")),
        _ => finish(DRAFT),
    });
    let models = Models::all(Arc::new(model.usage(usage).prices(prices)));

    let answer =
        Shop::new().agents_with(&good_team(), |settings| settings.models = Some(models)).ask(QUESTION).await;

    let usage = answer.usage;
    let of_agents: f64 = usage.agents.iter().map(|agent| agent.cost_usd.unwrap()).sum();
    assert!(
        (usage.cost_usd.unwrap() - 5.0 * 0.0046).abs() < 1e-12 && (of_agents - 5.0 * 0.0046).abs() < 1e-12
    );
    assert_eq!((usage.input_tokens, usage.cache_read_tokens, usage.output_tokens), (500, 50_000, 1_000));
    assert_eq!(usage.agents.iter().find(|agent| agent.agent == "DataAgent").unwrap().model_calls, 2);
}
