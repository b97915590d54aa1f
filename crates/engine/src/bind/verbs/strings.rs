//! The `_str` functions. Their words are the library's, since people search the web for them.

use super::verb::{Answer, Verb};

const UNKNOWN: &str = "unknown";

const WC_STATUSES: &[&str] = &[
    "success",
    "local length error",
    "local QP operation error",
    "local EE context operation error",
    "local protection error",
    "Work Request Flushed Error",
    "memory management operation error",
    "bad response error",
    "local access error",
    "remote invalid request error",
    "remote access error",
    "remote operation error",
    "transport retry counter exceeded",
    "RNR retry counter exceeded",
    "local RDD violation error",
    "remote invalid RD request",
    "aborted error",
    "invalid EE context number",
    "invalid EE context state",
    "fatal error",
    "response timeout error",
    "general error",
    "TM error",
    "TM software rendezvous",
];

const EVENT_TYPES: &[&str] = &[
    "CQ error",
    "local work queue catastrophic error",
    "invalid request local work queue error",
    "local access violation work queue error",
    "communication established",
    "send queue drained",
    "path migrated",
    "path migration request error",
    "local catastrophic error",
    "port active",
    "port error",
    "LID change",
    "P_Key change",
    "SM change",
    "SRQ catastrophic error",
    "SRQ limit reached",
    "last WQE reached",
    "client reregistration",
    "GID table change",
    "WQ fatal",
];

const PORT_STATES: &[&str] = &["no state change (NOP)", "down", "init", "armed", "active", "active defer"];

const NODE_TYPES: &[&str] = &[
    UNKNOWN,
    "InfiniBand channel adapter",
    "InfiniBand switch",
    "InfiniBand router",
    "iWARP NIC",
    "usNIC",
    "usNIC UDP",
    "unspecified",
];

pub(super) fn wc_status(verb: &mut Verb) -> Answer {
    look_up(verb, WC_STATUSES)
}

pub(super) fn event_type(verb: &mut Verb) -> Answer {
    look_up(verb, EVENT_TYPES)
}

pub(super) fn port_state(verb: &mut Verb) -> Answer {
    look_up(verb, PORT_STATES)
}

pub(super) fn node_type(verb: &mut Verb) -> Answer {
    look_up(verb, NODE_TYPES)
}

fn look_up(verb: &mut Verb, texts: &[&'static str]) -> Answer {
    let text = texts.get(verb.call.arg(0)? as u32 as usize).copied().unwrap_or(UNKNOWN);
    if let Some(&address) = verb.context.handles().strings.get(text) {
        return Ok(address);
    }
    let address = verb.allocate(&[text.as_bytes(), &[0]].concat())?;
    verb.context.handles_mut().strings.insert(text, address);
    Ok(address)
}
