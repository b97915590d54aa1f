//! Subnet administration: queries of the manager's database, on QP1.

use super::{Layout, layouts};

pub(crate) const CLASS: u8 = 0x03;
pub(crate) const VERSION: u8 = 2;
pub(crate) const PATH_RECORD: u16 = 0x35;

pub(crate) const REQUEST_INVALID: u16 = 0x0200;
pub(crate) const NO_RECORDS: u16 = 0x0300;

/// The bits that say which fields of a path record a query gives.
pub(crate) mod component {
    pub const SERVICE_ID: u64 = 3;
    pub const DGID: u64 = 1 << 2;
    pub const SGID: u64 = 1 << 3;
    pub const DLID: u64 = 1 << 4;
    pub const SLID: u64 = 1 << 5;
    pub const TRAFFIC_CLASS: u64 = 1 << 10;
    pub const REVERSIBLE: u64 = 1 << 11;
    pub const PATH_COUNT: u64 = 1 << 12;
    pub const PKEY: u64 = 1 << 13;
    pub const QOS_CLASS: u64 = 1 << 14;
}

layouts! {
    query "SA" "Subnet administration header" at 36 {
        SM_KEY "SM_Key": 0, 64;
        RECORD_WORDS "Attribute offset": 8, 16;
        COMPONENTS "Component mask": 12, 64;
    }
    path_record "PathRecord" "How one port reaches another" at 56 {
        SERVICE_ID "Service ID": 0, 64;
        DGID "Destination GID": 8, 128;
        SGID "Source GID": 24, 128;
        DLID "Destination LID": 40, 16;
        SLID "Source LID": 42, 16;
        REVERSIBLE "Reversible": 49, 1;
        PATH_COUNT "Number of paths": 49 + 1, 7;
        PKEY "P_Key": 50, 16;
        SERVICE_LEVEL "Service level": 53 + 4, 4;
        MTU_SELECTOR "MTU selector": 54, 2;
        MTU "MTU": 54 + 2, 6;
        RATE_SELECTOR "Rate selector": 55, 2;
        RATE "Rate": 55 + 2, 6;
        LIFETIME_SELECTOR "Packet lifetime selector": 56, 2;
        LIFETIME "Packet lifetime": 56 + 2, 6;
    }
}

/// `None` if the lab does not model the attribute.
pub(super) fn layout(attribute: u16) -> Option<&'static Layout> {
    (attribute == PATH_RECORD).then_some(&path_record::LAYOUT)
}
