//! Runs a [`Search`] off the page.

mod hook;
mod runner;

pub(crate) use crate::model::search::{Search, SubnetTask, Task, Update};
pub(crate) use hook::{use_delayed_job, use_job};
pub(crate) use runner::Job;
