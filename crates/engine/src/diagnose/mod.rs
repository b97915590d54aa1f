//! Works out from the models' state why a call or a request went wrong, as a [`Finding`].

mod finding;
mod keys;
mod ports;
mod problems;
mod refusals;
mod requests;
mod waiting;

pub(crate) use finding::{Finding, HOSTILE_TIMING, STRICT_KEYS, Why};
pub(crate) use ports::{gid_table, inactive_port, pkey_table};
pub(crate) use problems::{Exchange, downfall_note};
pub(crate) use refusals::refusal;
pub(crate) use requests::{findings, request_name};
pub(crate) use waiting::{stalled, stranded, unsignaled};
