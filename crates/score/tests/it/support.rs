//! Short ways to write labels.

use fallscope_core::{Annotated, Annotations, ClassId, LabelSet, Mark, Marks, Timeline};
use fallscope_score::{
    Context, Evaluation, Protocol, ProtocolName, ScoreError, Scored, Settings, Source, Submission, evaluate,
};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// Seeded choices.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The class of a letter: `f` is `fall`, `o` is `other`, a dot is none, and any other letter is itself.
pub fn class_of(letter: char) -> Option<String> {
    match letter {
        '.' => None,
        'f' => Some("fall".into()),
        'o' => Some("other".into()),
        letter => Some(letter.into()),
    }
}

pub fn timeline<S: AsRef<str>>(classes: &mut LabelSet, names: impl IntoIterator<Item = Option<S>>) -> Timeline {
    names.into_iter().map(|name| name.map(|name| classes.insert(name.as_ref()).unwrap())).collect()
}

/// Recordings with one letter a frame.
pub fn set<S: AsRef<str>>(recordings: &[(&str, S)]) -> Annotations {
    let mut labels = Annotations::default();
    for (name, letters) in recordings {
        let frames = timeline(&mut labels.classes, letters.as_ref().chars().map(class_of));
        labels.recordings.push(Annotated::new(*name, Marks::Dense(frames)));
    }
    labels
}

/// One recording with one letter a frame.
pub fn letters(letters: &str) -> Annotations {
    set(&[("clip", letters)])
}

/// One recording with one word a frame.
pub fn words(words: &str) -> Annotations {
    let mut classes = LabelSet::default();
    let frames = timeline(&mut classes, words.split(' ').map(Some));
    Annotations { classes, recordings: vec![Annotated::new("clip", Marks::Dense(frames))], ..Annotations::default() }
}

/// One recording of spans, in frames or in seconds.
pub fn spans<T: Copy>(unit: fn(Vec<Mark<T>>) -> Marks, spans: &[(T, T, &str)]) -> Annotations {
    let mut classes = LabelSet::default();
    let mark = |(&(start, end, name), line): (&(T, T, &str), usize)| Mark {
        start,
        end,
        class: classes.insert(name).unwrap(),
        line,
    };
    let marks = unit(spans.iter().zip(1..).map(mark).collect());
    Annotations { classes, recordings: vec![Annotated::new("clip", marks)], ..Annotations::default() }
}

/// The same rows, each now the label of a window.
pub fn windows(mut labels: Annotations, span: Option<usize>) -> Annotations {
    for recording in &mut labels.recordings {
        let Marks::Dense(rows) = std::mem::take(&mut recording.marks) else { panic!("windows are made of rows") };
        recording.marks = Marks::Windows { rows, span };
    }
    labels
}

pub fn under(name: ProtocolName) -> Settings {
    Settings { protocol: Protocol::named(name), ..Settings::default() }
}

pub fn submission<'a>(name: &'a str, labels: &'a Annotations) -> Submission<'a> {
    Submission { name: name.into(), sources: vec![Source { path: name, labels }], ..Submission::default() }
}

pub fn evaluate_in(
    context: &Context,
    truth: &Annotations,
    predicted: &Annotations,
    settings: &Settings,
) -> Result<Evaluation, ScoreError> {
    evaluate(&[Source { path: "truth", labels: truth }], &[submission("predicted", predicted)], context, settings)
}

#[track_caller]
pub fn evaluated(truth: &Annotations, predicted: &Annotations, settings: &Settings) -> Evaluation {
    evaluate_in(&Context::default(), truth, predicted, settings).unwrap()
}

#[track_caller]
pub fn scored(truth: &Annotations, predicted: &Annotations, settings: &Settings) -> Scored {
    evaluated(truth, predicted, settings).report.submissions.remove(0)
}

#[track_caller]
pub fn refused(truth: &Annotations, predicted: &Annotations) -> ScoreError {
    evaluate_in(&Context::default(), truth, predicted, &Settings::default()).unwrap_err()
}

/// The settings after taking the remedy that the command line writes as `flag`.
#[track_caller]
pub fn remedied(error: &ScoreError, flag: &str) -> Settings {
    let mut settings = Settings::default();
    settings
        .apply(error.remedies.iter().find(|remedy| remedy.to_string() == flag).unwrap_or_else(|| panic!("{error}")));
    settings
}

/// The first recording's truth and predictions as they were scored, by the first letter of each class.
pub fn sides(evaluation: &Evaluation) -> [String; 2] {
    let timelines = evaluation.timelines(0, 0);
    let letter =
        |label: Option<ClassId>| label.and_then(|id| evaluation.classes.name(id).chars().next()).unwrap_or('.');
    [timelines.truth, timelines.predicted].map(|side| side.labels().map(letter).collect())
}

#[track_caller]
pub fn assert_near(actual: Option<f64>, expected: Option<f64>) {
    let near = actual.zip(expected).map_or(actual == expected, |(a, e)| (a - e).abs() < 1e-12);
    assert!(near, "{actual:?}, expected {expected:?}");
}

#[track_caller]
pub fn assert_noted(scored: &Scored, words: &str) {
    assert!(scored.notes.iter().any(|note| note.contains(words)), "{:?}", scored.notes);
}
