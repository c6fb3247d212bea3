//! A model, compiled and ready for any number of recordings.

use std::ops::ControlFlow;

use fallscope_core::{ClassId, Probabilities, Recording, Span, vocabulary};
use fallscope_engine::{Backend, Engine, Program};
use fallscope_formats::Input;
use fallscope_models::{
    Architecture, Card, Footage, Form, LOGITS, Model, PROBABILITIES, PoseInput, Rules, VisualFeatures, Windows,
    networks, tcn,
};
use fallscope_score::ProtocolName;

use super::{
    Dims, Error, Options, Prediction, Progress,
    gaps::Frames,
    lift::Lifter,
    live,
    slide::Slide,
    steps::{self, Steps},
};
use crate::maps::{self, Map, Mapper};

/// A model on a processor.
pub struct Predictor {
    engine: Engine,
    model: Model,
    program: Program,
    lifter: Option<Lifter>,
    /// The first half of an activity-map model.
    mapper: Option<Mapper>,
}

fn no_rows(card: &Card) -> Probabilities {
    Probabilities { classes: card.classes.len(), values: Vec::new() }
}

impl Predictor {
    /// Compiles a classifier.
    pub async fn new(engine: &Engine, model: Model) -> Result<Self, Error> {
        let card = model.card();
        if matches!(card.architecture, Architecture::MotionAgFormer(_)) {
            let problem = "lifts poses to 3D and labels nothing; give it as --lifter beside a 3D model";
            return Err(Error::Request(format!("{} {problem}", card.name)));
        }
        let program = engine.compile(&card.graph(Form::Sliding).with_output(PROBABILITIES), model.weights()).await?;
        let mapper = match model.basis() {
            Some(basis) => Some(Mapper::new(engine, &basis.poses()).await?),
            None => None,
        };
        Ok(Self { engine: engine.clone(), model, program, lifter: None, mapper })
    }

    /// Lets a 3D model run on recordings that have only 2D poses.
    pub async fn with_lifter(self, lifter: &Model) -> Result<Self, Error> {
        Ok(Self { lifter: Some(Lifter::new(&self.engine, lifter).await?), ..self })
    }

    /// The model's description.
    pub fn card(&self) -> &Card {
        self.model.card()
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A person's activity map, with notes on what had to be estimated. `None` if the model reads none. For a
    /// recording without poses, `file` can hold the map.
    pub async fn map(
        &self,
        recording: &Recording,
        file: Option<&Input>,
        person: usize,
    ) -> Result<Option<(Map, Vec<String>)>, Error> {
        if let Some(map) = self.stored_map(recording, file)? {
            return Ok(Some((Map { fps: recording.rate(), ..map }, Vec::new())));
        }
        let (Some(mapper), Some(PoseInput::Map(dims))) = (&self.mapper, self.card().architecture.pose_input()) else {
            return Ok(None);
        };
        mapper.map(recording, person, dims).await.map(Some)
    }

    fn stored_map(&self, recording: &Recording, file: Option<&Input>) -> Result<Option<Map>, Error> {
        file.filter(|_| recording.poses.tracks.is_empty()).map_or(Ok(None), |file| maps::from_npy(file, &self.model))
    }

    /// The processor that runs now.
    pub fn backend(&self) -> Backend {
        self.engine.backend()
    }

    /// Labels a recording. `features` is its feature file, for the models that read one, or its activity map if it has
    /// no poses. `progress` is called about ten times a second, and cancels by breaking.
    pub async fn predict(
        &self,
        recording: &Recording,
        features: Option<&Input>,
        options: Options,
        mut progress: impl AsyncFnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Prediction, Error> {
        let card = self.card();
        let benchmark = matches!(options.protocol, ProtocolName::Safer | ProtocolName::Imvia);
        let rules = if benchmark { Rules::Benchmark } else { Rules::Ours };
        if self.mapper.is_none() {
            // Fails on a map, in which this model would find nobody.
            self.stored_map(recording, features)?;
        }
        if options.protocol == ProtocolName::Imvia && self.runs_live() {
            return self.live(recording, options, progress).await;
        }
        if let Architecture::Tcn(network) = &card.architecture {
            return self.step_by_step(network, recording, options.person, rules, progress).await;
        }
        let visual = self.visual(recording, features)?;
        let (footage, lifting) = self.footage(recording, features, options.person, rules, &mut progress).await?;
        let slide = Slide { card, program: &self.program, footage: &footage, visual: visual.as_ref() };
        let fps = Footage::rate_of(recording, rules);

        // At another rate than the model's, its own window has no whole number of frames, so the benchmark's stands in.
        let window = benchmark.then(|| if footage.pace() == 1.0 { card.span() } else { networks::WINDOW });
        let (first_frame, count) =
            window.map_or((0, recording.frames), |span| (span / 2, (recording.frames + 1).saturating_sub(span)));
        let all = Span::new(first_frame, first_frame + count);
        let computed = if benchmark { all } else { footage.track().span().intersect(all) };

        let mut rows = no_rows(card);
        rows.values.resize((computed.start.min(all.end) - first_frame) * rows.classes, f32::NAN);
        let report = async |probabilities: &Probabilities, share: f64| {
            progress(Progress { share: lifting + (1.0 - lifting) * share, probabilities, first_frame }).await
        };
        slide.append(&mut rows, computed, options.hop.get(), report).await?;
        rows.values.resize(count * rows.classes, f32::NAN);

        maps::smooth(&mut rows, card, fps);
        let mut frames = Frames::likeliest(rows);
        let mut inferred = Vec::new();
        if benchmark {
            for start in (0..count).filter(|&start| card.is_spoiled(&footage, start)) {
                frames.clear(start);
                frames.labels[start] = Some(ClassId(0));
            }
        } else {
            inferred = frames.fill_gaps(footage.presence(), &card.classes, fps);
        }
        Ok(Prediction { inferred, notes: footage.notes, ..self.prediction(recording, rules, window, frames) })
    }

    async fn step_by_step(
        &self,
        network: &tcn::Tcn,
        recording: &Recording,
        person: usize,
        rules: Rules,
        mut progress: impl AsyncFnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Prediction, Error> {
        let (track, fps) = (tcn::track(&recording.poses, person)?, Footage::rate_of(recording, rules));
        let (classes, space) = (&self.card().classes, recording.poses.space);
        let steps = Steps { network, classes, program: &self.program, track: &track, space, fps };
        let report = async |probabilities: &Probabilities, share| {
            progress(Progress { share, probabilities, first_frame: 0 }).await
        };
        let mut frames = steps.label(recording.frames, report).await?;
        if rules == Rules::Benchmark {
            let rows = steps::at_centres(&frames, networks::WINDOW);
            return Ok(self.prediction(recording, rules, Some(networks::WINDOW), rows));
        }
        let inferred = frames.fill_gaps(&track, classes, fps);
        Ok(Prediction { inferred, ..self.prediction(recording, rules, None, frames) })
    }

    /// For a camera: runs the TCN on the frames pushed since the last call, and gives those whose labels are now final.
    pub async fn advance(&self, stream: &mut tcn::Stream) -> Result<tcn::Labelled, Error> {
        steps::advance(&self.program, stream).await
    }

    fn prediction(&self, recording: &Recording, rules: Rules, window: Option<usize>, frames: Frames) -> Prediction {
        Prediction {
            name: recording.name.clone(),
            subject: recording.subject.clone(),
            fps: Footage::rate_of(recording, rules),
            classes: self.card().classes.clone(),
            rows: frames.labels.into_iter().collect(),
            window,
            probabilities: frames.probabilities,
            inferred: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The network up to its logits, for [`Self::raw`].
    pub async fn logits_program(&self) -> Result<Program, Error> {
        Ok(self.engine.compile(&self.card().graph(Form::Sliding).with_output(LOGITS), self.model.weights()).await?)
    }

    /// The number of whole windows in a recording and the program's output for each, by the benchmark's preprocessing:
    /// what is timed, and compared with the reference and other runtimes.
    pub async fn raw(
        &self,
        program: &Program,
        recording: &Recording,
        features: Option<&Input>,
    ) -> Result<(usize, Vec<f32>), Error> {
        let card = self.card();
        let visual = self.visual(recording, features)?;
        let (footage, _) =
            self.footage(recording, features, 0, Rules::Benchmark, &mut async |_| ControlFlow::Continue(())).await?;
        let frames = (recording.frames as f64 / footage.pace()) as usize;
        let windows = Windows { first: 0, count: (frames + 1).saturating_sub(card.span()), hop: 1 };
        let mut logits = Vec::with_capacity(windows.count * program.output_length());
        let collect = async |chunk: &[f32]| {
            logits.extend_from_slice(chunk);
            ControlFlow::Continue(())
        };
        Slide { card, program, footage: &footage, visual: visual.as_ref() }.run(windows, collect).await?;
        Ok((windows.count, logits))
    }

    fn visual(&self, recording: &Recording, file: Option<&Input>) -> Result<Option<VisualFeatures>, Error> {
        let Some(wanted) = self.card().architecture.visual_input() else { return Ok(None) };
        let absent = || {
            let (model, name) = (&self.card().architecture, &recording.name);
            Error::Request(format!(
                "the {model} reads visual features, and there is no {name}.npy; --features names their folder"
            ))
        };
        Ok(Some(VisualFeatures::read(file.ok_or_else(absent)?, wanted)?))
    }

    /// The person as the model reads them, and the share of all the work that lifting them was.
    async fn footage(
        &self,
        recording: &Recording,
        file: Option<&Input>,
        person: usize,
        rules: Rules,
        progress: &mut impl AsyncFnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<(Footage, f64), Error> {
        // The usual lifter spends about as much on a frame as the usual graph network.
        const LIFTING: f64 = 0.5;
        let card = self.card();
        if let Some((map, notes)) = self.map(recording, file, person).await? {
            let mut footage = Map { fps: Footage::rate_of(recording, rules), ..map }.into_footage(card.fps);
            footage.notes = notes;
            return Ok((footage, 0.0));
        }
        if card.architecture.pose_input() != Some(PoseInput::Skeleton(Dims::Three)) {
            return Ok((Footage::in_pixels(recording, person, card.fps, rules)?, 0.0));
        }
        if let Some(footage) = Footage::in_depth(recording, person, card.fps, rules)? {
            return Ok((footage, 0.0));
        }
        let problem =
            "the model reads 3D poses and these are 2D; --lifter takes a MotionAGFormer checkpoint that lifts them";
        let lifter = self.lifter.as_ref().ok_or_else(|| Error::Request(problem.into()))?;
        let mut flat = Footage::in_pixels(recording, person, card.fps, rules)?;
        flat.notes.push(format!("the poses were lifted to 3D by {}", lifter.name));
        let none = no_rows(card);
        let report =
            async |share| progress(Progress { share: LIFTING * share, probabilities: &none, first_frame: 0 }).await;
        let lifted = lifter.lift(flat.track(), rules, report).await?;
        Ok((flat.with_track(lifted), LIFTING))
    }

    /// The paper ran its 2D skeleton models on ImViA in the live loop, and the others over plain windows.
    pub(super) fn runs_live(&self) -> bool {
        let architecture = &self.card().architecture;
        let flat = architecture.pose_input().is_some_and(|input| input != PoseInput::Skeleton(Dims::Three));
        flat && !matches!(architecture, Architecture::Fusion(_) | Architecture::Tcn(_) | Architecture::ActivityMap(_))
    }

    async fn live(
        &self,
        recording: &Recording,
        options: Options,
        mut progress: impl AsyncFnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Prediction, Error> {
        let (card, people) = (self.card(), recording.poses.tracks.len());
        let fall = card.classes.iter().find(|(_, name)| vocabulary::is_fall(name));
        let (fall, _) = fall.ok_or_else(|| Error::Request(format!("{} has no class for a fall", card.name)))?;
        let (mut rows, mut notes, none) = (live::empty_rows(recording.frames), Vec::new(), no_rows(card));
        for person in 0..people {
            let seen = Footage::in_pixels(recording, person, card.fps, Rules::Benchmark)?;
            let queue = fallscope_models::live::queue(seen.track(), recording.frames);
            let (length, span) = (queue.frames.len(), card.span());
            let footage = Footage::new(queue.track.clone(), length, card.fps, card.fps);
            let centres = Span::new(span / 2, span / 2 + (length + 1).saturating_sub(span));
            let report = async |_: &Probabilities, share: f64| {
                progress(Progress {
                    share: (person as f64 + share) / people as f64,
                    probabilities: &none,
                    first_frame: 0,
                })
                .await
            };
            let (slide, mut windows) =
                (Slide { card, program: &self.program, footage: &footage, visual: None }, none.clone());
            slide.append(&mut windows, centres, options.hop.get(), report).await?;
            live::add_person(&mut rows, &queue, span, &windows, fall);
            notes = seen.notes;
        }
        let window = Some(fallscope_models::live::FIRST_ROW);
        Ok(Prediction { classes: live::classes(), notes, ..self.prediction(recording, Rules::Benchmark, window, rows) })
    }
}
