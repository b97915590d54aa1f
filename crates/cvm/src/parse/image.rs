//! The initial bytes and relocations of an object that lasts for the whole run.

use std::collections::BTreeMap;

use super::constant::{Constant, Obstacle};
use super::fold::Number;
use super::{Parsed, Parser};
use crate::hir::{ExprKind, Global, GlobalId, Part, Relocation};
use crate::types::{BitField, Scalar};

const NOT_CONSTANT: &str = "this is not a constant, so it cannot initialise a global or 'static' variable";
/// A gap shorter than this is filled with zeroes, which takes less room than starting another run.
const SHORTEST_GAP: u64 = 32;

/// Filled in order of offset.
#[derive(Default)]
struct Image {
    runs: Vec<(u64, Vec<u8>)>,
    relocations: BTreeMap<u64, Relocation>,
}

impl Image {
    fn bytes(&mut self, offset: u64, length: usize) -> &mut [u8] {
        if self.runs.last().is_none_or(|(start, run)| start + run.len() as u64 + SHORTEST_GAP < offset) {
            self.runs.push((offset, Vec::new()));
        }
        let last = self.runs.len() - 1;
        let (start, run) = &mut self.runs[last];
        let from = (offset - *start) as usize;
        run.resize(run.len().max(from + length), 0);
        &mut run[from..from + length]
    }

    fn store(&mut self, offset: u64, bits: BitField, value: u64) {
        self.relocations.remove(&offset);
        let mask = (u64::MAX >> (64 - bits.width) << bits.shift).to_le_bytes();
        let value = (value << bits.shift).to_le_bytes();
        for (index, byte) in self.bytes(offset, bits.bytes().into()).iter_mut().enumerate() {
            *byte = *byte & !mask[index] | value[index] & mask[index];
        }
    }
}

impl Parser<'_> {
    /// Reads the initialiser of `global`, which may complete its type.
    pub(super) fn static_initialiser(&mut self, global: &mut Global) -> Parsed<()> {
        let outer = std::mem::replace(&mut self.in_static_initialiser, true);
        let result = self.fill_image(global);
        self.in_static_initialiser = outer;
        result
    }

    fn fill_image(&mut self, global: &mut Global) -> Parsed<()> {
        let initialiser = self.initialiser(global.ty)?;
        let mut image = Image::default();
        for part in &initialiser.parts {
            self.write_part(&mut image, part)?;
        }
        (global.ty, global.size) = (initialiser.ty, initialiser.size);
        (global.data, global.relocations) = (image.runs, image.relocations.into_values().collect());
        Ok(())
    }

    fn write_part(&mut self, image: &mut Image, part: &Part) -> Parsed<()> {
        let Part { offset, bits, ref value } = *part;
        let Some(scalar) = self.types.scalar(value.ty) else { return self.copy_part(image, part) };
        let constant = self.evaluate(value).map_err(|obstacle| self.obstructed(obstacle, NOT_CONSTANT))?;
        let word = match constant {
            Constant::Number(Number::Int(number)) => number as u64,
            Constant::Number(Number::Float(number)) if scalar == Scalar::F32 => {
                (number as f32).to_bits().into()
            }
            Constant::Number(Number::Float(number)) => number.to_bits(),
            Constant::Address(target, addend) if bits.is_none() => {
                image.relocations.insert(offset, Relocation { offset, target, addend });
                return Ok(());
            }
            Constant::Address(..) => return Err(self.error(value.span, NOT_CONSTANT)),
        };
        image.store(offset, bits.unwrap_or(BitField { shift: 0, width: 8 * scalar.size() }), word);
        Ok(())
    }

    /// A string, a compound literal or a `const` struct.
    fn copy_part(&mut self, image: &mut Image, part: &Part) -> Parsed<()> {
        let size = self.types.size(part.value.ty).unwrap_or(0);
        let source = if let ExprKind::Load(place) = &part.value.kind {
            self.constant_source(place, size)
        } else {
            None
        };
        let (id, from) =
            source.ok_or_else(|| self.obstructed(Obstacle::NotConstant(part.value.span), NOT_CONSTANT))?;
        self.spend(size)?;
        image.bytes(part.offset, size as usize).copy_from_slice(&self.initial_bytes(id, from, size));
        for relocation in self.initial_relocations(id, from, size) {
            let offset = relocation.offset - from + part.offset;
            image.relocations.insert(offset, Relocation { offset, ..*relocation });
        }
        Ok(())
    }

    pub(super) fn initial_bytes(&self, id: GlobalId, offset: u64, length: u64) -> Vec<u8> {
        let (runs, mut bytes) = (&self.linker.global(id).data, vec![0; length as usize]);
        let first = runs.partition_point(|(start, run)| start + run.len() as u64 <= offset);
        for (start, run) in runs[first..].iter().take_while(|(start, _)| *start < offset + length) {
            let shared = offset.max(*start)..(offset + length).min(start + run.len() as u64);
            let within = |base: u64| (shared.start - base) as usize..(shared.end - base) as usize;
            bytes[within(offset)].copy_from_slice(&run[within(*start)]);
        }
        bytes
    }

    pub(super) fn initial_relocations(&self, id: GlobalId, offset: u64, length: u64) -> &[Relocation] {
        let relocations = &self.linker.global(id).relocations;
        let before = |limit: u64| relocations.partition_point(|relocation| relocation.offset < limit);
        &relocations[before(offset)..before(offset + length)]
    }
}
