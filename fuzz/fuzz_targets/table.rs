//! Delimited text: the preview and the stream agree, and so do the fast and the exact reading of a number.
#![no_main]

use fallscope_formats::{
    Input,
    table::{Preview, Rows},
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let preview = Preview::of(bytes);
    let Some(first) = preview.rows().first() else { return };
    let mut rows = Rows::of_numbers(&Input::from_bytes("table.csv", bytes), first, false);
    for previewed in preview.rows() {
        let Ok(Some(row)) = rows.next_row() else { return };
        assert!(row.line() == previewed.line() && row.cells().eq(previewed.cells()));
        for column in 0..=row.width() {
            row.whole(column).ok();
            match (row.number(column), row.float(column)) {
                (Ok(Some(exact)), Ok(fast)) => {
                    assert!((exact as f32).next_down() <= fast && fast <= (exact as f32).next_up());
                }
                (Ok(None), Ok(fast)) => assert!(fast.is_nan()),
                (exact, fast) => assert_eq!(exact.err(), fast.err()),
            }
        }
    }
});
