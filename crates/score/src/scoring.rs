//! Turns one aligned submission into its part of the report.

use std::collections::BTreeMap;

use fallscope_core::LabelSet;

use crate::{
    Agreement, ClassScores, Confusion, Disagreement, Group, Grouping, Problem, Protocol, RecordingScores, ScoreError,
    Scored, Settings, Submission, Windows,
    align::{Aligned, margins},
    claim::Claim,
    metrics::curve::curve,
    rows::{Piece, pieces, slot},
    tally::{Rules, Tally},
    variants,
    words::{counted, listed, number},
};

/// One submission, counted.
pub(crate) struct Scoring<'a> {
    aligned: &'a Aligned,
    classes: &'a LabelSet,
    rules: &'a Rules<'a>,
    pub tallies: Vec<Tally>,
    total: Tally,
    /// Rows by the [`slot`] of their true and of their predicted class.
    cells: Vec<Vec<u64>>,
}

impl<'a> Scoring<'a> {
    pub fn new(aligned: &'a Aligned, classes: &'a LabelSet, rules: &'a Rules) -> Self {
        let mut cells = vec![vec![0; classes.len() + 1]; classes.len() + 1];
        let mut count = |piece: Piece| cells[slot(piece.truth)][slot(piece.predicted)] += piece.span.len() as u64;
        let tally = |recording| rules.tally(recording, &[rules.protocol.tolerance], &mut count);
        let tallies: Vec<_> = aligned.recordings.iter().flat_map(tally).collect();
        Self { aligned, classes, rules, total: Tally::sum(&tallies), tallies, cells }
    }

    pub fn scored(
        &self,
        submission: &Submission,
        claim: Option<&Claim>,
        settings: &Settings,
    ) -> Result<Scored, ScoreError> {
        let (rules, recordings) = (self.rules, &self.aligned.recordings);
        let scores = rules.scores(&self.total);
        if scores.frames == 0 {
            let short = rules.protocol.windows.filter(|_| scores.unlabelled == 0);
            let hint = short.map(|windows| format!("; the recordings are shorter than a window of {}", windows.span));
            return Err(Problem::NothingLabelled { hint: hint.unwrap_or_default() }.into());
        }
        let under = |protocols: Vec<Protocol>| {
            variants::score_each(&protocols, recordings, self.classes, (rules.protocol, &self.total))
        };
        let protocols = under(variants::side_by_side(rules.protocol));
        let each = recordings.iter().zip(&self.tallies);
        let own_truth = self.disagreement();
        Ok(Scored {
            name: submission.name.clone(),
            description: submission.description.clone(),
            classes: self.classes(),
            confusion: self.confusion(),
            fall_curve: curve(recordings, rules),
            recordings: each
                .map(|(r, tally)| RecordingScores { name: r.name.clone(), scores: rules.scores(tally) })
                .collect(),
            groups: Grouping::ALL.into_iter().flat_map(|by| self.groups(by)).collect(),
            claim: claim
                .map(|claim| claim.check(&protocols, || under(variants::further(rules.protocol, self.classes)))),
            protocols,
            agreement: settings.agreement.map(|tolerance| Agreement::new(recordings, &rules.falls, tolerance)),
            notes: self.notes(own_truth.as_ref()),
            own_truth,
            alignment: self.aligned.alignment.clone(),
            scores,
        })
    }

    fn classes(&self) -> Vec<ClassScores> {
        let scores = self.total.classes.iter().filter_map(|(class, counts)| {
            let (frames, averaged) = self.rules.class_scores(counts.frames);
            let (name, segmental) = (self.classes.name((*class)?).into(), self.rules.segmental(&counts.segments));
            Some(ClassScores { name, support: frames.tp + frames.fn_, frames, averaged, segmental })
        });
        scores.collect()
    }

    fn confusion(&self) -> Confusion {
        let shown = || self.total.classes.keys().filter(|class| class.is_some()).map(|&class| slot(class));
        Confusion {
            counts: shown().map(|truth| shown().map(|predicted| self.cells[truth][predicted]).collect()).collect(),
            unpredicted: shown().map(|truth| self.cells[truth][slot(None)]).collect(),
        }
    }

    fn groups(&self, by: Grouping) -> Vec<Group> {
        let mut members: BTreeMap<&String, Vec<&Tally>> = BTreeMap::new();
        for (recording, tally) in self.aligned.recordings.iter().zip(&self.tallies) {
            recording.groups(by).iter().for_each(|name| members.entry(name).or_default().push(tally));
        }
        if members.values().all(|tallies| tallies.len() == self.tallies.len()) {
            return Vec::new();
        }
        let group = |(name, tallies): (&String, Vec<&Tally>)| Group {
            by,
            name: name.clone(),
            recordings: tallies.len(),
            scores: self.rules.scores(&Tally::sum(tallies)),
        };
        members.into_iter().map(group).collect()
    }

    /// Compares the submission's own truth with the rows that the scored truth gives for the same windows or frames.
    fn disagreement(&self) -> Option<Disagreement> {
        let mut found = None;
        for recording in &self.aligned.recordings {
            let Some(own) = &recording.own_truth else { continue };
            let vote = self.rules.protocol.windows.and_then(|windows| windows.vote);
            let protocol =
                Protocol { windows: recording.span.map(|span| Windows { span, vote }), ..self.rules.protocol.clone() };
            let rows = Rules::new(&protocol, self.classes).rows(recording);
            let sum = found.get_or_insert(Disagreement { rows: 0, differing: 0, first: None });
            sum.rows += rows.frames.len() as u64;
            for piece in pieces(&rows.truth, &own.slice(rows.frames)).iter().filter(|p| p.truth != p.predicted) {
                sum.differing += piece.span.len() as u64;
                sum.first.get_or_insert_with(|| recording.place(&rows, piece.span));
            }
        }
        found
    }

    fn notes(&self, own_truth: Option<&Disagreement>) -> Vec<String> {
        let (mut notes, alignment) = (self.aligned.notes.clone(), &self.aligned.alignment);
        if let Some(Disagreement { rows, differing, first: Some(first) }) = own_truth {
            notes.push(format!(
                "The truth inside the predictions disagrees with the given truth in {} of {}, first at frame {} of `{}`. \
                 The given truth was scored.",
                number(*differing),
                counted(*rows, "row"),
                first.span.start,
                first.recording
            ));
        }
        for (side, map) in [("true", &alignment.truth_map), ("predicted", &alignment.predicted_map)] {
            notes.extend(map.as_ref().map(|map| format!("The {side} classes went through the map `{map}`.")));
        }
        if alignment.offset != 0 {
            let way = if alignment.offset < 0 { "earlier" } else { "later" };
            notes.push(format!(
                "The predictions were moved {} {way}.",
                counted(alignment.offset.unsigned_abs(), "frame")
            ));
        }
        let windowed = self.aligned.recordings.iter().find_map(|recording| Some((recording.span?, recording.voted)));
        match windowed.filter(|&(span, _)| self.rules.protocol.windows.is_none_or(|windows| windows.span != span)) {
            Some((span, false)) if self.rules.protocol.windows.is_none() => notes.push(format!(
                "Each prediction labels the centre of a window of {span} frames, so the first {} and last {} frames of \
                 a recording are missed. `--protocol safer` scores only the windows.",
                margins(span).0,
                margins(span).1
            )),
            Some((span, _)) => notes.push(format!("The rows are windows of {span} frames, each at its centre frame.")),
            None => {}
        }
        let true_classes =
            self.total.classes.iter().filter(|(_, counts)| counts.frames.fn_ > 0).filter_map(|(class, _)| *class);
        let lacked: Vec<_> =
            true_classes.filter(|class| !self.aligned.offered.contains(class)).map(|c| self.classes.name(c)).collect();
        if !lacked.is_empty() {
            notes.push(format!("True classes that the predictions lack, which score 0: {}.", listed(&lacked)));
        }
        if self.total.edit_skipped {
            notes.push("A recording has too many segments on both sides for an edit score.".into());
        }
        notes
    }
}
