//! A JSON tree for files that are nearly all numbers: lists of numbers share one buffer, and keys are borrowed.

use std::{borrow::Cow, fmt, ops::Range};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::Result;

#[derive(Debug)]
pub enum Node<'a> {
    /// Also `true` and `false`, which no pose format needs.
    Null,
    Number(f64),
    Text(Cow<'a, str>),
    /// A list of numbers and nulls, by its place in the buffer.
    Numbers(Range<u32>),
    /// A list of lists of numbers, with their common length.
    Grid(Range<u32>, u32),
    List(Box<[Self]>),
    Object(Box<[(Cow<'a, str>, Self)]>),
}

impl<'a> Node<'a> {
    pub fn entries(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// What an object has under the earliest of `keys` that is there.
    pub fn get(&self, keys: &[&str]) -> Option<&Self> {
        let find = |key: &&str| self.entries().iter().find(|(own, _)| own.eq_ignore_ascii_case(key));
        keys.iter().find_map(find).map(|(_, value)| value)
    }

    /// A number, or text that spells one.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// The numbers that [`Node::Numbers`] and [`Node::Grid`] refer to; null is NaN.
#[derive(Default)]
pub struct Buffer(Vec<f32>);

impl Buffer {
    pub fn slice(&self, range: &Range<u32>) -> &[f32] {
        &self.0[range.start as usize..range.end as usize]
    }

    /// The numbers of a flat list; none for anything else.
    pub fn numbers(&self, node: Option<&Node>) -> &[f32] {
        if let Some(Node::Numbers(range)) = node { self.slice(range) } else { &[] }
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. Outside strings, they become null.
pub fn standardised(bytes: &[u8]) -> Cow<'_, [u8]> {
    if ["NaN", "Infinity"].iter().all(|word| memchr::memmem::find(bytes, word.as_bytes()).is_none()) {
        return Cow::Borrowed(bytes);
    }
    let (mut out, mut rest, mut in_string) = (Vec::with_capacity(bytes.len()), bytes, false);
    while let Some(&byte) = rest.first() {
        let is_word =
            |word: &&str| !in_string && matches!(byte, b'N' | b'I' | b'-') && rest.starts_with(word.as_bytes());
        let (taken, put) = match ["NaN", "Infinity", "-Infinity"].into_iter().find(is_word) {
            Some(word) => (word.len(), b"null".as_slice()),
            None if byte == b'\\' => (rest.len().min(2), &rest[..rest.len().min(2)]),
            None => (1, &rest[..1]),
        };
        in_string ^= byte == b'"';
        out.extend_from_slice(put);
        rest = &rest[taken..];
    }
    Cow::Owned(out)
}

/// Parses one value, or a list of the values on successive lines.
pub fn parse(bytes: &[u8]) -> Result<(Node<'_>, Buffer)> {
    fn all<'a>(mut parser: serde_json::Deserializer<impl serde_json::de::Read<'a>>) -> Result<(Node<'a>, Buffer)> {
        let mut builder = Builder::default();
        let mut values = vec![(&mut builder).deserialize(&mut parser)?];
        while parser.end().is_err() {
            values.push((&mut builder).deserialize(&mut parser)?);
        }
        Ok((if values.len() == 1 { values.remove(0) } else { Node::List(values.into()) }, builder.buffer))
    }
    let text = str::from_utf8(bytes)
        .map_err(|error| crate::Error::new("the text is not UTF-8").at(format!("byte {}", error.valid_up_to())))?;
    all(serde_json::Deserializer::from_str(text))
}

#[derive(Default)]
struct Builder<'a> {
    buffer: Buffer,
    /// The entries of the objects that are open, so that each object is allocated once.
    entries: Vec<(Cow<'a, str>, Node<'a>)>,
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Node<'a>, E> {
        Ok(Node::Null)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node<'a>, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node<'a>, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node<'a>, E> {
        Ok(Node::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut seq: A) -> Result<Node<'a>, A::Error> {
        // While the items are all numbers, or all rows of one width, they exist only in the buffer.
        let start = self.buffer.0.len() as u32;
        let (mut end, mut width) = (start, 0);
        let odd_one = loop {
            match seq.next_element_seed(&mut *self)? {
                Some(Node::Number(number)) if width == 0 => self.buffer.0.push(number as f32),
                Some(text @ Node::Text(_))
                    if width == 0
                        && let Some(number) = text.number() =>
                {
                    self.buffer.0.push(number as f32)
                }
                Some(Node::Null) if width == 0 => self.buffer.0.push(f32::NAN),
                Some(Node::Numbers(row)) if end == start || row.end - row.start == width => width = row.end - row.start,
                Some(other) => break other,
                None if end == start => return Ok(Node::List(Box::default())),
                None if width == 0 => return Ok(Node::Numbers(start..end)),
                None => return Ok(Node::Grid(start..end, width)),
            }
            end = self.buffer.0.len() as u32;
        };
        let item = |at: u32| match self.buffer.0[at as usize] {
            _ if width > 0 => Node::Numbers(at..at + width),
            number if number.is_nan() => Node::Null,
            number => Node::Number(number.into()),
        };
        let mut items: Vec<_> = (start..end).step_by(width.max(1) as usize).map(item).chain([odd_one]).collect();
        while let Some(item) = seq.next_element_seed(&mut *self)? {
            items.push(item);
        }
        Ok(Node::List(items.into()))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Node<'a>, A::Error> {
        let first = self.entries.len();
        while let Some(Node::Text(key)) = map.next_key_seed(&mut *self)? {
            let value = map.next_value_seed(&mut *self)?;
            self.entries.push((key, value));
        }
        Ok(Node::Object(self.entries.drain(first..).collect()))
    }
}
