//! Tables and lists that no one tool defines.

use fallscope_core::{Annotated, Annotations, ClassId, Ends, LabelSet, Marks, Probabilities, Timeline};
use fallscope_formats::labels::{self, Content, Split};

use super::{annotations, assert_refusals, assert_stories, read, read_fixture, story, truth};

#[test]
fn frames_are_read_under_the_usual_headers_in_any_order() {
    assert_stories(&[
        ("recording,frame,label,confidence\na,0,,\na,1,fall,0.9\na,2,,\nb,0,,\n", "a of 3: fall 1..2 | b of 1: "),
        ("Results\n\nPrediction;Frame No.;Video\nwalk;1;a\nWALK;0;a\nfall;3;a\n", "a of 4: walk 0..2, fall 3..4"),
        ("video,frame,label\na,0,x\nb,0,y\na,1,x\nb,1,y\na,1,x\n", "a of 2: x 0..2 | b of 2: y 0..2"),
        ("frame,class_id\n0.0,3.0\n1.0,3\n2.0,NaN\n", "f of 3: 3 0..2"),
        (",label\n0,walk\n1,fall\n", "f of 2: walk 0..1, fall 1..2"),
        ("video,frame,label\ncafé,0,x\ncafe\u{301},1,x\n", "café of 2: x 0..2"),
        ("frame,is_fall\n0,0\n1,True\n", "f of 2: other 0..1, fall 1..2"),
        ("0,walk\n1,walk\n2,fall\n", "f of 3: walk 0..2, fall 2..3"),
        ("frame label\n0 walk\n1 fall\n", "f of 2: walk 0..1, fall 1..2"),
        ("frame,rater,label\n0,A,walk\n0,B,fall\n", "f[A] of 1: walk 0..1 | f[B] of 1: fall 0..1"),
        ("frame,label\n24,walk\n25,walk\n", "f of 26: walk 24..26"),
    ]);
}

#[test]
fn frames_that_begin_at_1_are_shifted_with_a_warning() {
    let file = read("f.csv", "frame,label\n1,walk\n2,fall\n");
    assert_eq!(story(annotations(&file)), "f of 2: walk 0..1, fall 1..2");
    assert_eq!(file.warnings, ["the first frame is 1, so frames were taken to count from 1"]);
}

#[test]
fn a_table_of_predictions_can_carry_its_truth() {
    for header in ["frame,y_true,y_pred", "frame,label,prediction", "frame,gt,label"] {
        let file = read("f.csv", format!("{header}\n0,walk,walk\n1,fall,walk\n"));
        assert_eq!(story(annotations(&file)), "f of 2: walk 0..2");
        assert_eq!(story(truth(&file)), "f of 2: walk 0..1, fall 1..2");
    }
}

#[test]
fn probabilities_follow_their_frames() {
    let file = read("f.csv", "frame,p_walk,p_fall\n1,0.25,0.75\n0,1,0\n");
    assert_eq!(annotations(&file).recordings[0].probabilities.as_ref().unwrap().values, [1.0, 0.0, 0.25, 0.75]);
}

#[test]
fn spans_are_read_in_frames_seconds_or_clock_times() {
    assert_stories(&[
        ("Start Frame;End Frame;Label\n0;9;walk\n10;19;fall\n", "f: walk 0..10, fall 10..20"),
        ("start_frame,end_frame,label\n0,10,walk\n10,20,fall\n", "f: walk 0..10, fall 10..20"),
        ("first_frame,last_frame,label\n0,10,walk\n10,20,fall\n", "f: walk 0..11, fall 10..21"),
        ("start_time,end_time,start_frame,end_frame,label\n0.1,0.3,3,8,fall\n", "f: fall 3..9"),
        ("start;end;label\n0;1;walk\n1;2,5;fall\n", "f: walk 0..1s, fall 1..2.5s"),
        ("from,to,activity\n1:02.5,01:00:00,walk\n", "f: walk 62.5..3600s"),
        ("Onset (ms),Duration (ms),Event\n500,250,fall\n", "f: fall 0.5..0.75s"),
        ("start (s),end (s),label\n1.5 s,2s,fall\n", "f: fall 1.5..2s"),
        ("video,fall_start_frame,fall_end_frame\na,5,9\nb,0,0\nc,,\n", "a: fall 5..10 | b:  | c: "),
        ("video,first_frame,last_frame,label\na,0,4,x\nb,,,\nTotal,0,4,\n", "a: x 0..5 | b: "),
        ("0.5 1.5 sit down\n1.5 2 fall\n", "f: sit down 0.5..1.5s, fall 1.5..2s"),
        ("0.5\t1.5\t\n1.5\t2.0\t3\n2.0\t3.0\tfall\n", "f: 3 1.5..2s, fall 2..3s"),
        ("a,0,64,Normal\na,65,79,Fall\n", "a: Normal 0..65, Fall 65..80"),
        ("time,label\n0,walk\n4,fall\n5.5,\n", "f: walk 0..4s, fall 4..5.5s"),
    ]);
}

#[test]
fn what_a_table_of_spans_leaves_open_is_reported() {
    let file = read("f.csv", "start,end,label\n10,20,fall\n");
    assert_eq!((story(annotations(&file)).as_str(), annotations(&file).ends), ("f: fall 10..21", Some(Ends::Included)));
    assert!(file.warnings[0].contains("taken as frames") && file.warnings[1].contains("taken as its last frame"));
    assert!(read("f.csv", "video,first,last,label\nA,0,9,a\na,0,9,a\n").warnings[1].contains("differ only in case"));
    assert_eq!(read("f.csv", "start_frame,end_frame,label\n0,9,a\n10,20,b\n").warnings, [""; 0]);
}

#[test]
fn one_label_a_line_survives_editors_and_numpy() {
    assert_stories(&[
        ("label\nsit down\nsit down \n\nSit_Down\n# checked\nfall", "f of 4: sit down 0..3, fall 3..4"),
        ("a\ra\ra\r\nb\r", "f of 4: a 0..3, b 3..4"),
        ("1.000000000000000000e+00\n1.000000000000000000e+00\n-1.0\n", "f of 3: 1 0..2, -1 2..3"),
        ("a\n\"\"\na\n", "f of 3: a 0..1, a 2..3"),
        ("Trial 3, Monday\n\nLabel\na\na\n", "f of 2: a 0..2"),
        ("0\n0\n", "f of 2: 0 0..2"),
        ("a a a a a a b b b b b", "f of 11: a 0..6, b 6..11"),
    ]);
}

#[test]
fn a_faulty_table_is_refused_with_its_line_and_cause() {
    let many_classes = (0..1001).fold("frame,label\n".to_owned(), |text, i| text + &format!("{i},c{i}\n"));
    assert_refusals(&[
        ("frame,label\n0,a\n1,a\n2,a\n1,b\n", "line 5: frame 1 has `a` on line 3 and `b` on line 5"),
        ("frame,label\n0,a\n-1,a\n", "line 3: column `frame` holds `-1`"),
        ("frame,label\n10000000,a\n", "line 2: a recording can have at most 10000000 frames"),
        ("frame,prediction\n0,0.73\n", "probabilities go in columns"),
        ("video,frame,label\n,0,a\n", "line 2: column `video` is empty"),
        ("first_frame,last_frame,label\n9,8,a\n", "line 2: the span ends at frame 8, before it starts at 9"),
        ("first_frame,last_frame,label\n0,18446744073709551615,a\n", "at most 10000000 frames"),
        ("start_time,end_time,label\n2.5,1.5,a\n", "line 2: `a` ends at 1.5 s, before it starts at 2.5 s"),
        ("start_time,end_time,label\n1.5,,a\n", "line 2: column `end_time` is empty"),
        ("start_time,end_time,label\n1700000000,1700000002,a\n", "times count from its start"),
        ("video,start_frame,end_frame\na,0,9\n", "line 1: the table has spans but no `label` column"),
        ("video,start_frame,label\na,0,x\na,1,x\n", "line 1: the table has labels but does not say when"),
        ("0.0\tsoon\ta\n1.0\t2.0\tb\n2.0\t3.0\tc\n", "line 1: column 2 holds `soon`"),
        ("fall-01,1,0\nfall-01,2,0\nfall-01,3,2\n", "`2` is not one of UR Fall's codes"),
        ("video,frame,guess\na,0,fall\n", "line 1: the table has frames but no `label` column"),
        ("video,label\na,fall\nb,walk\n", "does not say when"),
        ("time,label\n2,a\n1,a\n", "line 3: 1 s follows 2 s"),
        ("a\na\na\na\na\nb,c,d\n", "line 6: `b,c,d` is not one label"),
        ("### Frame level recognition: ###\n", "no labels follow"),
        (&many_classes, "line 1002: there are more than 1000 different labels"),
    ]);
    assert!(labels::read("f.csv", b"\xff\xfef\0").unwrap_err().problem.contains("UTF-16"));
    assert_eq!(labels::read("f.txt", b"a\na\ncaf\xe9\n").unwrap_err().line, Some(3));
}

#[test]
fn lists_are_told_from_labels() {
    let split = Split { name: "test.split1".into(), recordings: vec!["hall.txt".into(), "kitchen.txt".into()] };
    assert_eq!(read_fixture("labels/test.split1.bundle").content, Content::Split(split));
    let names = [("0", "walk"), ("1", "fall"), ("2", "lying")].map(|(id, name)| (id.into(), name.into()));
    assert_eq!(read_fixture("labels/mapping.txt").content, Content::ClassNames(names.to_vec()));
    assert_eq!(read("classes.csv", "id,label\n0,walk\n1,fall\n2,lying\n").content, Content::ClassNames(names.to_vec()));
    assert_eq!(story(annotations(&read("a.txt", "walk\nfall\nlying\n"))), "a of 3: walk 0..1, fall 1..2, lying 2..3");
    assert_eq!(labels::read_split("s.csv", b"Video;Room\nhall;1\nhall;1\n").unwrap().recordings, ["hall"]);
}

#[test]
fn written_labels_are_text_in_a_spreadsheet_and_read_back_unchanged() {
    let rows: Timeline = [None, Some(ClassId(0)), Some(ClassId(0)), Some(ClassId(1))].into_iter().collect();
    let values = vec![f32::NAN, f32::NAN, 1.0, 0.0, f32::NAN, f32::NAN, 0.01234, 0.98766];
    let probabilities = Some(Probabilities { classes: 2, values });
    let recordings = vec![Annotated { probabilities, ..Annotated::new("=cmd|a", Marks::Dense(rows)) }];
    let classes = LabelSet::from_names(["@walk", "fall, \"bad\""]).unwrap();
    let written = Annotations { classes, recordings, ..Annotations::default() };

    let (mut frames, mut segments) = (Vec::new(), Vec::new());
    labels::write_frames(&written, &mut frames).unwrap();
    labels::write_segments(&written, &mut segments).unwrap();
    let expected = "recording,frame,label,confidence\n'=cmd|a,0,,\n'=cmd|a,1,'@walk,1.0000\n'=cmd|a,2,'@walk,\n\
                    '=cmd|a,3,\"fall, \"\"bad\"\"\",0.9877\n";
    assert_eq!(str::from_utf8(&frames), Ok(expected));
    assert_eq!(story(annotations(&read("f.csv", frames))), story(&written));
    assert_eq!(story(annotations(&read("f.csv", segments))), "=cmd|a: @walk 1..3, fall, \"bad\" 3..4");
}
