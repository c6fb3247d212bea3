//! What each chosen model has predicted so far. It is kept for as long as nothing that it depends on changes.

use std::{collections::HashMap, rc::Rc};

use fallscope_core::{Annotated, Annotations, LabelSet, Marks, Probabilities, Span, Timeline, vocabulary::FALL};
use fallscope_pipeline::{
    evaluate::{ModelRun, Protocol, ProtocolName, words::counted},
    open::Hints,
    predict::{Choice, Options, Prediction, Stated},
};

use super::{
    models::Loaded,
    scene::{chances, fall_chances},
};
use crate::{
    logic::damage::Damage,
    messages::{Choices, Scene},
};

/// All the choices that a model's predictions depend on.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    /// Those that compiling it depends on.
    pub model: (Choice, bool, Stated),
    pub options: Options,
    pub damage: Damage,
    hints: Hints,
    split: Option<String>,
}

impl Recipe {
    /// The part of these choices.
    pub fn of(choices: &Choices) -> Self {
        let name = choices.scoring.protocol.name;
        let protocol =
            if matches!(name, ProtocolName::Safer | ProtocolName::Imvia) { name } else { ProtocolName::Strict };
        Self {
            model: (choices.backend, choices.software, choices.stated()),
            options: Options { protocol, hop: choices.hop, ..Options::default() },
            damage: choices.damage,
            hints: choices.hints(),
            split: choices.scoring.split.clone(),
        }
    }
}

/// What the scorer does not keep of a prediction.
struct Extra {
    /// Its position among the run's recordings.
    index: usize,
    inferred: Vec<Span>,
    notes: Vec<String>,
    /// The probability of each row's label, where the run keeps only that and the probability of a fall.
    confidence: Option<Vec<f32>>,
}

/// How far one model is.
pub struct State {
    pub id: String,
    pub loaded: Option<Rc<Loaded>>,
    /// The recordings that have been tried, and those that are to be, once that is known.
    pub done: usize,
    pub total: Option<usize>,
    pub problems: Vec<String>,
    extras: HashMap<String, Extra>,
}

/// The chosen models, those with predictions first.
#[derive(Default)]
pub struct Runs {
    recipe: Option<Recipe>,
    states: Vec<State>,
    /// For each of the first states.
    runs: Vec<ModelRun>,
}

impl Runs {
    /// Forgets everything.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Keeps what still holds under these choices.
    pub fn plan(&mut self, choices: &Choices) {
        let recipe = Recipe::of(choices);
        let before = self.recipe.replace(recipe.clone());
        let runs = std::mem::take(&mut self.runs).into_iter().map(Some).chain(std::iter::repeat_with(|| None));
        let mut old: Vec<_> = std::mem::take(&mut self.states).into_iter().zip(runs).collect();
        let mut planned = Vec::new();
        for id in &choices.models {
            let found = old.iter().position(|(state, _)| state.id == *id).map(|index| old.swap_remove(index));
            planned.push(match found {
                Some(kept) if before.as_ref() == Some(&recipe) => kept,
                found => {
                    let compiles_alike = before.as_ref().is_some_and(|before| before.model == recipe.model);
                    let loaded = found.and_then(|(state, _)| state.loaded).filter(|_| compiles_alike);
                    (
                        State {
                            id: id.clone(),
                            loaded,
                            done: 0,
                            total: None,
                            problems: Vec::new(),
                            extras: HashMap::new(),
                        },
                        None,
                    )
                }
            });
        }
        planned.sort_by_key(|(_, run)| run.is_none());
        for (state, run) in planned {
            self.states.push(state);
            self.runs.extend(run);
        }
    }

    fn position(&self, id: &str) -> usize {
        self.states.iter().position(|state| state.id == id).expect("a planned model")
    }

    /// The state of a planned model.
    pub fn state(&mut self, id: &str) -> &mut State {
        let position = self.position(id);
        &mut self.states[position]
    }

    /// Adds a recording's prediction. Unless it is kept `whole`, only what scores and exports need of its
    /// probabilities stays, which is an eighth of them.
    pub fn add(&mut self, id: &str, loaded: &Loaded, mut prediction: Prediction, whole: bool) {
        let Some(recipe) = self.recipe.clone() else { return };
        let confidence = (!whole).then(|| {
            let rows = prediction.probabilities.rows().zip(prediction.rows.labels());
            rows.map(|(row, label)| label.map_or(f32::NAN, |class| row[class.index()])).collect()
        });
        if !whole {
            let values = fall_chances(&prediction.classes, &prediction.probabilities).collect();
            prediction.probabilities = Probabilities { classes: 1, values };
        }
        let (name, inferred, notes) = (prediction.name.clone(), prediction.inferred.clone(), prediction.notes.clone());
        let mut run = loaded.predictor.run(vec![prediction], recipe.options);
        for entry in &mut run.predictions.recordings {
            entry.probabilities.take_if(|rows| !whole && rows.values.is_empty());
        }

        let mut position = self.position(id);
        if let Some(so_far) = self.runs.get_mut(position) {
            so_far.predictions.recordings.append(&mut run.predictions.recordings);
        } else {
            if recipe.damage.is_some() {
                run.description =
                    Some(format!("{}, on damaged poses ({})", run.description.unwrap_or_default(), recipe.damage));
            }
            self.states[self.runs.len()..=position].rotate_right(1);
            position = self.runs.len();
            self.runs.push(run);
        }
        let index = self.runs[position].predictions.recordings.len() - 1;
        self.states[position].extras.insert(name, Extra { index, inferred, notes, confidence });
    }

    /// The runs that have predicted anything.
    pub fn scored(&self) -> &[ModelRun] {
        &self.runs
    }

    /// The first model that makes activity maps, once it is compiled.
    pub fn mapper(&self) -> Option<&Rc<Loaded>> {
        self.states
            .iter()
            .filter_map(|state| state.loaded.as_ref())
            .find(|own| own.predictor.card().architecture.is_map())
    }

    /// Has the protocol follow the first model, as the benchmark does.
    pub fn fit_protocol(&self, protocol: &mut Protocol) {
        if let Some(loaded) = self.states.first().and_then(|state| state.loaded.as_ref()) {
            loaded.predictor.fit_protocol(protocol);
        }
    }

    /// What went wrong, and what was left undone.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.states.iter().flat_map(|state| {
            let unfinished = state.total.filter(|&total| state.done < total).map(|total| {
                let (id, done, total) = (&state.id, state.done, counted(total, "recording"));
                format!("{id} was cancelled after {done} of {total}; any scores are of those alone. Changing a setting resumes it.")
            });
            unfinished.into_iter().chain(state.problems.clone())
        })
    }

    fn find(&self, run: usize, name: &str) -> Option<(&LabelSet, &Annotated, &Extra)> {
        let (predictions, extra) = (&self.runs.get(run)?.predictions, self.states[run].extras.get(name)?);
        Some((&predictions.classes, &predictions.recordings[extra.index], extra))
    }

    /// One of [`Self::scored`]'s labels for a recording, frame by frame.
    pub fn labels(&self, run: usize, name: &str) -> Option<(&LabelSet, Timeline)> {
        let (classes, entry, _) = self.find(run, name)?;
        let (rows, first_frame) = rows(entry)?;
        Some((
            classes,
            [(None, first_frame)].into_iter().chain(rows.runs().map(|(span, label)| (label, span.len()))).collect(),
        ))
    }

    /// Gives a scene the probabilities of a run, moved later by `offset` frames, and its notes.
    pub fn add_chances(&self, scene: &mut Scene, run: usize, name: &str, offset: i64) {
        let Some((classes, entry, extra)) = self.find(run, name) else { return };
        scene.notes.clone_from(&extra.notes);
        let Some((probabilities, (_, first_frame))) = entry.probabilities.as_ref().zip(rows(entry)) else { return };
        let fall_alone = LabelSet::from_names([FALL]).expect("one class");
        let mut own = chances(
            if extra.confidence.is_some() { &fall_alone } else { classes },
            probabilities,
            first_frame as i64 + offset,
        );
        let moved = |frame: usize| (frame as i64 + offset).max(0) as usize;
        own.inferred = extra.inferred.iter().map(|span| Span::new(moved(span.start), moved(span.end))).collect();
        let card = self.states[run].loaded.as_ref().map(|loaded| loaded.predictor.card());
        own.window = card.map(|card| card.reach().map(|seconds| scene.fps.frames(seconds)));
        own.sight = card.and_then(|card| card.sight());
        scene.chances = Some(own);
    }

    /// The first run's recordings one at a time, each with at least the probabilities of its labels.
    pub fn recordings(&self) -> impl Iterator<Item = (Annotated, &LabelSet)> {
        self.runs.iter().take(1).flat_map(
            move |ModelRun { predictions: Annotations { classes, recordings, .. }, .. }| {
                recordings.iter().map(move |entry| {
                    let mut entry = entry.clone();
                    if let Some(confidence) = &self.states[0].extras[&entry.name].confidence {
                        let values =
                            confidence.iter().flat_map(|&chance| std::iter::repeat_n(chance, classes.len())).collect();
                        entry.probabilities = Some(Probabilities { classes: classes.len(), values });
                    }
                    (entry, classes)
                })
            },
        )
    }
}

/// A prediction's rows and the frame of the first.
fn rows(entry: &Annotated) -> Option<(&Timeline, usize)> {
    match &entry.marks {
        Marks::Dense(rows) => Some((rows, 0)),
        Marks::Windows { rows, span } => Some((rows, span.unwrap_or(0) / 2)),
        Marks::Frames(_) | Marks::Seconds(_) => None,
    }
}
