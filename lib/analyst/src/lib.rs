//! Answers questions about orders, with a receipt for every figure.
