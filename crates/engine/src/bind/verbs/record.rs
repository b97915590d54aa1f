//! Reading a program's structures field by field, and building the ones it gets back.

use cvm::{Fault, FaultKind, Memory};

use super::layout::{Field, Layout};

/// A structure in the program's memory. Only the fields that are read need to have been set.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    memory: &'a Memory,
    verb: &'static str,
    /// The parameter's name, or that of the member of `outer`.
    name: &'static str,
    outer: Option<&'a Record<'a>>,
    address: u64,
}

impl<'a> Record<'a> {
    pub fn new(memory: &'a Memory, verb: &'static str, parameter: &'static str, address: u64) -> Self {
        Record { memory, verb, name: parameter, outer: None, address }
    }

    pub fn member(&self, field: Field) -> Record<'_> {
        Record { name: field.name, outer: Some(self), address: self.address_of(field), ..*self }
    }

    /// `T` must be at least as wide as the field.
    pub fn get<T: TryFrom<u64> + Default>(&self, field: Field) -> Result<T, Fault> {
        let value =
            self.memory.read_uint(self.address_of(field), field.size as u8).map_err(|_| self.unset(field))?;
        Ok(T::try_from(value).unwrap_or_default())
    }

    /// For a field that is only kept or is ignored, so that leaving it unset is no mistake.
    pub fn get_or_zero<T: TryFrom<u64> + Default>(&self, field: Field) -> T {
        self.get(field).unwrap_or_default()
    }

    pub fn bytes<const N: usize>(&self, field: Field) -> Result<[u8; N], Fault> {
        if !self.memory.is_initialised(self.address_of(field), N as u64) {
            return Err(self.unset(field));
        }
        Ok(self.memory.read(self.address_of(field), N as u64)?.try_into().unwrap_or([0; N]))
    }

    fn address_of(&self, field: Field) -> u64 {
        self.address + u64::from(field.offset)
    }

    fn prefix(&self) -> String {
        match self.outer {
            None => format!("{}->", self.name),
            Some(outer) => format!("{}{}.", outer.prefix(), self.name),
        }
    }

    fn unset(&self, field: Field) -> Fault {
        let message =
            format!("`{}` uses `{}{}`, which is uninitialised", self.verb, self.prefix(), field.name);
        Fault::new(FaultKind::Uninitialised, message)
    }
}

/// The bytes of a structure, zero wherever nothing has been set.
pub(super) struct Image(Vec<u8>);

impl Image {
    pub fn of(layout: Layout) -> Image {
        Image(vec![0; layout.size.into()])
    }

    pub fn set(self, field: Field, value: impl Into<u64>) -> Image {
        self.set_bytes(field, &value.into().to_le_bytes())
    }

    /// Takes as much of `bytes` as the field has room for.
    pub fn set_bytes(mut self, field: Field, bytes: &[u8]) -> Image {
        let length = bytes.len().min(field.size.into());
        self.0[field.offset.into()..][..length].copy_from_slice(&bytes[..length]);
        self
    }
}

impl std::ops::Deref for Image {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
