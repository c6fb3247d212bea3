//! Reading at any offset of deflated data. The inflater's state is saved every few megabytes on the way, and a read
//! that goes back starts from the nearest saved state.

use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use sirocco::{Format, inflate};

use super::is_gzip;
use crate::{Error, Input, Result, Source};

/// Bytes inflated at a time.
const BLOCK: usize = 128 << 10;
/// Bytes kept behind the position, so that a short step back costs nothing.
const HISTORY: usize = 2 << 20;
/// The most bytes between saved states, of 62 KB each: 25 MB for the 3.4 GB SAFER pickle.
const SPACING: u64 = 8 << 20;
/// The states saved for a smaller archive, so that going back costs as small a share of it.
const STATES: u64 = 400;

/// What shows that the deflated data is whole.
#[derive(Clone, Copy)]
pub enum Ending {
    /// A zip entry: the directory gives the checksum and the length.
    Known { crc: u32, length: u64 },
    /// The trailer of each gzip member.
    Gzip,
}

/// A place in the deflated data from which inflating can go on.
#[derive(Clone)]
struct Place {
    decoder: Box<inflate::Decoder>,
    /// The latest output, which the data may refer back to.
    window: Vec<u8>,
    consumed: u64,
    produced: u64,
    crc: crc32fast::Hasher,
    ended: bool,
}

impl Place {
    fn new(ending: Ending, consumed: u64, produced: u64) -> Self {
        let format = if matches!(ending, Ending::Gzip) { Format::Gzip } else { Format::Deflate };
        let (decoder, crc) = (Box::new(inflate::Decoder::new(format)), crc32fast::Hasher::new());
        Self { decoder, window: Vec::new(), consumed, produced, crc, ended: false }
    }
}

/// One stream of deflated data, with what has been learnt of it.
pub struct Stream {
    packed: Input,
    ending: Ending,
    saved: Vec<Place>,
    /// Packed bytes between saved states.
    spacing: u64,
    /// The place reached, and the bytes that lead up to it.
    live: Option<(Place, VecDeque<u8>)>,
}

fn damaged(offset: u64) -> Error {
    Error::new("the compressed data is damaged").at(format!("byte {offset}")).remedy("copy or download it again")
}

fn wrong_checksum() -> Error {
    Error::new("the checksum of the compressed data is wrong").remedy("copy or download it again")
}

impl Stream {
    /// `packed` is all or part of an archive of `archive_bytes`.
    pub fn new(packed: Input, ending: Ending, archive_bytes: u64) -> Self {
        Self { packed, ending, saved: Vec::new(), spacing: (archive_bytes / STATES).max(BLOCK as u64), live: None }
    }

    /// Inflates one more block. Gives the bytes consumed and produced so far, and whether that is all.
    pub fn advance(&mut self) -> Result<(u64, u64, bool)> {
        let (mut place, mut recent) =
            self.live.take().unwrap_or_else(|| (Place::new(self.ending, 0, 0), VecDeque::new()));
        recent.drain(..recent.len().saturating_sub(HISTORY));
        let mut packed = vec![0; (self.packed.len() - place.consumed).min(BLOCK as u64) as usize];
        self.packed.read_at(place.consumed, &mut packed)?;
        let room = match self.ending {
            Ending::Known { length, .. } => (length - place.produced).saturating_add(1).min(2 * BLOCK as u64) as usize,
            Ending::Gzip => 2 * BLOCK,
        };
        let (kept, is_last) = (place.window.len(), place.consumed + packed.len() as u64 == self.packed.len());
        place.window.resize(kept + room, 0);
        let step = place.decoder.decompress(&packed, &mut place.window, is_last).map_err(|error| match error {
            inflate::Error::Truncated => Error::cut_short(self.packed.len()),
            inflate::Error::ChecksumMismatch => wrong_checksum(),
            _ => damaged(place.consumed),
        })?;
        recent.extend(step.output);
        place.consumed += step.consumed as u64;
        place.produced += step.output.len() as u64;
        if let Ending::Known { length, .. } = self.ending {
            place.crc.update(step.output);
            if place.produced > length {
                return Err(damaged(place.consumed));
            }
        }
        let (filled, is_done) = (kept + step.output.len(), step.done);
        let dropped = place.decoder.make_room(&mut place.window);
        place.window.truncate(filled - dropped);
        if is_done {
            self.finish(&mut place)?;
        }
        let (consumed, produced) = self.saved.last().map_or((0, 0), |last| (last.consumed, last.produced));
        if (place.produced >= produced + SPACING || place.consumed >= consumed + self.spacing) && !place.ended {
            self.saved.push(place.clone());
        }
        let reached = (place.consumed, place.produced, place.ended);
        self.live = Some((place, recent));
        Ok(reached)
    }

    /// Checks a zip entry, or moves on to the next member of a gzip file.
    fn finish(&self, place: &mut Place) -> Result<()> {
        let rest = self.packed.slice(place.consumed, self.packed.len() - place.consumed)?;
        match self.ending {
            Ending::Known { length, .. } if length != place.produced => return Err(damaged(place.consumed)),
            Ending::Known { crc, .. } if crc != place.crc.clone().finalize() => return Err(wrong_checksum()),
            Ending::Gzip if is_gzip(&rest.head(3)?) => *place = Place::new(self.ending, place.consumed, place.produced),
            _ => place.ended = true,
        }
        Ok(())
    }

    /// Goes to the last saved place at or before `offset`, unless the live place is nearer.
    fn seek(&mut self, offset: u64) {
        let saved = self.saved[..self.saved.partition_point(|place| place.produced <= offset)].last();
        let live_serves = self.live.as_ref().is_some_and(|(place, recent)| {
            place.produced - recent.len() as u64 <= offset && saved.is_none_or(|saved| saved.produced <= place.produced)
        });
        if !live_serves {
            self.live = saved.map(|place| (place.clone(), VecDeque::new()));
        }
    }

    fn read_at(&mut self, mut offset: u64, mut buffer: &mut [u8], length: u64) -> Result<()> {
        self.seek(offset);
        loop {
            if let Some((place, recent)) = &self.live {
                if offset < place.produced {
                    let ((front, back), start) =
                        (recent.as_slices(), recent.len() - (place.produced - offset) as usize);
                    let ready =
                        front.get(start..).unwrap_or_default().chain(&back[start.saturating_sub(front.len())..]);
                    offset += io::copy(&mut ready.take(buffer.len() as u64), &mut buffer)?;
                }
                // A read of the last byte goes on to the checksum.
                if buffer.is_empty() && (offset < length || place.ended) {
                    return Ok(());
                }
                if place.ended {
                    return Err(Error::cut_short(place.produced));
                }
            }
            self.advance()?;
        }
    }
}

/// The streams that were last read, the latest first. Only they keep their buffers, so memory does not grow with the
/// number of files.
static LATEST: Mutex<VecDeque<Weak<Mutex<Stream>>>> = Mutex::new(VecDeque::new());
/// Enough for each thread that opens files, and for the archives around what it reads.
const KEPT: usize = 8;

/// One stream's inflated bytes.
pub struct Inflated {
    stream: Arc<Mutex<Stream>>,
    length: u64,
}

impl Inflated {
    pub fn new(stream: Stream, length: u64) -> Self {
        Self { stream: Arc::new(Mutex::new(stream)), length }
    }

    fn note_use(&self) {
        let (own, mut latest) = (Arc::downgrade(&self.stream), LATEST.lock().unwrap_or_else(PoisonError::into_inner));
        latest.retain(|other| !other.ptr_eq(&own));
        latest.push_front(own);
        // One that is locked is being read, and will come here again.
        if latest.len() > KEPT
            && let Some(oldest) = latest.pop_back().and_then(|oldest| oldest.upgrade())
            && let Ok(mut oldest) = oldest.try_lock()
        {
            oldest.live = None;
        }
    }
}

impl Source for Inflated {
    fn len(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let read = self.stream.lock().unwrap_or_else(PoisonError::into_inner).read_at(offset, buffer, self.length);
        self.note_use();
        Ok(read?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_in_any_order_give_the_original_bytes() {
        // Every 4 KiB block holds its own number, so that a read from the wrong place shows.
        let blocks = 5 * SPACING as u32 / 2 / 4096;
        let plain = (0..blocks).map(|block| block.to_le_bytes().repeat(1024)).collect::<Vec<_>>().concat();
        let packed = Input::from_bytes("a", miniz_oxide::deflate::compress_to_vec(&plain, 1));
        let length = plain.len() as u64;
        let ending = Ending::Known { crc: crc32fast::hash(&plain), length };
        let twins = [(); 2].map(|()| Inflated::new(Stream::new(packed.clone(), ending, u64::MAX), length));
        let mut buffer = vec![0; 700_000];
        let end = length - buffer.len() as u64;
        for (twin, offset) in
            [(0, end), (0, 5), (0, SPACING - 9), (1, 7), (0, 2 * SPACING + 99), (0, 2 * SPACING), (0, end)]
        {
            twins[twin].read_at(offset, &mut buffer).unwrap();
            assert!(plain[offset as usize..].starts_with(&buffer), "{offset}");
        }
        assert_eq!(twins[0].stream.lock().unwrap().saved.len(), 2);
    }

    #[test]
    fn only_a_few_of_many_streams_keep_their_buffers() {
        let packed = Input::from_bytes("a", miniz_oxide::deflate::compress_to_vec(b"abc", 1));
        let ending = Ending::Known { crc: crc32fast::hash(b"abc"), length: 3 };
        let all = [(); 3 * KEPT].map(|()| Inflated::new(Stream::new(packed.clone(), ending, 0), 3));
        for own in all.iter().chain(&all) {
            let mut bytes = [0; 2];
            own.read_at(1, &mut bytes).unwrap();
            assert_eq!(&bytes, b"bc");
        }
        assert!(all.iter().filter(|own| own.stream.lock().unwrap().live.is_some()).count() <= KEPT);
    }
}
