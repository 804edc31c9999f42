//! Import, the store and the sample, through their public interface.

mod ambiguity;
mod contacts;
mod exports;
mod formats;
mod layouts;
mod limits;
mod overlaps;
mod properties;
mod rows;
mod sample;
mod store;
mod support;
