//! One run's use of its sources: the pages that it has stored, and what failed.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use till_agent::Span;
use tokio::sync::OnceCell;

use super::hits::Hit;
use super::{Excerpt, Page, Sources, Web};
use crate::lock;
use crate::text::shorten;

const MOST_RESULTS: usize = 5;

type Fetched = Arc<OnceCell<Result<Arc<Page>, String>>>;

/// What a search gives: a folder's passages can be cited at once, while the web's pages must be fetched.
pub(crate) enum Found {
    Passages(Vec<Excerpt>),
    Links(Vec<Hit>),
}

pub(crate) struct Library {
    sources: Sources,
    /// Each address is fetched once, however many researchers ask for it.
    fetched: Mutex<HashMap<String, Fetched>>,
    /// The engines that are not asked again, with their reasons.
    given_up: Mutex<HashMap<usize, String>>,
    failed_searches: Mutex<BTreeSet<String>>,
    failed_pages: Mutex<BTreeSet<String>>,
}

impl Library {
    pub fn new(sources: Sources) -> Self {
        Self {
            sources,
            fetched: Mutex::default(),
            given_up: Mutex::default(),
            failed_searches: Mutex::default(),
            failed_pages: Mutex::default(),
        }
    }

    pub async fn search(&self, span: &Span, query: &str) -> Result<Found, String> {
        let found = match &self.sources {
            Sources::Folder(folder) => folder.search(query, MOST_RESULTS).map(Found::Passages),
            Sources::Web(web) => self.search_web(web, span, query).await.map(Found::Links),
        };
        found.inspect_err(|reason| lock(&self.failed_searches).extend([reason.clone()]))
    }

    async fn search_web(&self, web: &Web, span: &Span, query: &str) -> Result<Vec<Hit>, String> {
        let mut reasons = Vec::new();
        for (position, engine) in web.engines.iter().enumerate() {
            if let Some(reason) = lock(&self.given_up).get(&position) {
                reasons.push(reason.clone());
                continue;
            }
            match engine.search(span, query, MOST_RESULTS).await {
                Ok(hits) => return Ok(hits.into_iter().take(MOST_RESULTS).collect()),
                Err(failure) => {
                    let reason = format!("{}: {}", engine.name(), failure.reason);
                    span.note(format!("Search unavailable. {reason}"));
                    if failure.lasts {
                        lock(&self.given_up).insert(position, reason.clone());
                    }
                    reasons.push(reason);
                }
            }
        }
        Err(reasons.join("; "))
    }

    pub async fn page(&self, address: &str) -> Result<Arc<Page>, String> {
        let address = address.trim();
        match &self.sources {
            Sources::Folder(folder) => folder
                .page(address)
                .ok_or_else(|| "no document has this address; use one from a search".to_owned()),
            Sources::Web(web) => {
                let cell = Arc::clone(lock(&self.fetched).entry(address.to_owned()).or_default());
                let page =
                    cell.get_or_init(|| async { web.fetcher.fetch(address).await.map(Arc::new) }).await;
                page.clone().inspect_err(|reason| lock(&self.failed_pages).extend([shorten(reason, 200)]))
            }
        }
    }

    /// Why searches failed on every engine, if any did.
    pub fn search_failure(&self) -> Option<String> {
        first_few(&lock(&self.failed_searches))
    }

    /// Why pages could not be fetched, if any could not.
    pub fn page_failure(&self) -> Option<String> {
        first_few(&lock(&self.failed_pages))
    }
}

fn first_few(reasons: &BTreeSet<String>) -> Option<String> {
    (!reasons.is_empty()).then(|| reasons.iter().take(3).cloned().collect::<Vec<_>>().join("; "))
}
