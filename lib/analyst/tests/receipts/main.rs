//! The glossary, receipts and guardrails.
#![cfg(test)]

mod corpus;
mod filters;
mod glossary;
mod measurement;
mod narrator;
mod pointers;
mod support;
mod wording;
