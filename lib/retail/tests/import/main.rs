//! Import, the store and the sample, through their public interface.

mod ambiguity;
mod changes;
mod contacts;
mod exports;
mod formats;
mod joins;
mod layouts;
mod limits;
mod misread;
mod overlaps;
mod properties;
mod rows;
mod sample;
mod store;
mod support;
