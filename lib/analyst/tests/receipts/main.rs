//! The glossary, receipts and guardrails.
#![cfg(test)]

mod glossary;
