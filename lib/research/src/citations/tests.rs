use std::sync::Arc;

use super::*;
use crate::sources::{Markup, Page};

const PAGE: &str = "# The 2023 trial at Harbour Goods

Returns fell 4% after the shop added size guides. Sales rose 14% in the same year.

Complaints fell 9% while refunds fell 11%. The return rate went from 18% to 15%.

Size guides did not change returns of shoes. Measuring cost £1,800 and took three weeks.

Orders grew 5% in 2021 and 8% in 2022. The shop has 1.2 million visitors and 40 staff.

The owner called the guides “a cheap fix”. Details are at https://shop.example/guides for anyone.";

fn verdict(passage: usize, claim: &str, quote: Option<&str>) -> Result<Finding, Fault> {
    let page = Arc::new(Page::parse("trial.md", PAGE, Markup::Markdown).unwrap());
    let claim = Claim { passage, claim: claim.to_owned(), quote: quote.map(str::to_owned) };
    verify(&claim, &page.excerpts().collect::<Vec<_>>())
}

#[test]
fn faithful_claims_pass() {
    for (passage, claim) in [
        (1, "Returns fell 4% after the shop added size guides."),
        (1, "After size guides were added, returns dropped by 4 per cent. [1]"),
        (1, "In 2023, returns at Harbour Goods fell four percent after size guides."),
        (1, "Returns fell 4% and sales rose 14%."),
        (2, "Refunds fell 11%."),
        (2, "The return rate fell to 15%."),
        (3, "Returns of shoes didn't change with size guides."),
        (3, "Measuring took 3 weeks and cost 1800 pounds."),
        (4, "Orders grew 8% in 2022."),
        (4, "The shop has 1,200,000 visitors."),
        (5, "The owner called the guides \"a cheap fix\"."),
        (5, "Details are at https://shop.example/guides."),
    ] {
        assert_eq!(verdict(passage, claim, None).err(), None, "{claim}");
    }
}

#[test]
fn a_figure_that_the_quotation_lacks_is_refused() {
    let quote = Some("Returns fell 4% after the shop");
    for (claim, figure) in [
        ("Returns fell 14% after size guides.", "14%"),
        ("Returns fell 0.4% after size guides.", "0.4%"),
        ("Returns fell .4% after size guides.", ".4%"),
        ("Returns fell fourteen percent after size guides.", "fourteen percent"),
        ("Returns fell 4 percentage points after size guides.", "4 percentage points"),
        ("Returns fell £4 after size guides.", "£4"),
        ("Returns fell fourfold after size guides.", "fourfold"),
        ("Returns halved after size guides.", "halved"),
        ("Returns fell by a third after size guides.", "a third"),
        ("Returns fell ١٤% after size guides.", "١٤%"),
        ("Returns fell 4% after size guides in 2019.", "2019"),
    ] {
        assert_eq!(verdict(1, claim, quote).err(), Some(Fault::Figure(figure.to_owned())), "{claim}");
    }
    assert_eq!(
        verdict(3, "Measuring took three months.", None).err(),
        Some(Fault::Figure("three months".into()))
    );
    assert_eq!(
        verdict(4, "The shop has 1.2 billion visitors.", None).err(),
        Some(Fault::Figure("1.2 billion".into()))
    );
}

#[test]
fn a_figure_that_the_page_gives_for_something_else_is_refused() {
    for (passage, claim) in [
        (1, "Returns fell 14% after the shop added size guides."),
        (1, "Returns rose 14% in the same year."),
        (1, "Returns rose 4% after size guides."),
        (1, "Returns fell to 4% after size guides."),
        (2, "Complaints fell 11%."),
        (2, "The return rate went from 15% to 18%."),
        (2, "The return rate fell 15%."),
        (2, "The return rate rose to 15%."),
        (4, "Orders grew 8% in 2021."),
    ] {
        let fault = verdict(passage, claim, None).err();
        assert!(matches!(fault, Some(Fault::Misplaced(_) | Fault::Figure(_))), "{claim}: {fault:?}");
    }
}

#[test]
fn inventions_are_refused() {
    let fault = |passage, claim, quote| verdict(passage, claim, quote).unwrap_err().summary();
    let (link, quotation) = (Fault::Link(String::new()).summary(), Fault::Quotation(String::new()).summary());
    assert_eq!(fault(1, "Returns fell 4%, see https://made.up/study.", None), link);
    assert_eq!(fault(1, "Returns fell 4%, says retailstudy.org.", None), link);
    assert_eq!(fault(1, "Returns [fell](//x) 4%.", None), link);
    assert_eq!(fault(5, "Details are at https://shop.example/guide.", None), link);
    assert_eq!(fault(1, "Returns fell 4%.", Some("Returns tumbled 4% overnight")), quotation);
    assert_eq!(fault(1, "Sales rose 4%.", Some("4% in the same year")), quotation);
    assert_eq!(fault(5, "The owner called the guides “a miracle cure”.", None), quotation);
    assert_eq!(
        fault(1, "Returns at Zalando fell 4% after size guides.", None),
        Fault::Name(String::new()).summary()
    );
    assert_eq!(
        fault(1, "Size guides make customers happier and more loyal.", None),
        Fault::Unrelated.summary()
    );
    assert_eq!(
        fault(1, "Returns fell 4% after the shop added size guides. Staff were delighted.", None),
        Fault::Unrelated.summary()
    );
    assert_eq!(
        fault(3, "Measuring shoes for size guides changed the cost.", Some("Measuring cost £1,800")),
        Fault::Unrelated.summary()
    );
    assert_eq!(fault(0, "Returns fell 4%.", None), Fault::NoSource.summary());
    assert_eq!(fault(6, "Returns fell 4%.", None), Fault::NoSource.summary());
}

#[test]
fn a_reversal_is_refused_even_if_the_quotation_is_cut_to_fit() {
    assert_eq!(
        verdict(3, "Size guides change returns of shoes.", Some("change returns of shoes")).err(),
        Some(Fault::Reversed)
    );
    assert_eq!(verdict(1, "Returns did not fall after size guides.", None).err(), Some(Fault::Reversed));
    assert_eq!(
        verdict(1, "Size guides increased returns.", Some("Returns fell 4% after")).err(),
        Some(Fault::Reversed)
    );
}

#[test]
fn the_quotation_kept_is_the_pages_own_sentence() {
    let finding = verdict(4, "Returns fell 4%.", Some("“RETURNS  fell 4%”")).unwrap();
    assert_eq!(finding.quote, "Returns fell 4% after the shop added size guides.");
    assert_eq!(verdict(1, "Sales rose 14%.", None).unwrap().quote, "Sales rose 14% in the same year.");
}

#[test]
fn unchecked_text_loses_its_links_and_unknown_figures() {
    assert_eq!(
        mask("Up 14% in 2023, see www.made.up/x.", "Sales in 2023"),
        "Up (figure removed) in 2023, see (link removed)."
    );
}
