//! The adapters that the lab can be, and what each can hold.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Mtu;

/// A family of adapters, named after its Linux driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A ConnectX-5.
    #[default]
    Mlx5,
    /// An InfiniHost III Ex (MT25208) in Tavor mode.
    Mthca,
}

/// A device's identity and limits. Most fields are those of `struct ibv_device_attr`.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    pub name: &'static str,
    pub fw_ver: &'static str,
    pub vendor_part_id: u32,
    pub max_qp: u32,
    pub max_qp_wr: u32,
    pub max_sge: u32,
    pub max_cq: u32,
    pub max_cqe: u32,
    pub max_mr: u32,
    pub max_pd: u32,
    /// The READs and atomics that a QP can serve at once.
    pub max_qp_rd_atom: u8,
    /// The READs and atomics that a QP can have outstanding.
    pub max_qp_init_rd_atom: u8,
    pub max_srq: u32,
    pub max_srq_wr: u32,
    pub max_srq_sge: u32,
    pub max_pkeys: u16,
    /// The length of the GID table on InfiniBand.
    pub max_gids: u16,
    pub max_mtu: Mtu,
    pub max_msg_sz: u32,
    pub local_ca_ack_delay: u8,
    pub num_comp_vectors: u32,
}

// From published `ibv_devinfo -v` listings; real cards vary with their firmware. The listings did not
// show the completion vectors, nor mlx5's SRQ limits, table lengths, message size and ACK delay: those
// are typical values.
const MLX5: Limits = Limits {
    name: "mlx5_0",
    fw_ver: "16.23.1020",
    vendor_part_id: 4119,
    max_qp: 262_144,
    max_qp_wr: 32_768,
    max_sge: 30,
    max_cq: 16_777_216,
    max_cqe: 4_194_303,
    max_mr: 16_777_216,
    max_pd: 16_777_216,
    max_qp_rd_atom: 16,
    max_qp_init_rd_atom: 16,
    max_srq: 8_388_608,
    max_srq_wr: 32_767,
    max_srq_sge: 31,
    max_pkeys: 128,
    max_gids: 8,
    max_mtu: Mtu::Bytes4096,
    max_msg_sz: 1 << 30,
    local_ca_ack_delay: 16,
    num_comp_vectors: 8,
};

const MTHCA: Limits = Limits {
    name: "mthca0",
    fw_ver: "4.8.200",
    vendor_part_id: 25_208,
    max_qp: 64_512,
    max_qp_wr: 65_535,
    max_sge: 59,
    max_cq: 65_408,
    max_cqe: 131_071,
    max_mr: 131_056,
    max_pd: 32_768,
    max_qp_rd_atom: 4,
    max_qp_init_rd_atom: 128,
    max_srq: 960,
    max_srq_wr: 65_535,
    max_srq_sge: 31,
    max_pkeys: 64,
    max_gids: 32,
    max_mtu: Mtu::Bytes2048,
    max_msg_sz: 1 << 31,
    local_ca_ack_delay: 15,
    num_comp_vectors: 1,
};

impl DeviceKind {
    pub fn limits(self) -> &'static Limits {
        match self {
            DeviceKind::Mlx5 => &MLX5,
            DeviceKind::Mthca => &MTHCA,
        }
    }

    /// What `ibv_get_device_name` returns.
    pub fn device_name(self) -> &'static str {
        self.limits().name
    }
}

impl FromStr for DeviceKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "mlx5" => Ok(DeviceKind::Mlx5),
            "mthca" => Ok(DeviceKind::Mthca),
            _ => Err(format!("there is no device \"{text}\"; choose mlx5 or mthca")),
        }
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            DeviceKind::Mlx5 => "mlx5",
            DeviceKind::Mthca => "mthca",
        })
    }
}
