//! The figures of the SAFER-Activities paper (tables 2 to 6), to stand beside a result on the same data.

use fallscope_core::Vocabulary;
use serde::{Deserialize, Serialize};

use crate::{
    Protocol, ProtocolName,
    align::{Comparison, SAFER_TEST},
};

/// The paper's rows for one test set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Published {
    /// The test set.
    pub subset: String,
    /// How many recordings it has.
    pub recordings: usize,
    /// The rules behind the figures.
    pub protocol: ProtocolName,
    /// What each value is: `Macro F1` and then the classes' F1, or the `Precision`, `Recall` and `F1` of fall events.
    pub columns: Vec<String>,
    /// One for each model.
    pub rows: Vec<PublishedRow>,
}

/// The figures of one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishedRow {
    /// The model.
    pub model: String,
    /// By column, as fractions.
    pub values: Vec<Option<f64>>,
}

impl Published {
    /// The rows for the test set that a comparison is on, if it is one of the paper's.
    pub(crate) fn find(comparison: &Comparison, protocol: &Protocol) -> Option<Self> {
        if protocol.name == ProtocolName::Imvia {
            return Some(Self::read("ImViA", 130, ProtocolName::Imvia, include_str!("../published/imvia.tsv")));
        }
        let recordings = &comparison.submissions[0].recordings;
        let on_test_split = match &comparison.split {
            Some(split) => split == SAFER_TEST || split.contains("subject_test"),
            None => recordings.iter().all(|r| r.voted || r.splits.iter().any(|split| split == SAFER_TEST)),
        };
        let non_lab = recordings.iter().all(|r| r.camera.as_ref().is_some_and(|camera| camera.starts_with("cam")));
        let (subset, recordings, table) = match comparison.vocabularies.first().filter(|_| on_test_split)? {
            Vocabulary::Safer if non_lab => ("non-lab", 30, include_str!("../published/non-lab.tsv")),
            Vocabulary::Safer => ("in-lab", 96, include_str!("../published/in-lab.tsv")),
            Vocabulary::Wheelchair => ("wheelchair", 46, include_str!("../published/wheelchair.tsv")),
            Vocabulary::OmniFall | Vocabulary::ActivityMap => return None,
        };
        Some(Self::read(subset, recordings, ProtocolName::Safer, table))
    }

    /// Reads a table of percentages whose first column names the model.
    fn read(subset: &str, recordings: usize, protocol: ProtocolName, table: &str) -> Self {
        let mut lines = table.lines().filter_map(|line| line.split_once('\t'));
        let columns: Vec<String> =
            lines.next().into_iter().flat_map(|(_, names)| names.split('\t')).map(Into::into).collect();
        let fraction = |cell: &str| Some((cell.parse::<f64>().ok()? * 10.0).round() / 1000.0);
        let rows = lines.map(|(model, cells)| {
            let values = cells.split('\t').map(fraction).chain(std::iter::repeat(None)).take(columns.len());
            PublishedRow { model: model.into(), values: values.collect() }
        });
        Self { subset: subset.into(), recordings, protocol, rows: rows.collect(), columns }
    }
}
