//! Hands parsed TOML to serde.
//!
//! The toml crate's own deserializer offers every kind of value to every type, which compiles to 300 KB of
//! WebAssembly for a manifest. This one offers a type only the kind that it asks for.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Error as _, Expected, IntoDeserializer, Unexpected, Visitor};
use toml::Spanned;
use toml::de::DeValue;

pub(super) type Node<'t> = Spanned<DeValue<'t>>;

/// Boxed, since every result on the way up has room for one.
#[derive(Debug)]
pub(super) struct Error(Box<(String, Option<Range<usize>>)>);

type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn message(&self) -> &str {
        &self.0.0
    }

    /// That of the innermost key or value at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.1.clone()
    }

    fn within(mut self, span: Range<usize>) -> Error {
        self.0.1.get_or_insert(span);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Error {
        Error(Box::new((message.to_string(), None)))
    }
}

pub(super) fn read<'de, T: de::Deserialize<'de>>(node: &Node) -> Result<T> {
    read_seed(std::marker::PhantomData, node)
}

fn read_seed<'de, S: DeserializeSeed<'de>>(seed: S, node: &Node) -> Result<S::Value> {
    seed.deserialize(Value(node.get_ref())).map_err(|error| error.within(node.span()))
}

#[derive(Clone, Copy)]
struct Value<'a>(&'a DeValue<'a>);

impl Value<'_> {
    fn is_not(self, expected: &dyn Expected) -> Error {
        let found = match self.0 {
            DeValue::String(text) => Unexpected::Str(text),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or(Unexpected::Other("integer"), Unexpected::Signed),
            DeValue::Float(number) => {
                number.as_str().parse().map_or(Unexpected::Other("number"), Unexpected::Float)
            }
            DeValue::Boolean(truth) => Unexpected::Bool(*truth),
            DeValue::Datetime(_) => Unexpected::Other("date"),
            DeValue::Array(_) => Unexpected::Seq,
            DeValue::Table(_) => Unexpected::Map,
        };
        Error::invalid_type(found, expected)
    }
}

/// Methods that take a visitor, and are read like the first one.
macro_rules! read_like {
    ($like:ident: $($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> { self.$like(visitor) })*
    };
}

impl<'de> de::Deserializer<'de> for Value<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            DeValue::String(_) | DeValue::Datetime(_) => self.deserialize_str(visitor),
            DeValue::Integer(_) => self.deserialize_i64(visitor),
            DeValue::Float(number) => visitor.visit_f64(number.as_str().parse().map_err(Error::custom)?),
            DeValue::Boolean(_) => self.deserialize_bool(visitor),
            DeValue::Array(_) => self.deserialize_seq(visitor),
            DeValue::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let DeValue::Boolean(truth) = self.0 else { return Err(self.is_not(&visitor)) };
        visitor.visit_bool(*truth)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let DeValue::Integer(number) = self.0 else { return Err(self.is_not(&visitor)) };
        let (digits, radix) = (number.as_str(), number.radix());
        match (i64::from_str_radix(digits, radix), u64::from_str_radix(digits, radix)) {
            (Ok(number), _) => visitor.visit_i64(number),
            (_, Ok(number)) => visitor.visit_u64(number),
            _ => Err(Error::custom("this number does not fit in 64 bits")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let DeValue::String(text) = self.0 else { return Err(self.is_not(&visitor)) };
        visitor.visit_str(text)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let DeValue::Array(items) = self.0 else { return Err(self.is_not(&visitor)) };
        visitor.visit_seq(Items(items.iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let DeValue::Table(table) = self.0 else { return Err(self.is_not(&visitor)) };
        visitor.visit_map(Entries { rest: table.iter(), value: None })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    /// A manifest's enums are plain names.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let DeValue::String(name) = self.0 else { return Err(self.is_not(&"a name in quotes")) };
        visitor.visit_enum(name.as_ref().into_deserializer())
    }

    read_like!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    read_like!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    read_like!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    serde::forward_to_deserialize_any!(f32 f64 bytes byte_buf unit unit_struct tuple_struct ignored_any);
}

struct Items<'a>(std::slice::Iter<'a, Node<'a>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| read_seed(seed, item)).transpose()
    }
}

struct Entries<'a> {
    rest: toml::map::Iter<'a, Spanned<toml::de::DeString<'a>>, Node<'a>>,
    value: Option<&'a Node<'a>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        let name: de::value::StrDeserializer<Error> = key.get_ref().as_ref().into_deserializer();
        seed.deserialize(name).map(Some).map_err(|error| error.within(key.span()))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        read_seed(seed, self.value.take().expect("serde asks for a key before its value"))
    }
}
