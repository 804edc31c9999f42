//! Times loading a stored data set and running each reference query on it, best of five.
//!
//! `cargo run --release -p till-retail --example time_queries data golden/reference-queries.jsonl`

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde::Deserialize;
use till_retail::Query;
use till_retail::store::Store;

#[derive(Deserialize)]
struct Case {
    id: String,
    queries: Vec<Query>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, file) =
        env::args().nth(1).zip(env::args().nth(2)).ok_or("usage: time_queries DATA_FOLDER QUERIES")?;
    let clock = Instant::now();
    let data = Store::open(folder).load_selected()?;
    println!("loaded {} in {:.1?}", data.name(), clock.elapsed());

    let mut times = Vec::new();
    for line in fs::read_to_string(file)?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let mut best = Duration::MAX;
        for _ in 0..5 {
            let clock = Instant::now();
            case.queries.iter().try_for_each(|query| data.query(query).map(drop))?;
            best = best.min(clock.elapsed());
        }
        times.push((best, case.id));
    }
    times.sort();
    for percent in [50, 75, 95, 100] {
        let (time, id) =
            times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).ok_or("no queries")?;
        println!("percentile {percent}: {time:.1?} ({id})");
    }
    Ok(())
}
