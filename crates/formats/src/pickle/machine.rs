//! The stack machine that a pickle is a program for.

use std::{collections::BTreeMap, ops::Range};

use fallscope_core::limits;

use super::{
    cursor::Cursor,
    numpy,
    opcode::*,
    value::{Item, Object, Pickle},
};
use crate::{Error, Input, Result};

/// The longest string that is kept in memory.
const SHORT_TEXT: u64 = 4 << 10;

/// Reads a pickle a stretch at a time, so that its caller can show progress and stop.
pub struct Reader {
    cursor: Cursor,
    pickle: Pickle,
    stack: Vec<Item>,
    marks: Vec<usize>,
    /// Python numbers its memo from 0 without gaps; other writers' numbers go to `sparse_memo`.
    memo: Vec<Item>,
    sparse_memo: BTreeMap<u64, Item>,
}

pub(super) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(format!("the pickle is damaged ({detail})")).remedy("save it again with `pickle.dump`")
}

impl Reader {
    /// Starts at the first byte.
    pub fn new(input: &Input) -> Result<Self> {
        input.check_size(limits::BINARY_BYTES)?;
        if !input.is_empty() && !super::is_pickle(&input.head(2)?) {
            let error = Error::new("this is not a pickle of protocol 2 to 5");
            return Err(error.remedy("save it with `pickle.dump`").in_file(&input.path));
        }
        Ok(Self {
            cursor: Cursor::new(input.clone()),
            pickle: Pickle { input: input.clone(), objects: Vec::new(), root: Item::None },
            stack: Vec::new(),
            marks: Vec::new(),
            memo: Vec::new(),
            sparse_memo: BTreeMap::new(),
        })
    }

    /// The number of bytes passed so far.
    pub fn position(&self) -> u64 {
        self.cursor.position()
    }

    /// Goes on for about `bytes` bytes, and gives the pickle if that reaches its end.
    pub fn advance(&mut self, bytes: u64) -> Result<Option<Pickle>> {
        let end = self.position().saturating_add(bytes);
        while self.position() < end {
            let start = self.position();
            match self.step() {
                Ok(None) => {}
                Ok(Some(root)) => {
                    let objects = std::mem::take(&mut self.pickle.objects);
                    return Ok(Some(Pickle { input: self.pickle.input.clone(), objects, root }));
                }
                Err(mut error) => {
                    error.place.get_or_insert_with(|| format!("byte {start}"));
                    return Err(error.in_file(&self.pickle.input.path));
                }
            }
        }
        Ok(None)
    }

    /// Follows one instruction, and gives the root if it was the last.
    fn step(&mut self) -> Result<Option<Item>> {
        match self.cursor.take(1)?[0] {
            STOP => return self.pop().map(Some),
            PROTO => self.cursor.skip(1)?,
            FRAME => self.cursor.skip(8)?,
            READONLY_BUFFER => {}
            MARK if self.marks.len() == limits::NESTING => {
                return Err(Error::new(format!("values are nested deeper than the limit of {}", limits::NESTING)));
            }
            MARK => self.marks.push(self.stack.len()),
            POP => drop(self.pop()?),
            POP_MARK => drop(self.pop_marked()?),
            MEMOIZE => self.memo.push(self.top()?),
            BINPUT => self.remember(1)?,
            LONG_BINPUT => self.remember(4)?,
            APPEND => self.pop_last(1).and_then(|items| self.extend(items, false))?,
            APPENDS | ADDITEMS => self.pop_marked().and_then(|items| self.extend(items, false))?,
            SETITEM => self.pop_last(2).and_then(|items| self.extend(items, true))?,
            SETITEMS => self.pop_marked().and_then(|items| self.extend(items, true))?,
            BUILD => {
                let (state, target) = (self.pop()?, self.top()?);
                numpy::build(&mut self.pickle, target, state)?;
            }
            opcode => {
                let item = self.produce(opcode)?;
                self.stack.push(item);
            }
        }
        Ok(None)
    }

    /// Follows an instruction that leaves one new value on the stack.
    fn produce(&mut self, opcode: u8) -> Result<Item> {
        let object = match opcode {
            NONE => return Ok(Item::None),
            NEWTRUE | NEWFALSE => return Ok(Item::Bool(opcode == NEWTRUE)),
            BININT1 => return Ok(Item::Int(self.cursor.number(1)? as i64)),
            BININT2 => return Ok(Item::Int(self.cursor.number(2)? as i64)),
            BININT => return Ok(Item::Int((self.cursor.number(4)? as i32).into())),
            LONG1 => return self.long(1),
            LONG4 => return self.long(4),
            BINFLOAT => return Ok(Item::Float(f64::from_bits(self.cursor.number(8)?.swap_bytes()))),
            DUP => return self.top(),
            BINGET => return self.recall(1),
            LONG_BINGET => return self.recall(4),
            REDUCE | NEWOBJ | NEWOBJ_EX => {
                if opcode == NEWOBJ_EX {
                    self.pop()?;
                }
                let (arguments, callable) = (self.pop()?, self.pop()?);
                return numpy::reduce(&mut self.pickle, callable, arguments);
            }
            SHORT_BINUNICODE | SHORT_BINSTRING => self.text(1)?,
            BINUNICODE | BINSTRING => self.text(4)?,
            BINUNICODE8 => self.text(8)?,
            SHORT_BINBYTES => Object::Bytes(self.payload(1)?, false),
            BINBYTES => Object::Bytes(self.payload(4)?, false),
            BINBYTES8 | BYTEARRAY8 => Object::Bytes(self.payload(8)?, false),
            EMPTY_LIST | EMPTY_TUPLE | EMPTY_SET => Object::Sequence(Vec::new()),
            EMPTY_DICT => Object::Dict(Vec::new()),
            TUPLE | FROZENSET => Object::Sequence(self.pop_marked()?),
            TUPLE1..=TUPLE3 => Object::Sequence(self.pop_last(usize::from(opcode - TUPLE1) + 1)?),
            GLOBAL => Object::Global(format!("{}.{}", self.cursor.line()?, self.cursor.line()?).into()),
            STACK_GLOBAL => {
                let [name, module] = [self.pop()?, self.pop()?].map(|item| self.pickle.value(item).str());
                let (module, name) = module.zip(name).ok_or_else(|| damaged("a class has no name"))?;
                Object::Global(format!("{module:.200}.{name:.200}").into())
            }
            BINPERSID => Object::Persistent(self.pop()?),
            _ => return Err(damaged(format_args!("unknown instruction {opcode:#04x}"))),
        };
        Ok(self.pickle.add(object))
    }

    /// Passes bytes that follow their length.
    fn payload(&mut self, width: usize) -> Result<Range<u64>> {
        let length = self.cursor.number(width)?;
        self.cursor.skip(length)?;
        Ok(self.position() - length..self.position())
    }

    fn text(&mut self, width: usize) -> Result<Object> {
        let length = self.cursor.number(width)?;
        let text = if length <= SHORT_TEXT {
            Some(String::from_utf8_lossy(self.cursor.take(length as usize)?).into())
        } else {
            self.cursor.skip(length)?;
            None
        };
        Ok(Object::Text(self.position() - length..self.position(), text))
    }

    /// A two's-complement integer. One of more than 64 bits, such as a random seed, becomes `None`.
    fn long(&mut self, width: usize) -> Result<Item> {
        Ok(match self.cursor.number(width)? {
            0 => Item::Int(0),
            length @ 1..=8 => {
                let spare = 64 - 8 * length;
                Item::Int(((self.cursor.number(length as usize)? << spare) as i64) >> spare)
            }
            length => self.cursor.skip(length).map(|()| Item::None)?,
        })
    }

    fn remember(&mut self, width: usize) -> Result<()> {
        let (key, item) = (self.cursor.number(width)?, self.top()?);
        if key == self.memo.len() as u64 {
            self.memo.push(item);
        } else if let Some(slot) = self.memo.get_mut(key as usize) {
            *slot = item;
        } else {
            self.sparse_memo.insert(key, item);
        }
        Ok(())
    }

    fn recall(&mut self, width: usize) -> Result<Item> {
        let key = self.cursor.number(width)?;
        let item = self.memo.get(key as usize).or_else(|| self.sparse_memo.get(&key));
        item.copied().ok_or_else(|| damaged("it refers to a value that it has not given"))
    }

    /// Adds to the container on top of the stack. An instance of an unknown class becomes the container that it acts as.
    fn extend(&mut self, items: Vec<Item>, pairs: bool) -> Result<()> {
        let Item::Object(index) = self.top()? else { return Err(damaged("items are added to a number")) };
        match (&mut self.pickle.objects[index], pairs) {
            (Object::Sequence(own), false) | (Object::Dict(own), true) if own.is_empty() => *own = items,
            (Object::Sequence(own), false) | (Object::Dict(own), true) => own.extend(items),
            (call @ Object::Call(..), false) => *call = Object::Sequence(items),
            (call @ Object::Call(..), true) => *call = Object::Dict(items),
            _ => return Err(damaged("items are added to something that holds none")),
        }
        Ok(())
    }

    fn top(&self) -> Result<Item> {
        self.stack.last().copied().ok_or_else(missing_value)
    }

    fn pop(&mut self) -> Result<Item> {
        self.stack.pop().ok_or_else(missing_value)
    }

    fn pop_last(&mut self, count: usize) -> Result<Vec<Item>> {
        let first = self.stack.len().checked_sub(count).ok_or_else(missing_value)?;
        Ok(self.stack.drain(first..).collect())
    }

    fn pop_marked(&mut self) -> Result<Vec<Item>> {
        let count = self.marks.pop().and_then(|mark| self.stack.len().checked_sub(mark));
        self.pop_last(count.ok_or_else(missing_value)?)
    }
}

fn missing_value() -> Error {
    damaged("a value is missing")
}
