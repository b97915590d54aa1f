//! Management datagrams: 256 bytes, on QP0 or QP1.

pub(crate) mod cm;
pub(crate) mod sa;
pub(crate) mod smp;

use std::fmt;

use super::Packet;
use super::frame::Writer;

pub(crate) const MAD_BYTES: usize = 256;
/// The Q_Key of every QP1.
pub(crate) const GENERAL_QKEY: u32 = 0x8001_0000;

pub(crate) const CLASS_CM: u8 = 0x07;
pub(crate) const METHOD_GET: u8 = 0x01;
pub(crate) const METHOD_SET: u8 = 0x02;
pub(crate) const METHOD_SEND: u8 = 0x03;
pub(crate) const METHOD_TRAP: u8 = 0x05;
pub(crate) const METHOD_TRAP_REPRESS: u8 = 0x07;
pub(crate) const METHOD_GET_RESPONSE: u8 = 0x81;

// Statuses that every class has: for its version, for a method or attribute, and for a value.
pub(crate) const BAD_VERSION: u16 = 0x0004;
pub(crate) const UNSUPPORTED: u16 = 0x000c;
pub(crate) const BAD_FIELD: u16 = 0x001c;

/// Where a value lies in a MAD, counted in bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub name: &'static str,
    pub start: usize,
    pub width: usize,
}

impl Bits {
    pub const fn byte_count(self) -> usize {
        self.width / 8
    }
}

/// The fields of a header or an attribute, for the packet inspector.
pub(crate) struct Layout {
    pub name: &'static str,
    pub title: &'static str,
    pub fields: &'static [Bits],
}

/// Gives each layout a module with a constant for each `NAME "label": byte + bit, width;`, counted from `base`.
macro_rules! layouts {
    ($($module:ident $name:literal $title:literal at $base:literal {
        $($field:ident $label:literal: $byte:literal $(+ $bit:literal)?, $width:expr;)*
    })*) => {
        $(pub(crate) mod $module {
            use $crate::wire::mad::{Bits, Layout};

            $(pub const $field: Bits = Bits { name: $label, start: ($base + $byte) * 8 $(+ $bit)?, width: $width };)*
            pub const LAYOUT: Layout = Layout { name: $name, title: $title, fields: &[$($field),*] };
        })*
    };
}
pub(crate) use layouts;

layouts! {
    header "MAD" "Management datagram header" at 0 {
        BASE_VERSION "Base version": 0, 8;
        CLASS "Class": 1, 8;
        CLASS_VERSION "Class version": 2, 8;
        METHOD "Method": 3, 8;
        STATUS "Status": 4, 16;
        TID "Transaction ID": 8, 64;
        ATTRIBUTE "Attribute": 16, 16;
        MODIFIER "Attribute modifier": 20, 32;
    }
}

/// A management datagram. It is always its bytes, so what a model reads is what a capture shows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Mad(pub Box<[u8; MAD_BYTES]>);

impl fmt::Debug for Mad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

impl Mad {
    pub fn new(class: u8, class_version: u8, method: u8, attribute: u16, tid: u64) -> Mad {
        Mad(Box::new([0; MAD_BYTES]))
            .with(header::BASE_VERSION, 1u8)
            .with(header::CLASS, class)
            .with(header::CLASS_VERSION, class_version)
            .with(header::METHOD, method)
            .with(header::ATTRIBUTE, attribute)
            .with(header::TID, tid)
    }

    /// The MAD in a datagram to QP0 or QP1.
    pub fn of(packet: &Packet) -> Option<Mad> {
        let is_management = packet.destination_qp <= 1 && packet.service == super::Service::Ud;
        Some(Mad(Box::new(packet.payload.as_slice().try_into().ok().filter(|_| is_management)?)))
    }

    /// A field of up to 64 bits.
    pub fn get(&self, field: Bits) -> u64 {
        (self.window(field) >> slack(field)) as u64 & u64::MAX >> (64 - field.width)
    }

    /// Stores as many low bits of `value` as the field has.
    pub fn set(&mut self, field: Bits, value: impl Into<u64>) {
        let mask = u128::from(u64::MAX >> (64 - field.width)) << slack(field);
        let window = self.window(field) & !mask | u128::from(value.into()) << slack(field) & mask;
        let bytes = &mut self.0[span(field)];
        bytes.copy_from_slice(&window.to_be_bytes()[16 - bytes.len()..]);
    }

    pub fn with(mut self, field: Bits, value: impl Into<u64>) -> Mad {
        self.set(field, value);
        self
    }

    /// A field of whole bytes.
    pub fn bytes(&self, field: Bits) -> &[u8] {
        &self.0[span(field)]
    }

    /// Stores as many of `bytes` as the field has room for.
    pub fn with_bytes(mut self, field: Bits, bytes: &[u8]) -> Mad {
        self.0[span(field)].iter_mut().zip(bytes).for_each(|(held, byte)| *held = *byte);
        self
    }

    fn window(&self, field: Bits) -> u128 {
        self.bytes(field).iter().fold(0, |window, &byte| window << 8 | u128::from(byte))
    }

    pub fn class(&self) -> u8 {
        self.get(header::CLASS) as u8
    }

    pub fn attribute(&self) -> u16 {
        self.get(header::ATTRIBUTE) as u16
    }

    pub fn method(&self) -> u8 {
        self.get(header::METHOD) as u8
    }

    pub fn modifier(&self) -> u32 {
        self.get(header::MODIFIER) as u32
    }

    pub fn is_response(&self) -> bool {
        self.method() & 0x80 != 0 || self.method() == METHOD_TRAP_REPRESS
    }

    fn attribute_layout(&self) -> Option<&'static Layout> {
        match self.class() {
            CLASS_CM => cm::layout(self.attribute()),
            sa::CLASS => sa::layout(self.attribute()),
            class => smp::layout(self.attribute()).filter(|_| smp::is_class(class)),
        }
    }

    /// Its parts, in order.
    fn layouts(&self) -> Vec<&'static Layout> {
        let (before, after): (&[_], _) = match self.class() {
            smp::CLASS_DIRECTED => {
                (&[&smp::DIRECTED_HEADER, &smp::DIRECTED_ENDS], Some(&smp::DIRECTED_PATHS))
            }
            smp::CLASS_LID_ROUTED => (&[&header::LAYOUT, &smp::lid_routed::LAYOUT], None),
            sa::CLASS => (&[&header::LAYOUT, &sa::query::LAYOUT], None),
            _ => (&[&header::LAYOUT], None),
        };
        before.iter().copied().chain(self.attribute_layout()).chain(after).collect()
    }

    /// "CM REQ", "SubnGet(NodeInfo)"
    pub fn name(&self) -> String {
        let method = match self.method() {
            METHOD_GET => "Get",
            METHOD_SET => "Set",
            METHOD_GET_RESPONSE => "GetResp",
            METHOD_TRAP => "Trap",
            METHOD_TRAP_REPRESS => "TrapRepress",
            _ => "",
        };
        match (self.class(), self.attribute_layout()) {
            (CLASS_CM, Some(layout)) => format!("CM {}", layout.name),
            (sa::CLASS, Some(layout)) => format!("SubnAdm{method}({})", layout.name),
            (_, Some(layout)) => format!("Subn{method}({})", layout.name),
            (class, None) => format!("MAD of class {class:#x}"),
        }
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        let text = |field: Bits| match field.width {
            0..=8 => self.get(field).to_string(),
            9..=64 => format!("{:#x}", self.get(field)),
            _ => match self.bytes(field).try_into() {
                Ok(gid) => super::Gid(gid).to_string(),
                Err(_) => self
                    .block_text(field)
                    .unwrap_or_else(|| crate::words::plural(field.width as u64 / 8, "byte")),
            },
        };
        let start = writer.unlabelled(&*self.0);
        for layout in self.layouts() {
            let fields = layout.fields.iter().map(|&field| (field.name, span(field), text(field)));
            writer.overlay(layout.name, layout.title, start, fields);
        }
    }
}

/// The bytes that hold any of a field's bits.
fn span(field: Bits) -> std::ops::Range<usize> {
    field.start / 8..(field.start + field.width).div_ceil(8)
}

/// The bits after a field in its last byte.
fn slack(field: Bits) -> usize {
    span(field).end * 8 - field.start - field.width
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_keeps_to_its_own_bits() {
        let odd = Bits { name: "", start: 32 * 8 + 5, width: 7 };
        let mut mad = Mad(Box::new([0xff; MAD_BYTES])).with(odd, 0x100u16);
        assert_eq!((&mad.0[31..35], mad.get(odd)), (&[0xff, 0xf8, 0x0f, 0xff][..], 0));
        mad.set(odd, 0x41u8);
        assert_eq!((&mad.0[32..34], mad.get(odd)), (&[0xfc, 0x1f][..], 0x41));
    }
}
