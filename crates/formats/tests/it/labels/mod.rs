//! Label files. Every file in `tests/fixtures/labels` tells one story at 10 fps: a walk, a fall at frame 10, then lying.

mod binary;
mod properties;
mod real_files;
mod tables;
mod tools;

use std::fs;

use fallscope_core::{Annotated, Annotations, Marks};
use fallscope_formats::labels::{self, Content, LabelFile};
use fallscope_testkit::fixture;

#[track_caller]
fn read(path: &str, text: impl AsRef<[u8]>) -> LabelFile {
    labels::read(path, text.as_ref()).unwrap_or_else(|error| panic!("{path}: {error}")).expect(path)
}

fn read_fixture(path: &str) -> LabelFile {
    read(path, fs::read(fixture(path)).unwrap())
}

#[track_caller]
fn annotations(file: &LabelFile) -> &Annotations {
    let Content::Labels { annotations, .. } = &file.content else { panic!("{file:?} holds no labels") };
    annotations
}

#[track_caller]
fn truth(file: &LabelFile) -> &Annotations {
    let Content::Labels { truth: Some(truth), .. } = &file.content else { panic!("{file:?} holds no truth") };
    truth
}

/// Such as `hall[tier] of 25: walk 0..10, fall 10..15`, or `hall: walk 0..1.5s`; entries are joined by ` | `.
fn story(annotations: &Annotations) -> String {
    let name = |class| annotations.classes.name(class);
    let entry = |entry: &Annotated| {
        let (length, spans): (_, Vec<_>) = match &entry.marks {
            Marks::Dense(rows) | Marks::Windows { rows, .. } => {
                let spans = rows.segments().iter().map(|s| format!("{} {:?}", name(s.class), s.span.range()));
                (Some(rows.frames()), spans.collect())
            }
            Marks::Frames(marks) => {
                (entry.frames, marks.iter().map(|m| format!("{} {}..{}", name(m.class), m.start, m.end)).collect())
            }
            Marks::Seconds(marks) => {
                (None, marks.iter().map(|m| format!("{} {}..{}s", name(m.class), m.start, m.end)).collect())
            }
        };
        let tier = entry.tier.as_ref().map_or(String::new(), |tier| format!("[{tier}]"));
        let length = length.map_or(String::new(), |frames| format!(" of {frames}"));
        format!("{}{tier}{length}: {}", entry.name, spans.join(", "))
    };
    annotations.recordings.iter().map(entry).collect::<Vec<_>>().join(" | ")
}

/// Each case is a file called `f.txt`, and its story.
#[track_caller]
fn assert_stories(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let file = labels::read("f.txt", text.as_bytes()).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(story(annotations(&file.expect(text))), *expected, "{text}");
    }
}

/// Each case is a file, and a part of the message that refuses it.
#[track_caller]
fn assert_refusals(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let message = labels::read("f.txt", text.as_bytes()).expect_err(text).to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

const FRAMES: &str = "walk 0..10, fall 10..15, lying 15..25";
const SECONDS: &str = "walk 0..1s, fall 1..1.5s, lying 1.5..2.5s";
/// Each file, its format, its recording and its spans.
const FIXTURES: [(&str, &str, &str, &str); 19] = [
    ("activitynet.json", "activitynet", "hall", SECONDS),
    ("audacity.txt", "onset-offset", "audacity", SECONDS),
    ("boris-7.tsv", "boris", "hall[morning]", SECONDS),
    ("boris-8.csv", "boris", "hall[morning]", FRAMES),
    ("cvat.xml", "cvat", "hall", FRAMES),
    ("elan.eaf", "elan", "hall[activity]", SECONDS),
    ("frames.csv", "frame-csv", "hall of 25", FRAMES),
    ("label-studio.json", "label-studio", "hall[annotator 1]", FRAMES),
    ("le2i.txt", "le2i", "le2i of 25", "fall 10..15"),
    ("lines.txt", "label-lines", "lines of 25", FRAMES),
    ("ms-tcn-result", "ms-tcn-result", "ms-tcn-result of 25", FRAMES),
    ("omnifall.csv", "omnifall", "room/hall", SECONDS),
    ("probabilities.csv", "frame-csv", "probabilities of 25", FRAMES),
    ("project.boris", "boris-project", "hall[morning]", SECONDS),
    ("seconds.csv", "segment-csv", "hall", SECONDS),
    ("sed-eval.txt", "onset-offset", "hall.wav", SECONDS),
    ("segments.csv", "segment-csv", "hall", FRAMES),
    ("times.csv", "time-csv", "times", SECONDS),
    ("ur-fall.csv", "ur-fall", "fall-01 of 25", "not_lying 0..10, transition 10..15, lying 15..25"),
];

fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixture("labels").join(name)).unwrap()
}

#[test]
fn every_format_tells_the_same_story_on_any_system() {
    for (name, format, recording, spans) in FIXTURES {
        let text = fixture_text(name);
        let from_windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        for file in [read(name, &text), read(name, from_windows), read(name, text.trim_end())] {
            assert_eq!((file.format.name(), story(annotations(&file))), (format, format!("{recording}: {spans}")));
        }
    }
}

#[test]
fn other_files_are_not_taken_for_labels() {
    for text in [
        "",
        "\n\n",
        "recording,subject,fps,layout,frames\nhall,1,25,coco17,115\n",
        "frame,x,y\n0,1.5,2.5\n1,1.5,2.5\n",
        "0,1.5,2.5,3.5\n1,1.5,2.5,3.5\n",
        "0 0.5 0.5 0.2 0.4 0.1 0.1 0.9 0.2 0.2 0.9 0.3 0.3 0.9\n",
        "0.25\n0.5\n0.75\n",
        "# Notes\n\nThese were recorded in the hall, in March.\nAsk before you share them.\n",
        "{\"people\": []}",
        "// draft\n{\n \"predictions\": []\n}\n",
        "<html><body>walk</body></html>",
        "\0\0\0 ftypisom",
    ] {
        assert_eq!(labels::read("notes.txt", text.as_bytes()), Ok(None), "{text}");
    }
}
