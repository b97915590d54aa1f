//! A packet's bytes. They are written field by field, so the inspector's labels cannot disagree with them.

use std::net::Ipv4Addr;
use std::ops::Range;

use super::{Gid, Packet, network, transport};

/// The bytes of a packet, and what each one means.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    pub bytes: Vec<u8>,
    pub layers: Vec<Layer>,
}

/// One header, the payload, or the CRCs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    pub name: &'static str,
    /// The name spelt out.
    pub title: &'static str,
    pub bytes: Range<usize>,
    pub fields: Vec<Field>,
}

/// A decoded field. Reserved bits have none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    pub name: &'static str,
    /// The bytes that hold any of its bits.
    pub bytes: Range<usize>,
    pub value: String,
}

impl Packet {
    /// The whole frame: from the LRH to the VCRC, or an Ethernet frame without its check sequence.
    pub fn frame(&self) -> Frame {
        self.write(true)
    }

    /// The bytes of [`Packet::frame`] alone.
    pub fn bytes(&self) -> Vec<u8> {
        self.write(false).bytes
    }

    fn write(&self, labels: bool) -> Frame {
        let mut writer = Writer { labels, ..Writer::default() };
        network::write_headers(&mut writer, self, transport::length(self));
        transport::write(&mut writer, self);
        network::write_crcs(&mut writer, &self.route);
        writer.frame
    }
}

/// Appends big-endian fields of any width.
#[derive(Default)]
pub(super) struct Writer {
    pub frame: Frame,
    labels: bool,
    bits: usize,
}

impl Writer {
    pub fn layer(&mut self, name: &'static str, title: &'static str) -> &mut Self {
        if self.labels {
            let start = self.frame.bytes.len();
            self.frame.layers.push(Layer { name, title, bytes: start..start, fields: Vec::new() });
        }
        self
    }

    pub fn reserved(&mut self, width: usize) -> &mut Self {
        self.push_bits(width, 0);
        self.cover()
    }

    pub fn decimal(&mut self, name: &'static str, width: usize, value: impl Into<u64>) -> &mut Self {
        let value = value.into() & u64::MAX >> (64 - width);
        self.described(name, width, value, || value.to_string())
    }

    pub fn hex(&mut self, name: &'static str, width: usize, value: impl Into<u64>) -> &mut Self {
        let value = value.into() & u64::MAX >> (64 - width);
        self.described(name, width, value, || format!("{value:#x}"))
    }

    /// A code, shown with what it stands for.
    pub fn code(
        &mut self,
        name: &'static str,
        width: usize,
        value: impl Into<u64>,
        meaning: &str,
    ) -> &mut Self {
        let value = value.into();
        self.described(name, width, value, || format!("{value:#x}: {meaning}"))
    }

    pub fn described(
        &mut self,
        name: &'static str,
        width: usize,
        value: u64,
        text: impl FnOnce() -> String,
    ) -> &mut Self {
        let start = self.bits / 8;
        self.push_bits(width, value);
        self.label(name, start, text)
    }

    pub fn raw(&mut self, name: &'static str, bytes: &[u8], text: impl FnOnce() -> String) -> &mut Self {
        let start = self.frame.bytes.len();
        self.frame.bytes.extend(bytes);
        self.bits += 8 * bytes.len();
        self.label(name, start, text)
    }

    pub fn gid(&mut self, name: &'static str, gid: Gid) -> &mut Self {
        self.raw(name, &gid.0, || gid.to_string())
    }

    pub fn ipv4(&mut self, name: &'static str, address: Ipv4Addr) -> &mut Self {
        self.raw(name, &address.octets(), || address.to_string())
    }

    pub fn mac(&mut self, name: &'static str, mac: [u8; 6]) -> &mut Self {
        self.raw(name, &mac, || mac.map(|byte| format!("{byte:02x}")).join(":"))
    }

    /// Appends bytes that [`Writer::overlay`] then explains, and says where they start.
    pub fn unlabelled(&mut self, bytes: &[u8]) -> usize {
        self.frame.bytes.extend(bytes);
        self.bits += 8 * bytes.len();
        self.frame.bytes.len() - bytes.len()
    }

    /// A layer of fields that lie at offsets from `start`.
    pub fn overlay(
        &mut self,
        name: &'static str,
        title: &'static str,
        start: usize,
        fields: impl Iterator<Item = (&'static str, Range<usize>, String)>,
    ) {
        if self.labels {
            let placed = fields.map(|(name, at, value)| Field {
                name,
                bytes: start + at.start..start + at.end,
                value,
            });
            let fields: Vec<Field> = placed.collect();
            let (first, last) = (fields.first(), fields.iter().map(|field| field.bytes.end).max());
            let bytes = first.map_or(start, |field| field.bytes.start)..last.unwrap_or(start);
            self.frame.layers.push(Layer { name, title, bytes, fields });
        }
    }

    /// Fills in a checksum that was written as zero at `offset`.
    pub fn amend(&mut self, offset: usize, checksum: u16) {
        self.frame.bytes[offset..][..2].copy_from_slice(&checksum.to_be_bytes());
        let mut fields = self.frame.layers.iter_mut().flat_map(|layer| &mut layer.fields);
        if let Some(field) = fields.find(|field| field.bytes.start == offset) {
            field.value = format!("{checksum:#x}");
        }
    }

    fn push_bits(&mut self, width: usize, value: u64) {
        self.frame.bytes.resize((self.bits + width).div_ceil(8), 0);
        for bit in (0..width).rev() {
            self.frame.bytes[self.bits / 8] |= ((value >> bit & 1) as u8) << (7 - self.bits % 8);
            self.bits += 1;
        }
    }

    fn label(&mut self, name: &'static str, start: usize, text: impl FnOnce() -> String) -> &mut Self {
        if let Some(layer) = self.frame.layers.last_mut() {
            layer.fields.push(Field { name, bytes: start..self.frame.bytes.len(), value: text() });
        }
        self.cover()
    }

    fn cover(&mut self) -> &mut Self {
        if let Some(layer) = self.frame.layers.last_mut() {
            layer.bytes.end = self.frame.bytes.len();
        }
        self
    }
}
