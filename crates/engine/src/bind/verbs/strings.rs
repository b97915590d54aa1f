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

pub(crate) const CM_EVENTS: &[&str] = &[
    "RDMA_CM_EVENT_ADDR_RESOLVED",
    "RDMA_CM_EVENT_ADDR_ERROR",
    "RDMA_CM_EVENT_ROUTE_RESOLVED",
    "RDMA_CM_EVENT_ROUTE_ERROR",
    "RDMA_CM_EVENT_CONNECT_REQUEST",
    "RDMA_CM_EVENT_CONNECT_RESPONSE",
    "RDMA_CM_EVENT_CONNECT_ERROR",
    "RDMA_CM_EVENT_UNREACHABLE",
    "RDMA_CM_EVENT_REJECTED",
    "RDMA_CM_EVENT_ESTABLISHED",
    "RDMA_CM_EVENT_DISCONNECTED",
    "RDMA_CM_EVENT_DEVICE_REMOVAL",
    "RDMA_CM_EVENT_MULTICAST_JOIN",
    "RDMA_CM_EVENT_MULTICAST_ERROR",
    "RDMA_CM_EVENT_ADDR_CHANGE",
    "RDMA_CM_EVENT_TIMEWAIT_EXIT",
];

pub(super) fn wc_status(verb: &mut Verb) -> Answer {
    look_up(verb, WC_STATUSES, UNKNOWN)
}

pub(super) fn event_type(verb: &mut Verb) -> Answer {
    look_up(verb, EVENT_TYPES, UNKNOWN)
}

pub(super) fn port_state(verb: &mut Verb) -> Answer {
    look_up(verb, PORT_STATES, UNKNOWN)
}

pub(super) fn node_type(verb: &mut Verb) -> Answer {
    look_up(verb, NODE_TYPES, UNKNOWN)
}

pub(super) fn cm_event(verb: &mut Verb) -> Answer {
    look_up(verb, CM_EVENTS, "UNKNOWN EVENT")
}

fn look_up(verb: &mut Verb, texts: &[&'static str], otherwise: &'static str) -> Answer {
    let text = texts.get(verb.call.arg(0)? as u32 as usize).copied().unwrap_or(otherwise);
    if let Some(&address) = verb.context.handles().strings.get(text) {
        return Ok(address);
    }
    let address = verb.allocate(&[text.as_bytes(), &[0]].concat())?;
    verb.context.handles_mut().strings.insert(text, address);
    Ok(address)
}
