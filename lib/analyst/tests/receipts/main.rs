//! The glossary, receipts and guardrails.
#![cfg(test)]

mod corpus;
mod glossary;
mod measurement;
mod narrator;
mod pointers;
mod support;
