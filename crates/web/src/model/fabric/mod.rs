//! The fabric page: two files, the subnet that they make, and where its drawing puts things.

mod files;
mod layout;
mod report;
#[cfg(test)]
mod tests;

pub(crate) use files::{EXAMPLES, Files, Kind, Saved};
pub(crate) use layout::{Layout, Rect, Style};
pub(crate) use report::{Fabric, Port, Report, passage};
