//! ELAN's `.eaf`: tiers of annotations that point at time slots, or at the annotations of a parent tier.

use std::collections::{HashMap, HashSet};

use super::{
    Format, LabelError, Reading,
    builder::{Builder, Key},
    file::{File, url_stem},
    xml::{self, Element, Step},
};
use crate::table::excerpt;

enum Anchor {
    Slots([String; 2]),
    /// The parent's id, and that of the sibling before, where several divide one parent.
    Parent(String, Option<String>),
}

struct Annotation {
    id: String,
    anchor: Anchor,
    value: String,
    line: usize,
}

struct Tier {
    id: String,
    participant: String,
    annotations: Vec<Annotation>,
}

#[derive(Default)]
struct Document {
    /// The first linked file's stem, and where in that file the annotations' time starts, in milliseconds.
    media: Option<(String, f64)>,
    /// Milliseconds. A slot inside a subdivision may have no time.
    slots: HashMap<String, Option<f64>>,
    tiers: Vec<Tier>,
}

pub(super) fn read(file: &File) -> Reading {
    if !xml::has_root(file, "ANNOTATION_DOCUMENT") {
        return Ok(None);
    }
    let mut document = Document::default();
    xml::walk(file, |_, step| document.visit(step))?;
    document.time_free_slots();
    let spans = document.spans()?;

    let (name, origin) = document.media.as_ref().map_or((file.stem(), 0.0), |(name, origin)| (name, *origin));
    let mut builder = Builder::default();
    for tier in document.tiers.iter().filter(|tier| !tier.annotations.is_empty()) {
        let entry = builder.entry(Key { tier: &tier.id, subject: &tier.participant, ..Key::named(name) });
        // A tier made in segmentation mode has only empty values, and its name says what they mark.
        let is_one_class = tier.annotations.iter().all(|annotation| annotation.value.is_empty());
        for annotation in &tier.annotations {
            let seconds = spans[annotation.id.as_str()].map(|milliseconds| (milliseconds + origin) / 1000.0);
            builder.seconds(
                entry,
                if is_one_class { &tier.id } else { &annotation.value },
                seconds,
                annotation.line,
            )?;
        }
    }
    if builder.annotations.recordings.is_empty() {
        builder.entry(Key::named(name));
    }
    Ok(Some(builder.finish(Format::Elan)))
}

impl Document {
    fn visit(&mut self, step: Step) -> Result<(), LabelError> {
        match step {
            Step::Open(element) => self.open(element),
            Step::Close(element, text) => {
                let annotation = self.tiers.last_mut().and_then(|tier| tier.annotations.last_mut());
                if let Some(annotation) = annotation.filter(|_| element.name() == "ANNOTATION_VALUE") {
                    text.clone_into(&mut annotation.value);
                }
                Ok(())
            }
        }
    }

    fn open(&mut self, element: &Element) -> Result<(), LabelError> {
        let owned = |name| element.required(name).map(String::from);
        let optional = |name| element.attribute(name).map(|value| value.map(String::from));
        let milliseconds =
            |name| optional(name)?.map(|text| element.number::<i64>(&text).map(|ms| ms as f64)).transpose();
        let anchor = match element.name() {
            "ALIGNABLE_ANNOTATION" => Anchor::Slots([owned("TIME_SLOT_REF1")?, owned("TIME_SLOT_REF2")?]),
            "REF_ANNOTATION" => Anchor::Parent(owned("ANNOTATION_REF")?, optional("PREVIOUS_ANNOTATION")?),
            other => {
                match other {
                    "HEADER" if optional("TIME_UNITS")?.is_some_and(|units| units != "milliseconds") => {
                        return Err(element.error("the times are not in milliseconds; save the file again in ELAN"));
                    }
                    "MEDIA_DESCRIPTOR" if self.media.is_none() => {
                        let (name, origin) = (url_stem(&owned("MEDIA_URL")?), milliseconds("TIME_ORIGIN")?);
                        self.media = (!name.is_empty()).then(|| (name, origin.unwrap_or(0.0)));
                    }
                    "TIME_SLOT" => _ = self.slots.insert(owned("TIME_SLOT_ID")?, milliseconds("TIME_VALUE")?),
                    "TIER" => {
                        let participant = optional("PARTICIPANT")?.unwrap_or_default();
                        self.tiers.push(Tier { id: owned("TIER_ID")?, participant, annotations: Vec::new() });
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        let tier = self.tiers.last_mut().ok_or_else(|| element.error("the annotation is outside any tier"))?;
        tier.annotations.push(Annotation {
            id: owned("ANNOTATION_ID")?,
            anchor,
            value: String::new(),
            line: element.line,
        });
        Ok(())
    }

    /// Spreads slots without a time evenly along the chain of annotations that joins two timed slots, as ELAN draws them.
    fn time_free_slots(&mut self) {
        for tier in &self.tiers {
            let pairs = tier.annotations.iter().filter_map(|annotation| match &annotation.anchor {
                Anchor::Slots([from, to]) => Some((from, to)),
                Anchor::Parent(..) => None,
            });
            let mut next: HashMap<&String, &String> = pairs.clone().collect();
            for (from, to) in pairs {
                let Some(&Some(start)) = self.slots.get(from) else { continue };
                let (mut free, mut slot) = (Vec::new(), to);
                while let Some(following) = (self.slots.get(slot) == Some(&None)).then(|| next.remove(slot)).flatten() {
                    free.push(std::mem::replace(&mut slot, following));
                }
                let Some(&Some(end)) = self.slots.get(slot) else { continue };
                let step = (end - start) / (free.len() + 1) as f64;
                for (position, slot) in (1..).zip(free) {
                    self.slots.insert(slot.clone(), Some(start + step * f64::from(position)));
                }
            }
        }
    }

    /// The milliseconds of every annotation, by id.
    fn spans(&self) -> Result<HashMap<&str, [f64; 2]>, LabelError> {
        let (mut spans, mut timed) = (HashMap::new(), Vec::new());
        // For each parent, its children on each tier.
        let mut children: HashMap<&str, Vec<(usize, Vec<&Annotation>)>> = HashMap::new();
        let annotations =
            || self.tiers.iter().enumerate().flat_map(|(t, tier)| tier.annotations.iter().map(move |a| (t, a)));
        let mut ids = HashSet::new();
        for (tier, annotation) in annotations() {
            let fault = |problem: String| LabelError::at(annotation.line, problem);
            if !ids.insert(&annotation.id) {
                return Err(fault(format!("two annotations have the id `{}`", excerpt(&annotation.id))));
            }
            match &annotation.anchor {
                Anchor::Slots([from, to]) => {
                    let time = |slot: &String| {
                        let time = self.slots.get(slot).copied().flatten();
                        time.ok_or_else(|| fault(format!("time slot `{}` is missing or has no time", excerpt(slot))))
                    };
                    timed.push((annotation.id.as_str(), [time(from)?, time(to)?]));
                }
                Anchor::Parent(parent, _) => match children.entry(parent).or_default() {
                    tiers if tiers.last().is_none_or(|last| last.0 != tier) => tiers.push((tier, vec![annotation])),
                    tiers => tiers.last_mut().into_iter().for_each(|last| last.1.push(annotation)),
                },
            }
        }
        while let Some((id, [start, end])) = timed.pop() {
            spans.insert(id, [start, end]);
            for (_, siblings) in children.remove(id).unwrap_or_default() {
                let at = |position: usize| start + (end - start) * (position as f64 / siblings.len() as f64);
                timed.extend(
                    in_order(&siblings).enumerate().map(|(position, id)| (id, [at(position), at(position + 1)])),
                );
            }
        }
        match annotations().find(|(_, annotation)| !spans.contains_key(annotation.id.as_str())) {
            Some((_, lost)) => {
                Err(LabelError::at(lost.line, "the annotation refers to one that is missing or has no time"))
            }
            None => Ok(spans),
        }
    }
}

/// The ids of siblings, each after the one that it names as its previous.
fn in_order<'a>(siblings: &[&'a Annotation]) -> impl Iterator<Item = &'a str> + use<'a> {
    let previous = |annotation: &'a Annotation| match &annotation.anchor {
        Anchor::Parent(_, previous) => previous.as_deref(),
        Anchor::Slots(_) => None,
    };
    let mut after: HashMap<_, _> = siblings.iter().map(|sibling| (previous(sibling), sibling.id.as_str())).collect();
    std::iter::successors(after.remove(&None), move |&id| after.remove(&Some(id)))
}
