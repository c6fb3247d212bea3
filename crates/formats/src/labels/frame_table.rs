//! Tables with one frame a row, such as `predict` writes.

use fallscope_core::{ClassId, LabelSet, Marks, Probabilities, Timeline, vocabulary};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, frame_count, is_fraction},
    columns::{self, About, FRAME, LABEL, PREDICTED, TRUTH},
    file::File,
};
use crate::table::{Row, Rows, excerpt, key};

const PROBABILITY_PREFIXES: [&str; 5] = ["p", "prob", "proba", "probability", "score"];
/// What pandas and R call the row number.
const INDEX: &[&str] = &["index", "idx", "unnamed0"];
const CONFIDENCE: &[&str] = &["confidence", "conf", "score", "probability", "prob"];

#[derive(Clone, Default)]
pub(super) struct Columns {
    pub about: About,
    /// Without it, rows are frames in order.
    pub frame: Option<usize>,
    /// Without it, the likeliest class is the label.
    pub label: Option<usize>,
    pub truth: Option<usize>,
    /// The label column is headed `fall` and says yes or no.
    pub is_flag: bool,
    pub probabilities: Vec<(usize, String)>,
    /// The format counts frames from 1.
    pub counts_from_one: bool,
}

pub(super) fn read(file: &File) -> Reading {
    let Some((header, columns)) = file.preview().find(Columns::of) else { return Ok(None) };
    columns.read(file, Rows::below(file.bytes, &header), Format::FrameCsv)
}

/// The class in a header such as `p_fall` or `prob(fall)`.
fn probability_of(name: &str) -> Option<String> {
    let (prefix, class) = name.split_once(['_', '(', ' ', ':'])?;
    let class = class.trim_end_matches(')').trim();
    (PROBABILITY_PREFIXES.contains(&key(prefix).as_str()) && !class.is_empty()).then(|| class.to_owned())
}

impl Columns {
    fn of(header: &Row) -> Option<Self> {
        let named = columns::label(header);
        let label = named.or_else(|| header.column(&["fall", "isfall"]));
        let mut probabilities: Vec<_> =
            header.cells().enumerate().filter_map(|(column, name)| Some((column, probability_of(name)?))).collect();
        if probabilities.len() < 2 {
            label?;
            probabilities.clear();
        }
        let other_label = || header.column(PREDICTED).and(header.column(LABEL));
        let truth = header.column(TRUTH).or_else(other_label).filter(|&truth| Some(truth) != label);
        let (about, frame) = (About::of(header), header.column(FRAME));
        // Rows are taken for frames in order only where no other column could be saying when they are.
        let is_known = |(column, name): (usize, &str)| {
            let is_one_of = |keys: &[&str]| keys.contains(&key(name).as_str());
            name.is_empty()
                || about.has(column)
                || probability_of(name).is_some()
                || [LABEL, PREDICTED, TRUTH, INDEX, CONFIDENCE].into_iter().any(is_one_of)
        };
        let is_in_order = || header.width() > 1 && header.cells().enumerate().all(is_known);
        let is_flag = label.is_some() && named.is_none();
        (frame.is_some() || is_in_order()).then_some(Self {
            about,
            frame,
            label,
            truth,
            is_flag,
            probabilities,
            counts_from_one: false,
        })
    }

    /// `None` where the rows turn out to be recordings, not frames.
    pub fn read(&self, file: &File, mut rows: Rows, format: Format) -> Reading {
        let (mut labels, mut truth) = (Gathered::default(), Gathered::default());
        let mut given: Vec<GivenProbabilities> = Vec::new();
        for (_, class) in &self.probabilities {
            labels.builder.class(class, 1)?;
        }
        if labels.builder.annotations.classes.len() != self.probabilities.len() {
            return Err(LabelError::new("two columns hold the probability of one class"));
        }
        let stem = file.stem();
        while let Some(row) = rows.next_row()? {
            let entry = labels.entry(&self.about, row, stem)?;
            let frame = match self.frame {
                Some(column) => row.whole(column)?,
                None => labels.runs[entry].last().map_or(0, |run| run.end as u64),
            };
            let frame = frame_count(frame.saturating_add(1), row.line())? - 1;
            let mut class = None;
            if !self.probabilities.is_empty() {
                given.resize_with(labels.runs.len(), GivenProbabilities::default);
                class = given[entry].push(frame, row, &self.probabilities)?;
            }
            if let Some(column) = self.label {
                class = labels.class(row, column, self.is_flag)?;
            }
            labels.push(entry, frame, class, row.line());
            if let Some(column) = self.truth {
                let (entry, class) = (truth.entry(&self.about, row, stem)?, truth.class(row, column, false)?);
                truth.push(entry, frame, class, row.line());
            }
        }
        if self.frame.is_none() && labels.runs.len() > 1 && labels.runs.iter().flatten().all(|run| run.end == 1) {
            return Ok(None);
        }
        let first = labels.runs.iter().flatten().map(|run| run.start).min();
        let shift = usize::from(first == Some(1) || (self.counts_from_one && first > Some(1)));
        let mut labels = labels.finish(shift)?;
        if shift == 1 && !self.counts_from_one {
            labels.warnings.push("the first frame is 1, so frames were taken to count from 1".to_owned());
        }
        attach(given, self.probabilities.len(), shift, &mut labels);
        Ok(Some(labels.finish_with_truth(format, self.truth.map(|_| truth.finish(shift)).transpose()?)))
    }
}

/// Rows on successive lines that give successive frames one label.
struct Run {
    start: usize,
    end: usize,
    class: Option<ClassId>,
    line: usize,
}

#[derive(Default)]
struct Gathered {
    builder: Builder,
    /// For each entry.
    runs: Vec<Vec<Run>>,
}

impl Gathered {
    #[inline]
    fn entry(&mut self, about: &About, row: &Row, stem: &str) -> Result<usize, LabelError> {
        let entry = about.entry(row, stem, &mut self.builder)?;
        if entry == self.runs.len() {
            self.runs.push(Vec::new());
        }
        Ok(entry)
    }

    #[inline]
    fn class(&mut self, row: &Row, column: usize, is_flag: bool) -> Result<Option<ClassId>, LabelError> {
        let mut label = row.name(column);
        if is_flag && !label.is_empty() {
            label = match label.to_lowercase().as_str() {
                "1" | "1.0" | "true" | "yes" => vocabulary::FALL,
                "0" | "0.0" | "false" | "no" => vocabulary::OTHER,
                _ => return Err(row.expected(column, "1 or 0").into()),
            };
        }
        let known = self.builder.annotations.classes.len();
        let class = self.builder.class(label, row.line())?;
        if self.builder.annotations.classes.len() > known && is_fraction(label) {
            return Err(row
                .expected(column, "a class; probabilities go in columns such as `p_fall` and `p_other`")
                .into());
        }
        Ok(class)
    }

    #[inline]
    fn push(&mut self, entry: usize, frame: usize, class: Option<ClassId>, line: usize) {
        match self.runs[entry].last_mut() {
            Some(run) if run.end == frame && run.class == class && run.line + (frame - run.start) == line => {
                run.end += 1
            }
            _ => self.runs[entry].push(Run { start: frame, end: frame + 1, class, line }),
        }
    }

    fn finish(mut self, shift: usize) -> Result<Builder, LabelError> {
        for (entry, mut runs) in self.runs.into_iter().enumerate() {
            runs.sort_by_key(|run| run.start);
            let mut timeline = Timeline::default();
            let mut furthest: Option<&Run> = None;
            for run in &runs {
                let done = timeline.frames() + shift;
                if let Some(other) = furthest.filter(|other| run.start < done && other.class != run.class) {
                    return Err(conflict(other, run, &self.builder.annotations.classes));
                }
                if run.end > done {
                    timeline.push(None, run.start.saturating_sub(done));
                    timeline.push(run.class, run.end - run.start.max(done));
                    furthest = Some(run);
                }
            }
            self.builder.at(entry).marks = Marks::Dense(timeline);
        }
        Ok(self.builder)
    }
}

fn conflict(first: &Run, second: &Run, classes: &LabelSet) -> LabelError {
    let frame = second.start;
    let [one, other] = [first, second].map(|run| {
        let label = run.class.map_or("no label".to_owned(), |class| format!("`{}`", excerpt(classes.name(class))));
        format!("{label} on line {}", run.line + (frame - run.start))
    });
    let remedy = "remove one row, or add a `recording` column if the file holds several";
    LabelError::at(second.line, format!("frame {frame} has {one} and {other}; {remedy}"))
}

/// One recording's probabilities in the order of the file's rows.
#[derive(Default)]
struct GivenProbabilities {
    frames: Vec<usize>,
    values: Vec<f32>,
}

impl GivenProbabilities {
    /// Adds a row and gives its likeliest class.
    fn push(&mut self, frame: usize, row: &Row, columns: &[(usize, String)]) -> Result<Option<ClassId>, LabelError> {
        self.frames.push(frame);
        for &(column, _) in columns {
            self.values.push(row.float(column)?);
        }
        Ok(Probabilities::best(&self.values[self.values.len() - columns.len()..]))
    }
}

fn attach(given: Vec<GivenProbabilities>, classes: usize, shift: usize, labels: &mut Builder) {
    let length = |given: &GivenProbabilities| given.frames.iter().max().map_or(0, |last| last + 1 - shift);
    let (frames, rows) = given.iter().fold((0, 0), |sum, g| (sum.0 + length(g) as u64, sum.1 + g.frames.len() as u64));
    let fault = if given.is_empty() {
        return;
    } else if labels.annotations.classes.len() > classes {
        "some labels have no probability column"
    } else if frames > 4 * rows + 1024 {
        "most frames have no row"
    } else {
        for (entry, given) in given.iter().enumerate() {
            let mut values = vec![f32::NAN; length(given) * classes];
            for (frame, row) in given.frames.iter().zip(given.values.chunks_exact(classes)) {
                values[(frame - shift) * classes..][..classes].copy_from_slice(row);
            }
            labels.at(entry).probabilities = Some(Probabilities { classes, values });
        }
        return;
    };
    labels.warnings.push(format!("the probabilities were not used, because {fault}"));
}
