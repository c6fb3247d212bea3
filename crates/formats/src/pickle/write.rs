//! Writes pickles that Python 3 loads with NumPy 1 or 2.

use std::io::{self, Write};

use super::opcode::*;
use crate::Element;

/// Writes one value, piece by piece, at protocol 4.
///
/// ```
/// # use fallscope_formats::{Input, pickle};
/// let mut writer = pickle::Writer::new(Vec::new())?;
/// writer.begin_dict()?.str("rows")?.begin_list()?.int(7)?.end()?.end()?;
/// let read = pickle::read(&Input::from_bytes("result.pkl", writer.finish()?))?;
/// assert_eq!(read.root().get("rows").and_then(|rows| rows.at(0)?.int()), Some(7));
/// # Ok::<(), fallscope_formats::Error>(())
/// ```
pub struct Writer<W> {
    out: W,
    /// The instruction that closes each open container.
    open: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&[PROTO, 4])?;
        Ok(Self { out, open: Vec::new() })
    }

    /// Closes any open containers and ends the pickle.
    pub fn finish(mut self) -> io::Result<W> {
        while !self.open.is_empty() {
            self.end()?;
        }
        self.put(&[STOP])?;
        Ok(self.out)
    }

    /// Opens a dict, which takes keys and values in turn.
    pub fn begin_dict(&mut self) -> io::Result<&mut Self> {
        self.open.push(SETITEMS);
        self.put(&[EMPTY_DICT, MARK])
    }

    /// Opens a list.
    pub fn begin_list(&mut self) -> io::Result<&mut Self> {
        self.open.push(APPENDS);
        self.put(&[EMPTY_LIST, MARK])
    }

    /// Opens a tuple.
    pub fn begin_tuple(&mut self) -> io::Result<&mut Self> {
        self.open.push(TUPLE);
        self.put(&[MARK])
    }

    /// Closes the container that was opened last.
    pub fn end(&mut self) -> io::Result<&mut Self> {
        let closing = self.open.pop();
        self.put(closing.as_slice())
    }

    /// Writes `None`.
    pub fn none(&mut self) -> io::Result<&mut Self> {
        self.put(&[NONE])
    }

    /// Writes an integer.
    pub fn int(&mut self, value: i64) -> io::Result<&mut Self> {
        match i32::try_from(value) {
            Ok(value) => self.put(&[BININT])?.put(&value.to_le_bytes()),
            Err(_) => self.put(&[LONG1, 8])?.put(&value.to_le_bytes()),
        }
    }

    /// Writes a float.
    pub fn float(&mut self, value: f64) -> io::Result<&mut Self> {
        self.put(&[BINFLOAT])?.put(&value.to_be_bytes())
    }

    /// Writes a string.
    pub fn str(&mut self, text: &str) -> io::Result<&mut Self> {
        self.sized(SHORT_BINUNICODE, BINUNICODE8, text.as_bytes())
    }

    /// Writes a tuple of lengths.
    pub fn shape(&mut self, shape: &[usize]) -> io::Result<&mut Self> {
        shape.iter().try_fold(self.begin_tuple()?, |writer, &axis| writer.int(axis as i64))?.end()
    }

    /// Writes a NumPy array of `values` in C order.
    pub fn array<T: Element>(&mut self, shape: &[usize], values: &[T]) -> io::Result<&mut Self> {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "the values must fill the shape");
        // NumPy 2 still loads this name, and NumPy before 1.26 knows no other.
        self.put(b"cnumpy.core.multiarray\n_reconstruct\n")?;
        self.put(b"cnumpy\nndarray\n")?.shape(&[0])?.put(&[SHORT_BINBYTES, 1, b'b', TUPLE3, REDUCE])?;
        self.begin_tuple()?.int(1)?.shape(shape)?;
        self.put(b"cnumpy\ndtype\n")?.str(T::CODE)?.put(&[NEWFALSE, NEWTRUE, TUPLE3, REDUCE])?;
        self.begin_tuple()?.int(3)?.str("<")?.put(&[NONE; 3])?.int(-1)?.int(-1)?.int(0)?.end()?.put(&[BUILD])?;
        self.put(&[NEWFALSE])?.sized(SHORT_BINBYTES, BINBYTES8, bytemuck::cast_slice(values))?.end()?.put(&[BUILD])
    }

    fn sized(&mut self, short: u8, long: u8, bytes: &[u8]) -> io::Result<&mut Self> {
        match u8::try_from(bytes.len()) {
            Ok(length) => self.put(&[short, length])?.put(bytes),
            Err(_) => self.put(&[long])?.put(&(bytes.len() as u64).to_le_bytes())?.put(bytes),
        }
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<&mut Self> {
        self.out.write_all(bytes).map(|()| self)
    }
}
