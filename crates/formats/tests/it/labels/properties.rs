//! What holds for any input.

use fallscope_core::{Annotated, Annotations, ClassId, LabelSet, Marks, Timeline};
use fallscope_formats::labels::{self, Content};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{FIXTURES, annotations, fixture_text, read, story};

const SPLINTERS: [&str; 14] =
    ["", ",", ";", "\t", " ", "\"", "\r", "\n", "-", ":", "é", "1e308", "NaN", "18446744073709551615"];

fn labelled(names: &[String], runs: &[(Option<Index>, usize)]) -> Annotations {
    let classes = LabelSet::from_names(names).unwrap();
    let class = |index: Index| ClassId(index.index(classes.len()) as u16);
    let rows: Timeline = runs.iter().map(|&(index, frames)| (index.map(class), frames)).collect();
    Annotations { classes, recordings: vec![Annotated::new(&names[0], Marks::Dense(rows))], ..Annotations::default() }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_sound_spans(
        (name, ..) in select(&FIXTURES[..]),
        edits in vec((any::<Index>(), 0..12_usize, select(&SPLINTERS[..])), 1..5),
    ) {
        let mut bytes = fixture_text(name).into_bytes();
        for (at, cut, splinter) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + cut), splinter.bytes());
        }
        let Ok(Some(file)) = labels::read(name, &bytes) else { return Ok(()) };
        let Content::Labels { annotations, .. } = file.content else { return Ok(()) };
        for entry in annotations.recordings {
            match entry.marks {
                Marks::Frames(marks) => prop_assert!(marks.iter().all(|m| m.start <= m.end && m.end <= 10_000_000)),
                Marks::Seconds(marks) => prop_assert!(marks.iter().all(|m| 0.0 <= m.start && m.start <= m.end)),
                Marks::Dense(rows) | Marks::Windows { rows, .. } => prop_assert!(rows.frames() <= 10_000_000),
            }
        }
    }

    #[test]
    fn any_names_and_frames_come_back_from_a_frame_csv(
        names in vec("[=+@'\"#a-cé,;-]([a-c ,;\"\t\n=]{0,4}[a-c])?", 1..4),
        runs in vec((any::<Option<Index>>(), 1..4_usize), 1..8),
    ) {
        let (written, mut bytes) = (labelled(&names, &runs), Vec::new());
        labels::write_frames(&written, &mut bytes).unwrap();
        prop_assert_eq!(story(annotations(&read("f.csv", bytes))), story(&written));
    }

    #[test]
    fn lines_give_their_labels_whatever_ends_them(lines in vec((select(&["a", "aa", "b"][..]), select(&["\n", "\r\n", "\r"][..]), 1..60_usize), 2..8)) {
        let text: String = lines.iter().map(|(label, end, count)| format!("{label}{end}").repeat(*count)).collect();
        let file = read("f.txt", text);
        let Marks::Dense(rows) = &annotations(&file).recordings[0].marks else { panic!("{file:?}") };
        let found: Vec<_> = rows.labels().map(|class| annotations(&file).classes.name(class.unwrap())).collect();
        prop_assert_eq!(found, lines.iter().flat_map(|&(label, _, count)| vec![label; count]).collect::<Vec<_>>());
    }
}
