//! NumPy's `.npy` files, format versions 1 to 3.

use fallscope_core::limits;
use serde::Deserialize;

use crate::{Array, Dtype, Element, Error, Input, Kind, Result, array::Payload, shape_text};

/// How every `.npy` file begins.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The most axes that NumPy allows.
pub(crate) const AXES: usize = 64;

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

/// What an `.npy` file holds.
#[derive(Debug)]
pub enum Contents {
    /// Numbers or text.
    Array(Array),
    /// A pickle of Python objects, as `np.save` writes for a dict or a ragged list.
    Pickle(Input),
}

/// Reads the header of an array of numbers or text. The elements stay in the file.
pub fn read(input: &Input) -> Result<Array> {
    match contents(input)? {
        Contents::Array(array) => Ok(array),
        Contents::Pickle(_) => Err(Error::new("the array holds Python objects").in_file(&input.path)),
    }
}

/// As [`read`], with whatever the file holds after the array. `numpy.save` can write several arrays to one file.
pub(crate) fn read_first(input: &Input) -> Result<(Array, Input)> {
    let array = read(input)?;
    let end = header(input)?.1 + array.count() * array.dtype.size as u64;
    Ok((array, input.slice(end, input.len() - end)?))
}

/// Reads the header of any array.
pub fn contents(input: &Input) -> Result<Contents> {
    input.check_size(limits::BINARY_BYTES)?;
    let parse = || {
        let (header, start) = header(input)?;
        let (dtype, rest) = (Dtype::parse(&header.descr)?, input.slice(start, input.len() - start)?);
        if dtype.kind == Kind::Object {
            return Ok(Contents::Pickle(rest));
        }
        Array::new(header.shape, dtype, header.fortran_order, Payload::Raw(rest)).map(Contents::Array)
    };
    parse().map_err(|error: Error| error.in_file(&input.path))
}

/// The header, and the offset of what follows it.
fn header(input: &Input) -> Result<(Header, u64)> {
    let head = input.head(4096)?;
    if !head.iter().zip(MAGIC).all(|(a, b)| a == b) {
        return Err(Error::new("this is not a NumPy array").remedy("save it with `numpy.save`"));
    }
    let (start, length) = match *head.get(MAGIC.len()..).unwrap_or_default() {
        [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
        [version @ (0 | 4..), ..] => return Err(Error::new(format!("`.npy` version {version} is not supported"))),
        _ => return Err(Error::cut_short(input.len())),
    };
    let end = start + u64::from(length);
    if end > input.len() {
        return Err(Error::cut_short(input.len()));
    }
    // The header is a Python dict of strings, truth values and integers: JSON but for its spelling.
    let mut json = String::from_utf8_lossy(&head[start as usize..end.min(head.len() as u64) as usize]).into_owned();
    json.retain(|c| !c.is_whitespace() && c != 'L');
    for (python, standard) in
        [("'", "\""), ("(", "["), (")", "]"), (",]", "]"), (",}", "}"), ("True", "true"), ("False", "false")]
    {
        json = json.replace(python, standard);
    }
    match serde_json::from_str::<Header>(&json) {
        Ok(header) if header.shape.len() <= AXES => Ok((header, end)),
        _ if json.contains("\"descr\":[") => {
            Err(Error::new("the array has named fields").remedy("save the coordinates as a plain array"))
        }
        _ => Err(Error::new("the array's header is damaged").at(format!("byte {start}")).remedy("save it again")),
    }
}

/// A whole `.npy` file of `values` in C order.
pub fn write<T: Element>(shape: &[usize], values: &[T]) -> Vec<u8> {
    assert_eq!(shape.iter().product::<usize>(), values.len(), "the values must fill the shape");
    file(T::CODE, shape, bytemuck::cast_slice(values))
}

/// A whole `.npy` file of strings.
pub fn write_texts(shape: &[usize], texts: &[&str]) -> Vec<u8> {
    let width = texts.iter().map(|text| text.chars().count()).fold(1, usize::max);
    let padded = texts.iter().flat_map(|text| text.chars().map(u32::from).chain(std::iter::repeat(0)).take(width));
    file(&format!("U{width}"), shape, bytemuck::cast_slice(&padded.collect::<Vec<_>>()))
}

fn file(code: &str, shape: &[usize], payload: &[u8]) -> Vec<u8> {
    let dict = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': {}, }}", shape_text(shape));
    // Spaces and a newline bring the elements to a multiple of 64 bytes.
    let length = (10 + dict.len() + 1).next_multiple_of(64) - 10;
    let header = format!("{dict:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes(), payload].concat()
}
