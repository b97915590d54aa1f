//! Values as the variables panel and the narration print them.

use std::fmt::Write;

use crate::memory::{Memory, ObjectKind};
use crate::program::Program;
use crate::types::{IntKind, TypeId, TypeKind};

/// Bytes of a string that are shown.
const LONGEST_STRING: u64 = 80;

/// `value` is an integer extended by its sign, an address, or the bits of an `f64`.
pub(crate) fn scalar_text(program: &Program, memory: &Memory, ty: TypeId, value: u64) -> String {
    let types = &program.types;
    let number = types.integer(ty).map_or(value.into(), |kind| kind.scalar().wrap(value.into()));
    match *types.kind(ty) {
        TypeKind::Pointer(target) => pointer_text(program, memory, is_text(program, target), value),
        TypeKind::Float => format!("{:?}", f64::from_bits(value) as f32),
        TypeKind::Double | TypeKind::LongDouble => format!("{:?}", f64::from_bits(value)),
        TypeKind::Int(IntKind::Bool) => (value != 0).to_string(),
        TypeKind::Int(IntKind::Char) if matches!(number, 9 | 10 | 32..127) => {
            format!("{number} '{}'", escaped(number as u8, '\''))
        }
        TypeKind::Enum(id) => match types.enumeration(id).constants.iter().find(|&&(_, own)| own == number) {
            Some((name, _)) => name.to_string(),
            None => number.to_string(),
        },
        _ => number.to_string(),
    }
}

/// Plain `char` is text. `unsigned char` and `uint8_t` are bytes.
pub(super) fn is_text(program: &Program, element: TypeId) -> bool {
    *program.types.kind(element) == TypeKind::Int(IntKind::Char)
}

pub(super) fn pointer_text(program: &Program, memory: &Memory, points_to_text: bool, address: u64) -> String {
    if address == 0 {
        return "NULL".to_owned();
    }
    if let Some(function) = program.function_name(address) {
        return function.to_owned();
    }
    let remark = match memory.record_near(address) {
        Some(record) if !record.is_live() && record.kind == ObjectKind::Heap => Some("(freed)".to_owned()),
        Some(record) if !record.is_live() => Some("(out of scope)".to_owned()),
        _ if points_to_text => string_text(memory, address, u64::MAX),
        _ => None,
    };
    match remark {
        Some(remark) => format!("{address:#x} {remark}"),
        None => format!("{address:#x}"),
    }
}

/// The quoted string in at most `capacity` bytes, as far as it is set. `None` if its first byte is not.
pub(super) fn string_text(memory: &Memory, address: u64, capacity: u64) -> Option<String> {
    let mut text = String::from('"');
    for offset in 0..capacity {
        match memory.load(address.wrapping_add(offset), 1).ok().filter(|word| word.undefined == 0) {
            Some(word) if word.value == 0 => break,
            Some(word) if offset < LONGEST_STRING => text += &escaped(word.value as u8, '"'),
            _ => return (offset > 0).then(|| text + "\"…"),
        }
    }
    Some(text + "\"")
}

fn escaped(byte: u8, quote: char) -> String {
    let mut text = String::new();
    _ = match char::from(byte) {
        '\n' => write!(text, "\\n"),
        '\t' => write!(text, "\\t"),
        c if c == quote || c == '\\' => write!(text, "\\{c}"),
        c @ ' '..='~' => write!(text, "{c}"),
        _ => write!(text, "\\x{byte:02x}"),
    };
    text
}
