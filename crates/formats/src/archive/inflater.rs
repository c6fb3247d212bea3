//! zlib-rs's inflater. Only its C interface can copy a stream's state, which reading at any offset needs.

use std::ptr::NonNull;

use libz_rs_sys::{
    Z_BUF_ERROR, Z_NO_FLUSH, Z_OK, Z_STREAM_END, inflate, inflateCopy, inflateEnd, inflateInit2_, z_stream, zlibVersion,
};

/// Deflate's largest window. The sign says that the data has no header.
const RAW_WINDOW_BITS: i32 = -15;

/// The state of one stream of raw deflated data.
pub struct Inflater(Box<z_stream>);

/// What one call did.
pub struct Step {
    pub consumed: usize,
    pub produced: usize,
    /// Whether the data is over.
    pub ended: bool,
    pub is_damaged: bool,
}

// SAFETY: the stream owns its state, and its pointers to a caller's buffers are followed only within `step`.
unsafe impl Send for Inflater {}

impl Inflater {
    pub fn new() -> Self {
        // `inflateCopy` refuses a stream whose output pointer is null.
        let mut stream = Box::new(z_stream { next_out: NonNull::dangling().as_ptr(), ..z_stream::default() });
        // SAFETY: the stream is a default one, with the library's own allocator, version and size.
        let status =
            unsafe { inflateInit2_(&mut *stream, RAW_WINDOW_BITS, zlibVersion(), size_of::<z_stream>() as i32) };
        assert_eq!(status, Z_OK, "there is memory for an inflater");
        Self(stream)
    }

    /// Inflates until `packed` is used up or `plain` is full. Each must be shorter than 4 GiB.
    pub fn step(&mut self, packed: &[u8], plain: &mut [u8]) -> Step {
        let stream = &mut *self.0;
        (stream.next_in, stream.avail_in) = (packed.as_ptr(), packed.len() as u32);
        (stream.next_out, stream.avail_out) = (plain.as_mut_ptr(), plain.len() as u32);
        // SAFETY: `new` initialised the stream, and its pointers and lengths are those of two live slices.
        let status = unsafe { inflate(stream, Z_NO_FLUSH) };
        Step {
            consumed: packed.len() - stream.avail_in as usize,
            produced: plain.len() - stream.avail_out as usize,
            ended: status == Z_STREAM_END,
            is_damaged: !matches!(status, Z_OK | Z_STREAM_END | Z_BUF_ERROR),
        }
    }
}

impl Clone for Inflater {
    fn clone(&self) -> Self {
        let mut copy = Box::<z_stream>::default();
        // SAFETY: the source is initialised, and the copy is a whole stream that owns nothing yet.
        let status = unsafe { inflateCopy(&mut *copy, &*self.0) };
        assert_eq!(status, Z_OK, "there is memory for an inflater");
        Self(copy)
    }
}

impl Drop for Inflater {
    fn drop(&mut self) {
        // SAFETY: the stream is initialised, and is not used again.
        unsafe { inflateEnd(&mut *self.0) };
    }
}
