//! Every text format of labels.
#![no_main]

use fallscope_formats::labels;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Some(file)) = labels::read("clip.txt", bytes) {
        fallscope_fuzz::check_labels(&file);
    }
    labels::read_split("test.txt", bytes).ok();
});
