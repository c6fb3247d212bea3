//! Whole reports in each format.

use fallscope_core::{Annotated, Annotations, ClassId, FrameRate, LabelSet, Marks, Probabilities};
use fallscope_report::{Block, Format, Topic, sections, to_text};
use fallscope_score::{Context, Evaluation, InputFile, Role, Settings, Source, Submission, evaluate};
use serde_json::Value;

/// Two submissions on two recordings, with every optional part of a report.
fn evaluation(name: &str) -> Evaluation {
    let labels = |runs: [usize; 3]| {
        let frames: Vec<u16> =
            [0, 1, 2].into_iter().zip(runs).flat_map(|(class, frames)| vec![class; frames]).collect();
        let values =
            frames.iter().flat_map(|&own| (0..3).map(move |class| if class == own { 0.75 } else { 0.125 })).collect();
        let first = Annotated {
            subject: Some(name.into()),
            probabilities: Some(Probabilities { classes: 3, values }),
            ..Annotated::new(name, Marks::Dense(frames.iter().map(|&class| Some(ClassId(class))).collect()))
        };
        let recordings =
            vec![Annotated { name: "second".into(), subject: Some("other".into()), ..first.clone() }, first];
        Annotations {
            classes: LabelSet::from_names(["walk", "fall", name]).unwrap(),
            recordings,
            ..Annotations::default()
        }
    };
    let [truth, late, early] = [[40, 20, 20], [52, 18, 10], [38, 42, 0]].map(labels);
    let submission = |name: &str, labels| Submission {
        name: name.into(),
        sources: vec![Source { path: "", labels }],
        ..Submission::default()
    };
    let settings =
        Settings { fps: FrameRate::new(25.0), claim: Some("72.5".into()), agreement: Some(500), ..Settings::default() };
    let submissions = [submission(name, &late), submission("early", &early)];
    let mut evaluation =
        evaluate(&[Source { path: "", labels: &truth }], &submissions, &Context::default(), &settings).unwrap();
    evaluation.report.submissions[0].notes.push(format!("A note on `{name}`."));
    evaluation.report.inputs.push(InputFile { role: Role::Truth, name: name.into(), sha256: "0123abcd".into() });
    evaluation
}

#[test]
fn every_format_holds_the_hashes_the_protocol_and_the_version() {
    for format in Format::ALL {
        let report = format.render(&evaluation("lying"));
        assert!(
            ["0123abcd", "strict", env!("CARGO_PKG_VERSION")].iter().all(|fact| report.contains(fact)),
            "{format:?}"
        );
    }
}

#[test]
fn names_stay_text() {
    let cases = [
        (Format::Html, r#""><script>x</script>`"#, "<script", "&quot;&gt;&lt;script&gt;x"),
        (Format::Markdown, "a|<img src=x>[b](c)", "[b](c)", r"a\|\<img src=x\>\[b\](c)"),
        (Format::Latex, r"\input{x}%&", r"\input", r"\textbackslash{}input\{x\}\%\&"),
        (Format::Csv, "=SUM(A1)", ",=SUM", ",'=SUM(A1),"),
    ];
    for (format, name, live, escaped) in cases {
        let report = format.render(&evaluation(name));
        assert!(!report.contains(live) && report.contains(escaped), "{format:?}");
    }
    assert!(!Format::Csv.render(&evaluation("=SUM(A1)")).contains("\n="));
    assert!(!to_text(&evaluation("a\u{1b}[2J"), &Topic::ALL).contains('\u{1b}'));
}

#[test]
fn each_confusion_cell_leads_to_as_many_frames_as_it_shows() {
    let evaluation = evaluation("lying");
    let section = sections(&evaluation, 0).into_iter().find(|section| section.id == "confusion").unwrap();
    let [Block::Table(table)] = &section.blocks[..] else { panic!("the matrix is one table") };
    let frames = |target| evaluation.frames(0, target).iter().map(|place| place.span.len()).sum::<usize>();
    let shown: Vec<Vec<_>> = table
        .rows
        .iter()
        .map(|row| row[1..].iter().map(|cell| (&*cell.text, frames(cell.target.as_ref().unwrap()))).collect())
        .collect();
    assert_eq!(
        shown,
        [[("80", 80), ("0", 0), ("0", 0)], [("24", 24), ("16", 16), ("0", 0)], [("0", 0), ("20", 20), ("20", 20)]]
    );
}

#[test]
fn an_evaluation_survives_the_trip_from_the_worker() {
    let evaluation = evaluation("lying");
    let copy: Evaluation = serde_json::from_value(serde_json::to_value(&evaluation).unwrap()).unwrap();
    assert!(Format::ALL.iter().all(|format| format.render(&copy) == format.render(&evaluation)));
}

/// The path and the type of each value.
fn keys(path: String, value: &Value, found: &mut std::collections::BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, value)| keys(format!("{path}.{key}"), value, found));
        }
        Value::Array(items) => return items.iter().for_each(|item| keys(format!("{path}[]"), item, found)),
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    found.insert(format!("{path} {kind}"));
}

#[test]
fn a_saved_report_keeps_the_keys_of_version_1() {
    let saved: Value = serde_json::from_str(&Format::Json.render(&evaluation("lying"))).unwrap();
    let mut found = Default::default();
    keys(String::new(), &saved, &mut found);
    let promised = std::fs::read_to_string(fallscope_testkit::fixture("reports/version-1-keys.txt")).unwrap();
    let lost: Vec<_> = promised.lines().filter(|key| !found.contains(*key)).collect();
    assert_eq!((lost, &saved["version"]), (vec![], &Value::from(1)));
}
