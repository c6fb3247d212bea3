//! Python pickles, protocols 2 to 5, read as data. Nothing is ever executed: a call is kept as a record of the call.
//!
//! The payloads of arrays and long strings stay in the file, so that a pickle of gigabytes opens in megabytes.

mod cursor;
mod machine;
mod numpy;
mod opcode;
mod value;
mod write;

pub use machine::Reader;
pub use value::{Pickle, Value};
pub use write::Writer;

use crate::{Input, Result};

/// Whether a file that begins with `head` is a pickle of protocol 2 or later.
pub fn is_pickle(head: &[u8]) -> bool {
    matches!(head, [opcode::PROTO] | [opcode::PROTO, 2..=5, ..])
}

/// Reads a whole pickle.
pub fn read(input: &Input) -> Result<Pickle> {
    let mut reader = Reader::new(input)?;
    loop {
        if let Some(pickle) = reader.advance(u64::MAX)? {
            return Ok(pickle);
        }
    }
}
