//! Names for the objects that an adapter holds.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident => $kind:ident, $noun:literal;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
            pub struct $id(pub(crate) u32);

            impl $id {
                pub fn number(self) -> u32 {
                    self.0
                }
            }

            impl From<$id> for Object {
                fn from(id: $id) -> Object {
                    Object { kind: ObjectKind::$kind, number: id.0 }
                }
            }

            impl Id for $id {
                const KIND: ObjectKind = ObjectKind::$kind;

                fn from_number(number: u32) -> Self {
                    $id(number)
                }
            }

            impl fmt::Display for $id {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    Object::from(*self).fmt(f)
                }
            }
        )*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum ObjectKind {
            $($kind,)*
        }

        impl fmt::Display for ObjectKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(ObjectKind::$kind => $noun,)*
                })
            }
        }
    };
}

ids! {
    /// An open device.
    ContextId => Context, "context";
    /// A protection domain.
    PdId => Pd, "PD";
    /// A memory region.
    MrId => Mr, "MR";
    /// A completion queue.
    CqId => Cq, "CQ";
    /// A queue pair. Its number is the QP number that peers address.
    QpId => Qp, "QP";
    /// A shared receive queue.
    SrqId => Srq, "SRQ";
    /// An address handle.
    AhId => Ah, "AH";
    /// A completion channel.
    ChannelId => Channel, "channel";
}

/// What the typed ids have in common.
pub(crate) trait Id: Copy + Into<Object> {
    const KIND: ObjectKind;

    fn from_number(number: u32) -> Self;
}

/// An object of any kind. It prints as its label, such as "PD 1" or "QP 0x48".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Object {
    pub kind: ObjectKind,
    pub number: u32,
}

impl Object {
    /// The typed id, if the object is of that kind.
    pub(crate) fn id<I: Id>(self) -> Option<I> {
        (self.kind == I::KIND).then(|| I::from_number(self.number))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ObjectKind::Qp => write!(f, "QP {:#x}", self.number),
            kind => write!(f, "{kind} {}", self.number),
        }
    }
}
