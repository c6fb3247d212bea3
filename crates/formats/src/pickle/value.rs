//! What a pickle holds. Objects refer to each other by index, so sharing and cycles cost nothing.

use std::{borrow::Cow, ops::Range};

use crate::{Array, Dtype, Input, Result};

/// A small value, or the index of an [`Object`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Object(usize),
}

#[derive(Debug)]
pub(super) enum Object {
    /// Short text is also kept decoded.
    Text(Range<u64>, Option<Box<str>>),
    /// Bytes, or with `true` text whose characters stand for bytes.
    Bytes(Range<u64>, bool),
    /// A list, tuple or set.
    Sequence(Vec<Item>),
    /// Keys and values in turn.
    Dict(Vec<Item>),
    /// A module and a name, joined by a dot.
    Global(Box<str>),
    /// A callable and its arguments.
    Call(Item, Item),
    Persistent(Item),
    Dtype(Dtype),
    /// With the runs of equal elements, if it is a vector of integers with few of them.
    Array(Box<Array>, Option<Box<[(i64, usize)]>>),
}

/// A whole pickle.
#[derive(Debug)]
pub struct Pickle {
    pub(super) input: Input,
    pub(super) objects: Vec<Object>,
    pub(super) root: Item,
}

impl Pickle {
    /// The object that was pickled.
    pub fn root(&self) -> Value<'_> {
        self.value(self.root)
    }

    pub(super) fn value(&self, item: Item) -> Value<'_> {
        Value { pickle: self, item }
    }

    pub(super) fn add(&mut self, object: Object) -> Item {
        self.objects.push(object);
        Item::Object(self.objects.len() - 1)
    }

    pub(super) fn slice(&self, range: &Range<u64>) -> Result<Input> {
        self.input.slice(range.start, range.end - range.start)
    }
}

/// One value of a pickle. Each accessor gives `None` for a value of another type.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pickle: &'a Pickle,
    pub(super) item: Item,
}

impl<'a> Value<'a> {
    pub(super) fn object(self) -> Option<&'a Object> {
        if let Item::Object(index) = self.item { Some(&self.pickle.objects[index]) } else { None }
    }

    /// Whether this is Python's `None`.
    pub fn is_none(self) -> bool {
        matches!(self.item, Item::None)
    }

    /// What two references to one object have in common.
    pub fn identity(self) -> Option<usize> {
        if let Item::Object(index) = self.item { Some(index) } else { None }
    }

    /// An integer or a truth value, NumPy's too.
    pub fn int(self) -> Option<i64> {
        match self.item {
            Item::Int(int) => Some(int),
            Item::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    /// An integer that is not negative.
    pub fn count(self) -> Option<usize> {
        self.int()?.try_into().ok()
    }

    /// Any number, NumPy's too.
    pub fn float(self) -> Option<f64> {
        if let Item::Float(float) = self.item { Some(float) } else { self.int().map(|int| int as f64) }
    }

    /// A string of up to 4 KiB.
    pub fn str(self) -> Option<&'a str> {
        if let Object::Text(_, text) = self.object()? { text.as_deref() } else { None }
    }

    /// A string of any length, read from the file if need be.
    pub fn text(self) -> Result<Option<Cow<'a, str>>> {
        if let Some(Object::Text(range, None)) = self.object() {
            return Ok(Some(String::from_utf8_lossy(&self.pickle.slice(range)?.bytes()?).into_owned().into()));
        }
        Ok(self.str().map(Cow::Borrowed))
    }

    /// The items of a list, a tuple, a set or a NumPy array of objects.
    pub fn items(self) -> Option<impl ExactSizeIterator<Item = Self> + Clone + 'a> {
        let Object::Sequence(items) = self.object()? else { return None };
        Some(items.iter().map(move |&item| self.pickle.value(item)))
    }

    /// One item of a list or tuple.
    pub fn at(self, index: usize) -> Option<Self> {
        let Object::Sequence(items) = self.object()? else { return None };
        items.get(index).map(|&item| self.pickle.value(item))
    }

    /// The keys and values of a dict, in order.
    pub fn entries(self) -> Option<impl ExactSizeIterator<Item = (Self, Self)> + Clone + 'a> {
        let Object::Dict(items) = self.object()? else { return None };
        Some(items.as_chunks().0.iter().map(move |&[key, value]| (self.pickle.value(key), self.pickle.value(value))))
    }

    /// What a dict holds under a string, unless that is `None`.
    pub fn get(self, key: &str) -> Option<Self> {
        let (_, value) = self.entries()?.find(|(own, _)| own.str() == Some(key))?;
        (!value.is_none()).then_some(value)
    }

    /// A NumPy array of numbers or text.
    pub fn array(self) -> Option<&'a Array> {
        if let Object::Array(array, _) = self.object()? { Some(array) } else { None }
    }

    /// Each run of equal elements in a vector of integers, with its length, unless the runs are very short.
    pub fn runs(self) -> Option<&'a [(i64, usize)]> {
        if let Object::Array(_, runs) = self.object()? { runs.as_deref() } else { None }
    }

    /// The dotted name of a class or function.
    pub fn global(self) -> Option<&'a str> {
        if let Object::Global(name) = self.object()? { Some(name) } else { None }
    }

    /// The name and the argument tuple of a call that Python would make.
    pub fn call(self) -> Option<(&'a str, Self)> {
        let &Object::Call(callable, arguments) = self.object()? else { return None };
        Some((self.pickle.value(callable).global()?, self.pickle.value(arguments)))
    }

    /// The id of an object that is stored outside the pickle.
    pub fn persistent(self) -> Option<Self> {
        if let &Object::Persistent(id) = self.object()? { Some(self.pickle.value(id)) } else { None }
    }
}
