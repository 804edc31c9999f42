//! A generated shop.
