//! The browser's files as the readers' inputs. They are read in slices, so their size takes no memory.

use std::{cell::RefCell, io};

use fallscope_pipeline::open::{Input, Source};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync};

use crate::{browser::describe, messages::PageFile};

/// Each read is a round trip to another process, so short ones fetch this many bytes ahead.
const AHEAD: u64 = 128 << 10;
/// Long reads go in pieces of this many bytes, as each piece is briefly in memory twice.
const PIECE: usize = 4 << 20;
/// The bytes read between two collections that are asked for, and the size of the buffer that asks.
const BETWEEN_COLLECTIONS: usize = 16 << 20;
const BALLAST: u32 = 128 << 20;

thread_local! {
    /// The bytes that the last short read fetched, with their file and offset.
    static FETCHED: RefCell<Option<(Blob, u64, Vec<u8>)>> = RefCell::default();
    /// The bytes read since the last ballast was made, and that ballast.
    static UNCOLLECTED: RefCell<(usize, Option<Ballast>)> = RefCell::default();
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = ArrayBuffer)]
    type Ballast;

    #[wasm_bindgen(constructor, catch, js_class = "ArrayBuffer")]
    fn new(bytes: u32) -> Result<Ballast, JsValue>;
}

/// Chromium keeps the memory of each read until its next full collection, which fast reading outruns by hundreds of
/// megabytes. A large buffer brings that collection on, and takes no memory itself as long as nothing is written to it.
fn note_read(bytes: usize) {
    UNCOLLECTED.with_borrow_mut(|uncollected| {
        uncollected.0 += bytes;
        if uncollected.0 >= BETWEEN_COLLECTIONS {
            *uncollected = (0, Ballast::new(BALLAST).ok());
        }
    });
}

struct BrowserFile(Blob);

impl BrowserFile {
    fn fetch(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let (start, end) = (offset as f64, (offset + buffer.len() as u64) as f64);
        let bytes = self
            .0
            .slice_with_f64_and_f64(start, end)
            .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let moved =
            |thrown| io::Error::other(format!("it may have changed since it was opened ({})", describe(thrown)));
        let bytes = Uint8Array::new(&bytes.map_err(moved)?.into());
        if bytes.length() as usize != buffer.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.copy_to(buffer);
        note_read(buffer.len());
        Ok(())
    }
}

impl Source for BrowserFile {
    fn len(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if buffer.len() as u64 >= AHEAD {
            let mut pieces = buffer.chunks_mut(PIECE).zip((offset..).step_by(PIECE));
            return pieces.try_for_each(|(piece, offset)| self.fetch(offset, piece));
        }
        let end = offset + buffer.len() as u64;
        let covers = |(file, start, bytes): &(Blob, u64, Vec<u8>)| {
            *file == self.0 && *start <= offset && end <= start + bytes.len() as u64
        };
        let (file, start, bytes) = match FETCHED.take().filter(covers) {
            Some(fetched) => fetched,
            None => {
                let mut bytes = vec![0; AHEAD.min(self.len() - offset) as usize];
                self.fetch(offset, &mut bytes)?;
                (self.0.clone(), offset, bytes)
            }
        };
        buffer.copy_from_slice(&bytes[(offset - start) as usize..(end - start) as usize]);
        FETCHED.set(Some((file, start, bytes)));
        Ok(())
    }
}

impl PageFile {
    /// The file as the readers take it.
    pub(super) fn input(&self) -> Input {
        self.over(BrowserFile(self.blob.clone()))
    }

    fn over(&self, source: impl Source + 'static) -> Input {
        let input = Input::new(&self.path, source);
        if self.path.contains('/') { input.found() } else { input }
    }
}

/// Files as the readers take them. Small ones are read whole and many at a time, which overlaps their round trips.
pub async fn inputs(files: &[PageFile]) -> Vec<Input> {
    const SMALL: f64 = 1e6;
    const AT_ONCE: usize = 64;
    let (mut inputs, mut room) = (Vec::new(), 64e6);
    for batch in files.chunks(AT_ONCE) {
        let mut start = |file: &PageFile| {
            let size = Some(file.blob.size()).filter(|&size| size <= SMALL && size <= room)?;
            room -= size;
            Some(JsFuture::from(file.blob.array_buffer()))
        };
        let reads: Vec<_> = batch.iter().map(&mut start).collect();
        for (file, read) in batch.iter().zip(reads) {
            // A file that fails here fails again when a reader asks for it, which then reports it.
            let bytes = if let Some(read) = read { read.await.ok() } else { None };
            inputs.push(bytes.map_or_else(|| file.input(), |bytes| file.over(Uint8Array::new(&bytes).to_vec())));
        }
    }
    inputs
}
