//! Tests of the workbook itself. They stay green however far a learner has got.

mod checkers;
mod commands;
mod wrong;
