//! How much a device grants a QP. A send request is one descriptor (a WQE) with header segments and
//! then either scatter entries or inline bytes, so rounding its size up grants more than was asked.

use super::refusal::fits;
use super::{DeviceKind, QpType, Refusal};

const SEGMENT: u32 = 16;
const INLINE_HEADER: u32 = 4;
const SMALLEST_WQE: u32 = 64;
const LARGEST_WQE: u32 = 1024;

/// `struct ibv_qp_cap`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct QpCaps {
    pub max_send_wr: u32,
    pub max_recv_wr: u32,
    pub max_send_sge: u32,
    pub max_recv_sge: u32,
    pub max_inline_data: u32,
}

impl DeviceKind {
    /// The largest value of each capability that `create_qp` accepts, whatever the others are.
    pub fn largest_caps(self, qp_type: QpType) -> QpCaps {
        let limits = self.limits();
        let inline_room = match self {
            DeviceKind::Mlx5 => LARGEST_WQE - send_header(qp_type),
            // Inline bytes count as the scatter entries whose place they take.
            DeviceKind::Mthca => limits.max_sge * SEGMENT,
        };
        QpCaps {
            max_send_wr: limits.max_qp_wr,
            max_recv_wr: limits.max_qp_wr,
            max_send_sge: limits.max_sge,
            max_recv_sge: limits.max_sge,
            max_inline_data: inline_room - INLINE_HEADER,
        }
    }

    /// What a QP that asks for `asked` gets: at least that much of everything.
    pub fn grant(self, qp_type: QpType, asked: QpCaps) -> Result<QpCaps, Refusal> {
        let largest = self.largest_caps(qp_type);
        fits(self, "cap.max_send_wr", asked.max_send_wr, largest.max_send_wr)?;
        fits(self, "cap.max_recv_wr", asked.max_recv_wr, largest.max_recv_wr)?;
        fits(self, "cap.max_send_sge", asked.max_send_sge, largest.max_send_sge)?;
        fits(self, "cap.max_recv_sge", asked.max_recv_sge, largest.max_recv_sge)?;
        fits(self, "cap.max_inline_data", asked.max_inline_data, largest.max_inline_data)?;

        let segments = (asked.max_inline_data + INLINE_HEADER).div_ceil(SEGMENT).max(asked.max_send_sge);
        let inline_room = |wqe: u32| wqe - send_header(qp_type) - INLINE_HEADER;
        Ok(match self {
            DeviceKind::Mlx5 => {
                let ring = |depth: u32| if depth == 0 { 0 } else { depth.next_power_of_two() };
                let wqe = (send_header(qp_type) + segments * SEGMENT).next_multiple_of(SMALLEST_WQE);
                QpCaps {
                    max_send_wr: ring(asked.max_send_wr),
                    max_recv_wr: ring(asked.max_recv_wr),
                    max_send_sge: asked.max_send_sge,
                    max_recv_sge: asked.max_recv_sge.next_power_of_two().min(largest.max_recv_sge),
                    max_inline_data: inline_room(wqe),
                }
            }
            DeviceKind::Mthca => {
                // A connected QP keeps room for an atomic request, which is a segment longer than a WRITE.
                let atomic = if qp_type == QpType::Ud { 0 } else { SEGMENT };
                let wqe = (send_header(qp_type) + atomic + segments * SEGMENT).next_power_of_two();
                QpCaps { max_send_sge: segments, max_inline_data: inline_room(wqe), ..asked }
            }
        })
    }
}

/// The control segment, and then the destination: an address vector on UD, else a remote address.
fn send_header(qp_type: QpType) -> u32 {
    match qp_type {
        QpType::Ud => SEGMENT + 3 * SEGMENT,
        QpType::Rc | QpType::Uc => SEGMENT + SEGMENT,
    }
}
