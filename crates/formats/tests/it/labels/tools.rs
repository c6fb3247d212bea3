//! What annotation tools and datasets write.

use std::fs;

use fallscope_core::{FrameRate, Gaps, Marks, vocabulary::Vocabulary};
use fallscope_formats::labels::Content;
use fallscope_testkit::fixture;
use serde_json::{Value, json};

use super::{annotations, assert_refusals, assert_stories, fixture_text, read, read_fixture, story, truth};

#[test]
fn safers_rule_gives_the_frames_of_the_benchmarks_own_program() {
    let file = read_fixture("golden/protocol/annotation.csv");
    let (classes, entry) = (&annotations(&file).classes, &annotations(&file).recordings[0]);
    let Marks::Seconds(marks) = &entry.marks else { panic!("{entry:?}") };
    let label = |frame| {
        let spans = marks.iter().zip(&entry.priorities);
        let covering =
            spans.filter(|(mark, _)| entry.clock.span(entry.fps.unwrap(), mark.start, mark.end).contains(frame));
        covering.max_by(|a, b| a.1.total_cmp(b.1)).map(|(mark, _)| classes.name(mark.class))
    };
    let id = |name| Vocabulary::Safer.micro_classes().iter().position(|&(micro, _)| Some(micro) == name).unwrap_or(0);
    let expected: Value =
        serde_json::from_slice(&fs::read(fixture("golden/protocol/annotation_expected.json")).unwrap()).unwrap();
    assert_eq!(json!((0..160).map(label).map(id).collect::<Vec<_>>()), expected["full_labels"]);
    assert!(entry.labels_prefix);
}

#[test]
fn an_imvia_row_is_a_fall_if_any_track_falls() {
    let text = "Predicted,GT,Frame,Num_detections,Action_1\nNo Prediction,non_fall,1.0,0,\nnon_fall,fall,1.04,2,fall\nnon_fall,fall,1.08,1,\n";
    let file = read("Home_01_video (1)_pred_gt.csv", text);
    assert_eq!(story(annotations(&file)), "Home_01_video (1) of 3: fall 1..2, non_fall 2..3");
    assert_eq!(story(truth(&file)), "Home_01_video (1) of 3: non_fall 0..1, fall 1..3");
    // The scripted classifier says `fall` on its 9th to 29th calls, and the first call is in the 10th row.
    let golden = read_fixture("golden/protocol/imvia_pred_gt.csv");
    assert_eq!(story(annotations(&golden)), "imvia of 52: non_fall 9..17, fall 17..38, non_fall 38..52");
}

#[test]
fn le2i_tells_no_fall_from_not_labelled() {
    let boxes = "1,1,5,5,9,9\r\n2,1,5,5,9,9\r\n3,1,5,5,9,9\r\n";
    for (text, spans, gaps) in [
        (format!("2\r\n3\r\n{boxes}"), "fall 1..3", Gaps::Other),
        (boxes.replace("\r\n3,", "\r\n2\r\n3\r\n3,"), "fall 1..3", Gaps::Other),
        (format!("0\r\n0\r\n{boxes}"), "", Gaps::Other),
        (boxes.to_owned(), "", Gaps::Unlabelled),
    ] {
        let file = read("Le2i/Office/Annotation_files/video (7).txt", &text);
        assert_eq!(story(annotations(&file)), format!("Office_video (7) of 3: {spans}"));
        assert_eq!((annotations(&file).gaps, file.warnings.len()), (Some(gaps), usize::from(gaps == Gaps::Unlabelled)));
    }
    assert_eq!(
        story(annotations(&read_fixture("golden/protocol/imvia_annotation.txt"))),
        "imvia_annotation: fall 50..74"
    );
}

#[test]
fn omnifall_states_its_vocabulary_subject_and_camera() {
    let file = read_fixture("labels/omnifall.csv");
    let entry = &annotations(&file).recordings[0];
    assert_eq!(annotations(&file).vocabulary, Some(Vocabulary::OmniFall));
    assert_eq!((entry.subject.as_deref(), entry.camera.as_deref()), (Some("3"), Some("1")));
}

#[test]
fn boris_keeps_subjects_apart_and_prefers_frames() {
    assert_stories(&[
        (
            "Time,Subject,Behavior,Status\n1,Ann,sit,START\n2,Bo,sit,START\n3,Ann,sit,STOP\n4,Bo,sit,STOP\n",
            "f[Ann]: sit 1..3s | f[Bo]: sit 2..4s",
        ),
        (
            "Observation id,Behavior,Behavior type,Time,Media file name,Image index\no,sit,START,0.35,a.mp4,8\no,sit,STOP,0.9,a.mp4,22\n",
            "a[o]: sit 8..22",
        ),
        (
            "Observation id,Source,Behavior,Behavior type,Time,Media file name,Image index\n\
             o,player #1:a.mp4;b.mp4,sit,START,61,b.mp4,25\no,player #1:a.mp4;b.mp4,sit,STOP,62,b.mp4,50\n",
            "o[o]: sit 61..62s",
        ),
    ]);
    let file = read("f.csv", "Time,Behavior,Status\n1.5,fall,POINT\n");
    assert_eq!(file.warnings, ["point events, which have no duration, label no frame: 1, the first at line 2"]);
}

#[test]
fn an_unpaired_boris_event_is_named_and_never_given_a_partner() {
    let project = fixture_text("project.boris").replace(", [62.5, \"\", \"lying\", \"\", \"\"]", "");
    assert_refusals(&[
        ("Time,Subject,Behavior,Status\n3,Ann,sit,STOP\n", "line 2: `sit` by `Ann` has a STOP at 3 s but no START"),
        (
            "Time,Behavior,Status\n1,sit,START\n2,sit,START\n3,sit,STOP\n",
            "line 2: `sit` has a START at 1 s but no STOP",
        ),
        ("Time,Behavior,Status\n1,sit,START\n", "line 2: `sit` has a START"),
        (&project, "observation `morning`: `lying` has a START at 1.5 s but no STOP"),
    ]);
}

fn eaf(tiers: &str) -> String {
    format!(
        r#"<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///my%20hall.mp4" TIME_ORIGIN="1000"/></HEADER>
        <TIME_ORDER><TIME_SLOT TIME_SLOT_ID="s" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="m"/>
        <TIME_SLOT TIME_SLOT_ID="e" TIME_VALUE="4000"/></TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"#
    )
}

fn aligned(id: &str, from: &str, to: &str, value: &str) -> String {
    let slots = format!(r#"TIME_SLOT_REF1="{from}" TIME_SLOT_REF2="{to}""#);
    format!(
        r#"<ALIGNABLE_ANNOTATION ANNOTATION_ID="{id}" {slots}><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"#
    )
}

fn referring(id: &str, links: &str) -> String {
    format!(
        r#"<REF_ANNOTATION ANNOTATION_ID="{id}" {links}><ANNOTATION_VALUE>{id}</ANNOTATION_VALUE></REF_ANNOTATION>"#
    )
}

#[test]
fn elan_times_dependent_tiers_from_their_parents() {
    let tiers = [
        ("fall", aligned("a", "s", "e", "")),
        ("phase", aligned("b", "s", "m", "trip &amp; slip") + &aligned("c", "m", "e", "land")),
        (
            "words",
            referring("y", r#"ANNOTATION_REF="c" PREVIOUS_ANNOTATION="x""#) + &referring("x", r#"ANNOTATION_REF="c""#),
        ),
    ];
    let text = eaf(&tiers.map(|(id, body)| format!(r#"<TIER TIER_ID="{id}">{body}</TIER>"#)).concat());
    let expected =
        "my hall[fall]: fall 1..5s | my hall[phase]: trip & slip 1..3s, land 3..5s | my hall[words]: y 4..5s, x 3..4s";
    assert_stories(&[
        (&text, expected),
        ("gait\t\t00:00:01.500\t1.5\t00:00:02.000\t2.0\t00:00:00.500\t0.5\twalk\n", "f[gait]: walk 1.5..2s"),
        ("Tier\tBegin Time - msec\tEnd Time - msec\tAnnotation\ngait\t1500\t2000\twalk\n", "f[gait]: walk 1.5..2s"),
    ]);
}

#[test]
fn broken_xml_and_json_are_refused() {
    let tier = |body: String| eaf(&format!(r#"<TIER TIER_ID="t">{body}</TIER>"#));
    let (cvat, activitynet) = (fixture_text("cvat.xml"), fixture_text("activitynet.json"));
    assert_refusals(&[
        (&tier(aligned("a", "s", "gone", "x")), "line 3: time slot `gone` is missing"),
        (&tier(referring("a", r#"ANNOTATION_REF="a""#)), "refers to one that is missing"),
        (&tier(aligned("a", "s", "e", "&secret;")), "the XML is broken"),
        (&eaf(&"<a>".repeat(200)), "nested more than 128 deep"),
        (cvat.trim_end().trim_end_matches("</annotations>"), "cut short"),
        (&cvat.replace("frame=\"5\"", "frame=\"five\""), "line 17: in <box>, `five` is not a whole number"),
        (&activitynet[..activitynet.len() - 9], "cut short"),
        (&activitynet.replacen("0.0", "null", 1), "`hall`, span 1: `segment` should be two numbers"),
    ]);
}

#[test]
fn cvat_marks_actions_by_track_attribute_or_tag() {
    let cvat =
        |meta: &str, body: &str| format!("<annotations><version>1.1</version><meta>{meta}</meta>{body}</annotations>");
    let task = |id: u32, name: &str| {
        format!(
            "<task><id>{id}</id><name>{name}</name><size>10</size><start_frame>0</start_frame><stop_frame>9</stop_frame></task>"
        )
    };
    let shape = |frame: u32, outside: u32| format!(r#"<box frame="{frame}" outside="{outside}" keyframe="1"/>"#);
    let acting = |frame: u32, action: &str| {
        format!(r#"<box frame="{frame}" outside="0" keyframe="1"><attribute name="does">{action}</attribute></box>"#)
    };
    let track = |more: &str, shapes: &[String]| format!("<track {more}>{}</track>", shapes.concat());
    let skeleton = |frame: u32, outside: u32| {
        format!(r#"<skeleton frame="{frame}" keyframe="1"><points outside="{outside}"/></skeleton>"#)
    };
    let (one, project) = (task(1, "a"), format!("<project><tasks>{}{}</tasks></project>", task(1, "a"), task(2, "b")));
    assert_stories(&[
        (
            &cvat(&one, &track(r#"label="fall""#, &[shape(1, 0), shape(3, 1), shape(6, 0)])),
            "a of 10: fall 1..3, fall 6..10",
        ),
        (
            &cvat(&one, &track(r#"label="person""#, &[acting(0, "walk"), acting(4, "fall")])),
            "a[does] of 10: walk 0..4, fall 4..10",
        ),
        (&cvat(&one, &track(r#"label="fall""#, &[skeleton(2, 0), skeleton(5, 1)])), "a of 10: fall 2..5"),
        (
            &cvat(&one, r#"<image id="3"><tag label="fall"/></image><image id="4"><tag label="fall"/></image>"#),
            "a of 10: fall 3..5",
        ),
        (
            &cvat(&project, &track(r#"label="fall" task_id="2""#, &[shape(12, 0), shape(15, 1)])),
            "a of 10:  | b of 10: fall 2..5",
        ),
    ]);
}

#[test]
fn label_studio_keeps_annotators_apart_and_its_own_frame_rate() {
    let result = |value: Value| json!([{"from_name": "tag", "value": value}]);
    let fall = json!({"ranges": [{"start": 3, "end": 4}], "timelinelabels": ["fall"]});
    let by = |who: u32, cancelled: bool| json!({"completed_by": who, "was_cancelled": cancelled, "result": result(fall.clone())});
    let keyframes = json!([{"frame": 2, "enabled": true}, {"frame": 4, "enabled": false}, {"frame": 8, "enabled": true, "time": 0.32}]);
    let track =
        json!({"id": 1, "result": result(json!({"framesCount": 9, "sequence": keyframes, "labels": ["fall"]}))});
    let audio = json!([{"data": {"audio": "a.wav"}, "predictions": [{"result": result(json!({"start": 0.5, "end": 1, "labels": ["thud"]}))}]}]);
    let export = json!([{"data": {"video": "/data/local-files/?d=in/my%20a.mp4"}, "annotations": [by(1, false), by(2, true), by(3, false)]}]);
    assert_stories(&[
        (&export.to_string(), "my a[annotator 1]: fall 2..4 | my a[annotator 3]: fall 2..4"),
        (&json!([{"video": "a.mp4", "annotator": 1, "tag": [fall]}]).to_string(), "a[annotator 1]: fall 2..4"),
        (&track.to_string(), "f[annotator]: fall 1..4, fall 7..9"),
        (&audio.to_string(), "a[model]: thud 0.5..1s"),
    ]);
    assert!(read("f.json", export.to_string()).warnings[0].contains("24 by default"));
    let rate = |payload: Value| annotations(&read("f.json", payload.to_string())).recordings[0].fps.map(FrameRate::get);
    assert_eq!(rate(track), Some(25.0));
    for (video, fps) in [(r#"frameRate="29.97""#, 29.97), (r#"frameRate="$fps""#, 50.0), ("", 24.0)] {
        let project = json!({"label_config": format!("<View><Video {video}/></View>")});
        assert_eq!(
            rate(json!({"annotation": by(1, false), "project": project, "task": {"data": {"fps": 50}}})),
            Some(fps)
        );
    }
}

#[test]
fn activitynet_gives_subsets_durations_and_the_scores_of_results() {
    let file = read_fixture("labels/activitynet.json");
    let Content::Labels { annotations: truth, splits, .. } = &file.content else { panic!("{file:?}") };
    assert_eq!(
        (truth.gaps, truth.recordings[0].seconds, splits[0].name.as_str()),
        (Some(Gaps::Other), Some(2.5), "validation")
    );
    let actions =
        json!([{"segment": [-0.1, 2], "label": "a", "score": 0.25}, {"segment": ["1", "3"], "label": 7, "score": 0.5}]);
    let file = read("f.json", json!({"results": {"v": actions}, "version": "1.3"}).to_string());
    assert_eq!(story(annotations(&file)), "v: a 0..2s, 7 1..3s");
    assert_eq!(annotations(&file).recordings[0].priorities, [0.25, 0.5]);
}
