//! A report as a page. It is built from the report's sections, so no Markdown or HTML is ever parsed.

use leptos::prelude::*;
use till_research::{Block, BlockKind, Citation, Report, Section, Source};

use crate::web::ui::Icon;
use crate::web::{Html, html};

pub(super) fn preview(report: &Report) -> Html {
    let section = |section: &Section| {
        let blocks: Html = section.blocks.iter().map(|each| block(each, report)).collect();
        html! { <h2>{section.heading.as_str()}</h2>{blocks} }
    };
    let sections: Html = report.sections.iter().map(section).collect();
    let sources: Html = report.sources.iter().map(|each| html! { <li>{source(each)}</li> }).collect();
    let passages: Html =
        report.citations.iter().enumerate().map(|(place, cited)| passage(place, cited, report)).collect();
    html! {
        <article class="card prose report" aria-label="Report">
            <p class="small muted">{report.label.as_str()}</p>
            {sections}
            <h2>"Sources"</h2>
            <ol>{sources}</ol>
            {passages}
        </article>
    }
}

fn block(block: &Block, report: &Report) -> Html {
    let mark = |&place: &usize| {
        let number = report.citations.get(place)?.source;
        Some(html! {
            <button class="cite" popovertarget=format!("passage-{place}") aria-label=format!("Show the passage in source {number}")>{number}</button>
        })
    };
    let (text, marks) = (block.text.as_str(), block.citations.iter().filter_map(mark).collect::<Html>());
    match block.kind {
        BlockKind::Subheading => html! { <h3>{text}</h3> },
        BlockKind::Quotation => html! { <blockquote>{text}{marks}</blockquote> },
        BlockKind::Note => html! { <p class="small muted">{text}</p> },
        BlockKind::Finding | BlockKind::Item => html! { <p class="point">{text}{marks}</p> },
        _ => html! { <p>{text}{marks}</p> },
    }
}

fn passage(place: usize, citation: &Citation, report: &Report) -> Html {
    let id = format!("passage-{place}");
    let (before, after) = citation.passage.split_once(&citation.quote).unwrap_or_default();
    html! {
        <div id=id.as_str() class="passage" popover="" role="dialog" aria-label="Cited passage">
            <div class="row spread">
                <span class="eyebrow">"Source "{citation.source}", as this run stored it"</span>
                <button class="button quiet small square" popovertarget=id.as_str() popovertargetaction="hide" aria-label="Close"><Icon name="close" /></button>
            </div>
            <p>{before}<mark>{citation.quote.as_str()}</mark>{after}</p>
            <p class="small">{report.sources.get(citation.source.wrapping_sub(1)).map(source)}</p>
        </div>
    }
}

fn source(source: &Source) -> Html {
    let title = match source.url() {
        Some(url) => {
            html! { <a href=url rel="noreferrer nofollow" target="_blank">{source.title.as_str()}</a> }
        }
        None => html! { <span>{source.title.as_str()}</span> },
    };
    html! { {title}" "<span class="mono muted address">{source.address.as_str()}</span> }
}
