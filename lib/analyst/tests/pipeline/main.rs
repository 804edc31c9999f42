//! The analyst from question to answer, with the rule reader and with scripted models.
//!
//! Expected figures are worked out by hand from the nine lines of `clean.csv`:
//!
//! | revenue | United Kingdom | EIRE | France | RSA | all |
//! |---|---|---|---|---|---|
//! | 2010 | 1,055.00 | 12.50 | 30.00 | | 1,097.50 |
//! | 2011 | 65.00 | 90.00 | | 10.00 | 165.00 |

mod agents;
mod control;
mod investigation;
mod memory;
mod misread;
mod mistakes;
mod model_written;
mod outputs;
mod relayed;
mod replay;
mod rules;
mod support;
mod wire;
