//! Objects to read, write and point to, and their first values.
//!
//! No pointer dangles: only a parameter or a new pointer variable is given the address of a local.

use std::rc::Rc;

use crate::program::{Generator, Variable};
use crate::types::{Scalar, Type};
use crate::value::Value;

pub struct Place {
    pub text: String,
    pub ty: Type,
    pub is_writable: bool,
    pub is_addressable: bool,
}

/// Which objects may be named.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Any,
    /// Those that are never destroyed.
    Lasting,
    /// Those whose address is a constant.
    Constant,
    /// Those that no pointer leads to.
    Direct,
}

impl Place {
    pub fn value(&self) -> Value {
        let ty = self.ty.scalar().expect("only numbers are read");
        // gcc computes in the width of a bit-field that is wider than an int, which C leaves to it.
        match (&self.ty, ty.bits) {
            (Type::BitField(_), 33..) => Value {
                ty: Scalar { bits: 64, ..ty },
                ..Value::any(format!("({}){}", ty.name, self.text), ty)
            },
            _ => Value::any(self.text.clone(), ty),
        }
    }
}

/// Holds no union and no pointer, so its numbers simply follow one another.
fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Scalar(_) | Type::BitField(_) => true,
        Type::Array(element, _) => is_plain(element),
        Type::Record(record) => !record.is_union && record.members.iter().all(|(_, ty)| is_plain(ty)),
        Type::Pointer(_) => false,
    }
}

impl Generator {
    /// Makes a few attempts at finding a place that is wanted.
    pub fn place(&mut self, reach: Reach, wanted: &dyn Fn(&Place) -> bool) -> Option<Place> {
        (0..12).find_map(|_| {
            let (globals, all) = (self.globals, self.variables.len());
            let index = match reach {
                Reach::Lasting | Reach::Constant => self.random.usize(..globals),
                _ if all > globals && self.random.bool() => self.random.usize(globals..all),
                _ => self.random.usize(..all),
            };
            let mut variable = self.variables[index].clone();
            variable.is_writable &= !self.is_pure || index >= globals;
            self.place_in(&variable, reach, wanted)
        })
    }

    pub fn place_in(
        &mut self,
        variable: &Variable,
        reach: Reach,
        wanted: &dyn Fn(&Place) -> bool,
    ) -> Option<Place> {
        let Variable { name: text, ty, is_writable, is_addressable, .. } = variable.clone();
        let mut place = Place { text, ty, is_writable, is_addressable };
        while !wanted(&place) || (place.ty.scalar().is_none() && self.one_in(6)) {
            let outer = &place.text;
            (place.text, place.ty) = match place.ty {
                Type::Array(element, length) => {
                    let index = self.index(length, reach);
                    let text = match self.random.u8(..8) {
                        _ if reach == Reach::Constant || !place.is_addressable => format!("{outer}[{index}]"),
                        0 => format!("(*({outer} + ({index})))"),
                        1 => format!("({index})[{outer}]"),
                        2 => format!("({outer} + {length})[(int)({index}) - {length}]"),
                        _ => format!("{outer}[{index}]"),
                    };
                    (text, (*element).clone())
                }
                Type::Record(record) => {
                    let (name, ty) = self.pick(&record.members);
                    place.is_addressable &=
                        !(record.is_union || record.is_packed || matches!(ty, Type::BitField(_)));
                    (format!("{outer}.{name}"), ty)
                }
                Type::Pointer(target) if matches!(reach, Reach::Any | Reach::Lasting) => {
                    (place.is_writable, place.is_addressable) = (!self.is_pure, true);
                    match &*target {
                        Type::Record(record) if self.random.bool() => {
                            let (name, ty) = self.pick(&record.members);
                            place.is_addressable =
                                !(record.is_union || record.is_packed || matches!(ty, Type::BitField(_)));
                            (format!("{outer}->{name}"), ty)
                        }
                        target => (format!("(*{outer})"), target.clone()),
                    }
                }
                _ => return None,
            };
        }
        Some(place)
    }

    fn index(&mut self, length: usize, reach: Reach) -> String {
        if reach == Reach::Constant || self.nesting > 1 || self.random.bool() {
            return self.random.usize(..length).to_string();
        }
        self.nesting += 1;
        let index = self.expression(1);
        self.nesting -= 1;
        self.below(index, length as i128).text
    }

    pub fn address(&mut self, target: &Type, reach: Reach) -> Option<String> {
        let pointer = Type::Pointer(Rc::new(target.clone()));
        if reach != Reach::Constant
            && self.one_in(3)
            && let Some(copy) = self.place(reach, &|place| place.ty == pointer)
        {
            return Some(copy.text);
        }
        let is_target = |place: &Place| place.ty == *target && place.is_addressable;
        let found = self.place(reach, &is_target).map(|place| place.text).or_else(|| {
            let mut globals = self.variables[..self.globals].iter();
            Some(globals.find(|global| global.ty == *target && global.is_addressable)?.name.clone())
        })?;
        Some(match self.random.u8(..8) {
            0 if reach != Reach::Constant => format!("({})(unsigned long)&{found}", pointer.declare("")),
            1 => format!("(void *)&{found}"),
            2 => format!("&{found} + 1 - 1"),
            _ => format!("&{found}"),
        })
    }

    /// An expression to assign, pass or return. The type is not an array.
    pub fn operand(&mut self, ty: &Type, reach: Reach) -> String {
        match ty {
            Type::Scalar(scalar) | Type::BitField(scalar) if reach == Reach::Constant => {
                self.constant_for(*scalar)
            }
            Type::Scalar(scalar) | Type::BitField(scalar) => self.expression(2).suited_to(*scalar).text,
            Type::Pointer(target) => {
                self.address(target, reach).expect("each type that is pointed to has a global")
            }
            _ => match self.place(Reach::Any, &|place| place.ty == *ty) {
                Some(first) if self.one_in(4) => {
                    format!(
                        "({} ? {} : {})",
                        self.expression(1).operand(1),
                        first.text,
                        self.operand(ty, reach)
                    )
                }
                Some(place) if !self.one_in(4) => place.text,
                _ => format!("({}){}", ty.declare(""), self.list(ty, Reach::Lasting)),
            },
        }
    }

    pub fn initialiser(&mut self, ty: &Type, reach: Reach) -> String {
        match ty {
            Type::Record(_) if reach != Reach::Constant && self.one_in(4) => self.operand(ty, reach),
            Type::Array(element, length)
                if element.scalar().is_some_and(|ty| ty.bits == 8) && self.one_in(3) =>
            {
                let pieces = ["a", "Z", "\\n", "\\377", "\\0\" \"", "\\x80\" \"", "'"];
                let text: String = (0..self.random.usize(..=*length)).map(|_| self.pick(&pieces)).collect();
                format!("\"{text}\"")
            }
            Type::Array(..) | Type::Record(_) if is_plain(ty) && self.one_in(3) => self.flat_list(ty, reach),
            Type::Array(..) | Type::Record(_) => self.list(ty, reach),
            _ if (reach == Reach::Constant || self.random.bool())
                && let Some(scalar) = ty.scalar() =>
            {
                if self.one_in(3) {
                    self.constant_for(scalar)
                } else {
                    self.typical(scalar)
                }
            }
            _ => self.operand(ty, reach),
        }
    }

    /// A list with no inner braces, in which a designator may move to any depth.
    fn flat_list(&mut self, ty: &Type, reach: Reach) -> String {
        let (leaves, mut at, mut items) = (ty.leaves(""), 0, Vec::new());
        for _ in 0..self.random.u8(1..8) {
            let mut designator = String::new();
            if at == leaves.len() || self.one_in(4) {
                at = self.random.usize(..leaves.len());
                designator = format!("{} = ", leaves[at].0);
            }
            items.push(designator + &self.initialiser(&Type::Scalar(leaves[at].1), reach));
            at += 1;
        }
        format!("{{ {} }}", items.join(", "))
    }

    /// A braced list, in order or by designators. It leaves out some parts, but never a pointer.
    fn list(&mut self, ty: &Type, reach: Reach) -> String {
        let mut parts: Vec<(String, Type)> = match ty {
            Type::Array(element, length) => {
                (0..*length).map(|at| (format!("[{at}]"), (**element).clone())).collect()
            }
            Type::Record(record) => {
                record.members.iter().map(|(name, ty)| (format!(".{name}"), ty.clone())).collect()
            }
            _ => unreachable!("only an aggregate has a list"),
        };
        let is_designated = self.random.bool();
        if is_designated {
            self.random.shuffle(&mut parts);
        }
        let has_pointer = |ty: &Type| ty.leaves("").iter().any(|(path, _)| path.contains('*'));
        let needed = parts.iter().rposition(|(_, ty)| has_pointer(ty)).map_or(1, |last| last + 1);
        let is_union = matches!(ty, Type::Record(record) if record.is_union);
        parts.truncate(if is_union { 1 } else { self.random.usize(needed..=parts.len() + 2) });
        let mut items = Vec::new();
        for (designator, part) in &parts {
            let value = self.initialiser(part, reach);
            items.push(if is_designated { format!("{designator} = {value}") } else { value });
        }
        if let (Type::Array(element, length), true) = (ty, is_designated && self.one_in(3)) {
            items.insert(
                0,
                format!("[0 ... {}] = {}", length - 1, self.initialiser(element, Reach::Constant)),
            );
        }
        format!("{{ {} }}", items.join(", "))
    }
}
