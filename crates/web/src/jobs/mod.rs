//! Runs a [`Search`] off the page.

mod hook;
mod runner;

use crate::model::sandbox::Settings;
use crate::model::sandbox::project::Project;
pub(crate) use crate::model::search::{Search, SubnetTask, Task, Update};
pub(crate) use hook::use_job;
pub(crate) use runner::Job;
