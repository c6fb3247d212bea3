//! Labels in pickles and arrays.

use std::fs;

use fallscope_core::{Annotations, Marks};
use fallscope_formats::{
    Array, Input,
    labels::{self, LabelFile},
    npy, pickle,
};
use fallscope_testkit::{assert_close, fixture};
use serde_json::{Value, json};

use super::{annotations, story, truth};

fn read_result(bytes: Vec<u8>) -> Result<Option<LabelFile>, labels::LabelError> {
    labels::from_pickle(pickle::read(&Input::from_bytes("result.pkl", bytes)).unwrap().root())
}

#[test]
fn a_result_pickle_gives_the_rows_that_python_wrote_and_is_written_back_alike() {
    let golden = |name: &str| fs::read(fixture("golden/protocol").join(name)).unwrap();
    let file = read_result(golden("result_synthetic.pkl")).unwrap().unwrap();
    let expected: Value = serde_json::from_slice(&golden("result_synthetic.json")).unwrap();
    let names = |side: &Annotations, video: usize| match &side.recordings[video].marks {
        Marks::Windows { rows, .. } => {
            rows.labels().map(|class| side.classes.name(class.unwrap()).to_owned()).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(annotations(&file).recordings.len(), expected["rows"].as_object().unwrap().len());
    for (video, entry) in annotations(&file).recordings.iter().enumerate() {
        let rows = names(annotations(&file), video).into_iter().zip(names(truth(&file), video)).zip(0..);
        assert_eq!(
            json!(rows.map(|((p, t), start)| json!([p, t, start])).collect::<Vec<_>>()),
            expected["rows"][&entry.name]
        );
    }
    let mut written = Vec::new();
    labels::write_result(annotations(&file), truth(&file), &mut written).unwrap();
    assert_eq!(read_result(written), Ok(Some(file)));
    assert_eq!(read_result(golden("dataset.pkl")), Ok(None));
}

#[test]
fn a_bad_row_of_results_is_named() -> std::io::Result<()> {
    let mut writer = pickle::Writer::new(Vec::new())?;
    writer.begin_dict()?.str("a.mp4")?.begin_list()?.begin_list()?.str("fall")?.str("fall")?.int(0)?.end()?.int(7)?;
    assert_eq!(
        read_result(writer.finish()?).unwrap_err().problem,
        "`a.mp4`: row 2 is not [predicted name, true name, first frame]"
    );
    Ok(())
}

fn floats(shape: &[usize], values: &[f32]) -> Array {
    Array::from_values(shape.to_vec(), values).unwrap()
}

#[test]
fn arrays_hold_ids_or_probabilities_along_either_axis() {
    let nan = f32::NAN;
    let ids = npy::read(&Input::open(&fixture("labels/ids.npy")).unwrap()).unwrap();
    for (array, expected) in [
        (ids, Some("a of 25: 0 0..10, 1 10..15, 2 15..25")),
        (floats(&[4, 1], &[3.0, nan, -100.0, -1.0]), Some("a of 4: 3 0..1, -1 3..4")),
        (floats(&[3, 2], &[0.9, 0.1, nan, nan, 0.2, 0.8]), Some("a of 3: 0 0..1, 1 2..3")),
        (floats(&[1, 2, 3], &[0.9, 0.7, 0.2, 0.1, 0.3, 0.8]), Some("a of 3: 0 0..2, 1 2..3")),
        (floats(&[2], &[0.25, 0.75]), Some("a of 2: 0 0..1, 1 1..2")),
        (floats(&[2, 2], &[120.0, 80.5, 121.0, 80.0]), None),
        (floats(&[2], &[120.5, 80.5]), None),
    ] {
        let file = labels::from_array("a", &array).unwrap();
        assert_eq!(file.map(|file| story(annotations(&file))).as_deref(), expected);
    }
}

#[test]
fn logits_become_probabilities() {
    let file = labels::from_logits("a", &floats(&[3, 2], &[0.0, 3f32.ln(), 5.0, 5.0, 9.0, -90.0])).unwrap().unwrap();
    let probabilities = annotations(&file).recordings[0].probabilities.as_ref().unwrap();
    assert_close(&probabilities.values, &[0.25, 0.75, 0.5, 0.5, 1.0, 0.0], 1e-6, "softmax");
    assert_eq!(story(annotations(&file)), "a of 3: 1 0..1, 0 1..3");
}
