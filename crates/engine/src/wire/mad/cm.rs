//! The connection manager's messages.

use super::{Layout, layouts};

pub(crate) const REQ: u16 = 0x10;
pub(crate) const MRA: u16 = 0x11;
pub(crate) const REJ: u16 = 0x12;
pub(crate) const REP: u16 = 0x13;
pub(crate) const RTU: u16 = 0x14;
pub(crate) const DREQ: u16 = 0x15;
pub(crate) const DREP: u16 = 0x16;

pub(super) fn layout(attribute: u16) -> Option<&'static Layout> {
    Some(match attribute {
        REQ => &req::LAYOUT,
        MRA => &mra::LAYOUT,
        REJ => &rej::LAYOUT,
        REP => &rep::LAYOUT,
        RTU => &rtu::LAYOUT,
        DREQ => &dreq::LAYOUT,
        DREP => &drep::LAYOUT,
        _ => return None,
    })
}

layouts! {
    req "REQ" "Connection request" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        SERVICE "Service ID": 8, 64;
        GUID "Local CA GUID": 16, 64;
        QPN "Local QP": 32, 24;
        RESPONDER_RESOURCES "Responder resources": 35, 8;
        INITIATOR_DEPTH "Initiator depth": 39, 8;
        REMOTE_TIMEOUT "Remote CM time-out": 43, 5;
        TRANSPORT "Transport (0 RC, 1 UC)": 43 + 5, 2;
        FLOW_CONTROL "Flow control": 43 + 7, 1;
        PSN "Starting PSN": 44, 24;
        LOCAL_TIMEOUT "Local CM time-out": 47, 5;
        RETRY_COUNT "Retry count": 47 + 5, 3;
        PKEY "P_Key": 48, 16;
        MTU "Path MTU": 50, 4;
        RNR_RETRY_COUNT "RNR retry count": 50 + 5, 3;
        CM_RETRIES "Most CM retries": 51, 4;
        SRQ "SRQ": 51 + 4, 1;
        LOCAL_LID "Local LID": 52, 16;
        REMOTE_LID "Remote LID": 54, 16;
        LOCAL_GID "Local GID": 56, 128;
        REMOTE_GID "Remote GID": 72, 128;
        RATE "Packet rate": 91 + 2, 6;
        TRAFFIC_CLASS "Traffic class": 92, 8;
        HOP_LIMIT "Hop limit": 93, 8;
        SERVICE_LEVEL "Service level": 94, 4;
        SUBNET_LOCAL "Subnet local": 94 + 4, 1;
        ACK_TIMEOUT "Local ACK time-out": 95, 5;
        PRIVATE "Private data": 140, 92 * 8;
    }
    mra "MRA" "Message received, answer follows" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
        MESSAGE "Message (0 REQ, 1 REP)": 8, 2;
        SERVICE_TIMEOUT "Service time-out": 9, 5;
    }
    rej "REJ" "Rejection" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
        MESSAGE "Message (0 REQ, 1 REP, 2 none)": 8, 2;
        INFO_LENGTH "Length of further information": 9, 7;
        REASON "Reason": 10, 16;
        GUID "CA GUID, after a time-out": 12, 64;
        PRIVATE "Private data": 84, 148 * 8;
    }
    rep "REP" "Connection reply" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
        QPN "Local QP": 12, 24;
        PSN "Starting PSN": 20, 24;
        RESPONDER_RESOURCES "Responder resources": 24, 8;
        INITIATOR_DEPTH "Initiator depth": 25, 8;
        ACK_DELAY "Target ACK delay": 26, 5;
        FLOW_CONTROL "Flow control": 26 + 7, 1;
        RNR_RETRY_COUNT "RNR retry count": 27, 3;
        SRQ "SRQ": 27 + 3, 1;
        GUID "Local CA GUID": 28, 64;
        PRIVATE "Private data": 36, 196 * 8;
    }
    rtu "RTU" "Ready to use" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
    }
    dreq "DREQ" "Disconnection request" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
        REMOTE_QPN "Remote QP": 8, 24;
    }
    drep "DREP" "Disconnection reply" at 24 {
        LOCAL_ID "Local communication ID": 0, 32;
        REMOTE_ID "Remote communication ID": 4, 32;
    }
}
