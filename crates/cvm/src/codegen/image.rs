//! The memory that a program starts with.

use super::Refusal;
use crate::fault::Fault;
use crate::hir::{Global, GlobalKind, Symbol};
use crate::memory::{Memory, Shape};
use crate::program::{Storage, ThreadLocal, address_of};

pub(super) struct Image {
    pub memory: Memory,
    /// By global.
    pub storage: Vec<Storage>,
    pub thread_locals: Vec<ThreadLocal>,
}

pub(super) fn build(globals: &[Global]) -> Result<Image, Refusal> {
    let mut image = Image { memory: Memory::default(), storage: Vec::new(), thread_locals: Vec::new() };
    let addresses = (globals.iter())
        .map(|global| image.define(global).map_err(|fault| (global.span, fault.message)))
        .collect::<Result<Vec<u64>, Refusal>>()?;
    for (global, &address) in globals.iter().zip(&addresses) {
        image.initialise(global, address, &addresses).map_err(|fault| (global.span, fault.message))?;
    }
    Ok(image)
}

impl Image {
    fn define(&mut self, global: &Global) -> Result<u64, Fault> {
        let name =
            (!matches!(global.kind, GlobalKind::String | GlobalKind::Literal)).then(|| global.name.clone());
        let shape = Shape { size: global.size, alignment: global.align, name, site: global.span };
        let address = self.memory.define(&shape, global.read_only || global.thread_local)?;
        if global.thread_local {
            self.storage.push(Storage::PerThread(self.thread_locals.len() as u32));
            self.thread_locals.push(ThreadLocal { shape, template: address });
        } else {
            self.storage.push(Storage::Address(address));
        }
        Ok(address)
    }

    fn initialise(&mut self, global: &Global, address: u64, addresses: &[u64]) -> Result<(), Fault> {
        for (offset, bytes) in &global.data {
            self.memory.initialise(address + offset, bytes)?;
        }
        for relocation in &global.relocations {
            let target = match relocation.target {
                Symbol::Global(id) => addresses[id.index()],
                Symbol::Function(id) => address_of(id),
            };
            let pointer = target.wrapping_add_signed(relocation.addend);
            self.memory.initialise(address + relocation.offset, &pointer.to_le_bytes())?;
        }
        Ok(())
    }
}
