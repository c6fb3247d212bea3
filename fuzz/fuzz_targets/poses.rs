//! Every text format of poses, and a dataset's `recordings.csv`.
#![no_main]

use fallscope_formats::{
    Input,
    poses::{self, Catalogue},
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Some(file)) = poses::read_text(&Input::from_bytes("clip_7.txt", bytes), bytes) {
        fallscope_fuzz::load_poses(&file);
    }
    Catalogue::read(bytes).ok();
});
