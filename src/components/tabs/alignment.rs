//! How the predictions are brought to the truth: frames, recordings and classes. Each change is scored at once.

use fallscope_core::{LabelSet, vocabulary::NO_LABEL};
use fallscope_score::{ClassMap, ClassPair, Role};
use leptos::prelude::*;

use crate::{
    components::{
        fields::{Field, fields, or_unset, parse_into, shown, whole_into, word, word_into},
        widgets::{hint, part, plain},
    },
    messages::{Choices, Outcome},
    state::use_app,
};

/// The classes of one side that get a field.
const LISTED: usize = 60;

/// The frames' form and each side's.
pub fn parts() -> Vec<AnyView> {
    vec![frames(), side(Role::Truth, "The truth"), side(Role::Predictions, "The predictions")]
}

fn frames() -> AnyView {
    let app = use_app();
    let offset = Field::new(
        "Offset in frames",
        |c| c.scoring.offset.to_string(),
        |c, text| whole_into(&mut c.scoring.offset, text),
    );
    let window = Field::new("Window", |c| shown(c.scoring.window), |c, text| parse_into(&mut c.scoring.window, text));
    let gaps = Field::new("Unmarked frames", |c| word(c.scoring.gaps), |c, text| word_into(&mut c.scoring.gaps, text));
    let overlaps = Field::new(
        "Overlapping spans",
        |c| word(c.scoring.overlaps),
        |c, text| word_into(&mut c.scoring.overlaps, text),
    );
    let split =
        Field::new("Split", |c| shown(c.scoring.split.as_ref()), |c, text| parse_into(&mut c.scoring.split, text));
    let trim = Field::new(
        "Fit to the truth's length",
        |c| shown(c.scoring.trim.then_some("on")),
        |c, text| {
            c.scoring.trim = !text.is_empty();
            Ok(())
        },
    );
    let common = Field::new(
        "Only shared recordings",
        |c| shown(c.scoring.common.then_some("on")),
        |c, text| {
            c.scoring.common = !text.is_empty();
            Ok(())
        },
    );
    let form = fields(vec![
        offset.number(),
        window.text("one row a frame"),
        gaps.options(or_unset("As the file says", plain(["other", "unlabelled"]))),
        overlaps.options(or_unset("Ask", plain(["first", "last"]))),
        split.options(Signal::derive(move || or_unset("Every recording", plain(&app.catalogue.read().splits)))),
        trim.switch(),
        common.switch(),
    ]);
    part("Frames", vec![form, hint("A positive offset moves the predictions later. Reports record every choice.")])
}

fn side(role: Role, title: &'static str) -> AnyView {
    let app = use_app();
    let fps = Field::new(
        "Frame rate",
        move |c| shown(c.scoring.side(role).fps),
        move |c, text| parse_into(&mut c.scoring.side_mut(role).fps, text),
    );
    let tier = Field::new(
        "Tier",
        move |c| shown(c.scoring.side(role).tier.as_ref()),
        move |c, text| parse_into(&mut c.scoring.side_mut(role).tier, text),
    );
    let ends = Field::new(
        "A span's end is",
        move |c| word(c.scoring.side(role).ends),
        move |c, text| word_into(&mut c.scoring.side_mut(role).ends, text),
    );
    let map_name = move |c: &Choices| shown(c.scoring.side(role).map.as_ref().map(|map| &map.name));
    let map = Field::new("Class map", map_name, move |c, text| {
        c.scoring.side_mut(role).map = ClassMap::named(text);
        Ok(())
    });
    let built_in: Vec<_> = ClassMap::built_in().into_iter().map(|map| map.name).collect();
    let maps = Signal::derive(move || {
        let own = Some(map_name(&app.choices.read())).filter(|name| !name.is_empty() && !built_in.contains(name));
        or_unset("As the vocabularies call for", plain(own.iter().chain(&built_in)))
    });
    let form = fields(vec![
        fps.text("as its file says"),
        tier.options(Signal::derive(move || or_unset("The only one", plain(&app.catalogue.read().tiers)))),
        ends.options(or_unset("As the file says", plain(["included", "excluded"]))),
        map.options(maps),
        class_fields(role),
    ]);
    part(title, vec![form])
}

/// One field for each of a side's classes, which says what it is scored as.
fn class_fields(role: Role) -> AnyView {
    let app = use_app();
    let pairs = move |role| -> Vec<ClassPair> {
        match &*app.outcome.read() {
            Outcome::Scored(scores) => scores
                .alignment
                .iter()
                .flat_map(|alignment| match role {
                    Role::Truth => alignment.truth_classes.clone(),
                    _ => alignment.predicted_classes.clone(),
                })
                .collect(),
            Outcome::Stopped { classes, .. } => classes[usize::from(role != Role::Truth)]
                .iter()
                .map(|name| ClassPair { from: name.clone(), to: name.clone() })
                .collect(),
            _ => Vec::new(),
        }
    };
    let own = Memo::new(move |_| pairs(role));
    let targets = Memo::new(move |_| {
        let all = [pairs(Role::Truth), pairs(Role::Predictions)].concat();
        let names = all
            .iter()
            .map(|pair| &*pair.to)
            .chain(all.iter().map(|pair| &*pair.from))
            .chain(["fall", "other", NO_LABEL]);
        LabelSet::from_names(names).map_or_default(|classes| plain(classes.names()))
    });
    let names = Memo::new(move |_| own.read().iter().take(LISTED).map(|pair| pair.from.clone()).collect::<Vec<_>>());
    let field = move |name: String| {
        let (label, from) = (format!("{name} counts as"), name.clone());
        let read = move |_: &Choices| shown(own.read().iter().find(|pair| pair.from == from).map(|pair| &pair.to));
        let write = move |c: &mut Choices, to: &str| {
            let edit = ClassMap { name: ClassMap::CUSTOM.into(), pairs: vec![(name.clone(), to.into())] };
            c.scoring.side_mut(role).map.get_or_insert_default().extend(edit);
            Ok(())
        };
        Field::new(label, read, write).options(targets)
    };
    (move || names.get().into_iter().map(field).collect_view()).into_any()
}
