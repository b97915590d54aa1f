//! The verbs: one adapter with its objects, and the calls that post work to it and poll for results.
//! The work is done when a [`Fabric`](crate::fabric::Fabric) moves.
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
//! let cq = adapter.create_cq(context, 10, None, 0)?;
//!
//! let cap = QpCaps { max_send_wr: 1, max_inline_data: 1024, ..QpCaps::default() };
//! let refusal = adapter.create_qp(pd, QpInit::new(QpType::Rc, cq, cap)).unwrap_err();
//! assert_eq!(refusal.to_string(), "cap.max_inline_data is 1024, but the most that mthca0 takes is 940");
//! # Ok::<(), rdma_lab_engine::verbs::Refusal>(())
//! ```

mod adapter;
mod ah;
mod attributes;
mod capacity;
mod completion;
mod cq;
mod device;
mod events;
mod facts;
mod modify;
mod mr;
mod multicast;
mod object;
mod port;
mod post;
mod qp;
mod refusal;
mod srq;
mod table;
#[cfg(test)]
mod tests;
mod transition;
mod work;

pub use adapter::Adapter;
pub use attributes::{AddressVector, AlternatePath, GlobalRoute, QpAttr, QpMask};
pub use capacity::QpCaps;
pub use completion::{Completion, DatagramSource, WcOpcode, WcStatus};
pub use cq::Cq;
pub use device::{DeviceKind, Limits};
pub use events::{AsyncEvent, EventType};
pub use mr::{Access, Mr, Region};
pub use object::{AhId, ChannelId, ContextId, CqId, MrId, Object, ObjectKind, PdId, QpId, SrqId};
pub use port::{GidEntry, GidKind, GidType, Mtu, Port};
pub use qp::{Qp, QpInit, QpState, QpType};
pub use refusal::Refusal;
pub use srq::Srq;
pub use transition::Transition;
pub use work::{Data, Operation, RecvRequest, SendFlags, SendRequest, Sge};

pub use crate::wire::{Atomic, Gid, LinkLayer};

pub(crate) use adapter::Context;
pub(crate) use cq::Armed;
pub(crate) use events::Channel;
pub(crate) use mr::PAGE_SIZE;
pub(crate) use object::Id;
pub(crate) use table::Table;
pub(crate) use work::total_length;
