//! The verbs object model: one adapter with its contexts, protection domains, memory regions,
//! completion queues and queue pairs.
//!
//! Methods and fields carry the names of libibverbs. A call that hardware refuses returns a
//! [`Refusal`], which has the errno and the explanation, and changes nothing.
//!
//! ```
//! use rdma_lab_engine::verbs::{Adapter, DeviceKind, LinkLayer, QpCaps, QpInit, QpType};
//!
//! let mut adapter = Adapter::new(DeviceKind::Mthca, LinkLayer::InfiniBand);
//! let context = adapter.open_device()?;
//! let pd = adapter.alloc_pd(context)?;
//! let cq = adapter.create_cq(context, 10, 0)?;
//!
//! let cap = QpCaps { max_send_wr: 1, max_inline_data: 1024, ..QpCaps::default() };
//! let refusal = adapter.create_qp(pd, QpInit::new(QpType::Rc, cq, cap)).unwrap_err();
//! assert_eq!(refusal.to_string(), "cap.max_inline_data is 1024, but the most that mthca0 takes is 940");
//! # Ok::<(), rdma_lab_engine::verbs::Refusal>(())
//! ```

mod adapter;
mod attributes;
mod capacity;
mod cq;
mod device;
mod modify;
mod mr;
mod object;
mod port;
mod qp;
mod refusal;
mod table;
#[cfg(test)]
mod tests;
mod transition;

pub use adapter::Adapter;
pub use attributes::{AddressVector, AlternatePath, GlobalRoute, QpAttr, QpMask};
pub use capacity::QpCaps;
pub use cq::Cq;
pub use device::{DeviceKind, Limits, LinkLayer};
pub use mr::{Access, Mr, Region};
pub(crate) use object::Id;
pub use object::{ContextId, CqId, MrId, Object, ObjectKind, ObjectSummary, PdId, QpId};
pub use port::{Gid, GidEntry, GidType, Mtu, Port};
pub use qp::{Qp, QpInit, QpState, QpType};
pub use refusal::Refusal;
pub use transition::Transition;
