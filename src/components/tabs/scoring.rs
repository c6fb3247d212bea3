//! The rules of scoring, and what to compare.

use fallscope_score::{Metric, Overlap, Protocol, ProtocolName, Settings};
use leptos::prelude::*;

use crate::{
    components::{
        fields::{Field, fields, or_unset, parse_into, shown, whole_into, word, word_into},
        header::models,
        widgets::{hint, part, plain},
    },
    state::use_app,
};

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The protocol with each of its settings, and the claimed figure.
pub fn protocol() -> AnyView {
    let name = Field::new(
        "Protocol",
        |c| c.scoring.protocol.name.to_string(),
        |c, text| {
            text.parse().map(|name| c.scoring.protocol = Protocol::named(name)).map_err(|error| error.to_string())
        },
    );
    let claim = Field::new(
        "Claimed figure",
        |c| shown(c.scoring.claim.as_ref()),
        |c, text| parse_into(&mut c.scoring.claim, text),
    );
    let tolerance = Field::new(
        "Tolerance in frames",
        |c| c.scoring.protocol.tolerance.to_string(),
        |c, text| whole_into(&mut c.scoring.protocol.tolerance, text),
    );
    let background = Field::new(
        "Background classes",
        |c| c.scoring.protocol.background.join(", "),
        |c, text| {
            c.scoring.protocol.background = items(text).map(Into::into).collect();
            Ok(())
        },
    );
    let thresholds = Field::new(
        "IoU thresholds",
        |c| c.scoring.protocol.thresholds.iter().map(Overlap::to_string).collect::<Vec<_>>().join(", "),
        |c, text| {
            let thresholds = items(text).map(str::parse::<Overlap>).collect::<Result<_, _>>();
            thresholds.map(|thresholds| c.scoring.protocol.thresholds = thresholds).map_err(|error| error.to_string())
        },
    );
    let averaging = Field::new(
        "Averaging",
        |c| word(c.scoring.protocol.averaging),
        |c, text| word_into(&mut c.scoring.protocol.averaging, text),
    );
    let classes = Field::new(
        "Macro classes",
        |c| word(c.scoring.protocol.class_set),
        |c, text| word_into(&mut c.scoring.protocol.class_set, text),
    );
    let unlabelled = Field::new(
        "Unlabelled truth",
        |c| word(c.scoring.protocol.unlabelled),
        |c, text| word_into(&mut c.scoring.protocol.unlabelled, text),
    );
    let events = Field::new(
        "Fall tolerance",
        |c| c.scoring.protocol.event_tolerance.to_string(),
        |c, text| whole_into(&mut c.scoring.protocol.event_tolerance, text),
    );
    let form = fields(vec![
        name.options(plain(ProtocolName::ALL)),
        claim.text("83.8 or f1@10=68.0"),
        tolerance.number(),
        background.text("none"),
        thresholds.text("10, 25, 50"),
        averaging.options(plain(["pooled", "per-recording"])),
        classes.options(plain(["truth", "seen"])),
        unlabelled.options(plain(["dropped", "masked", "background"])),
        events.number(),
    ]);
    part("Rules", vec![form, hint("Type a figure from a paper to see which protocol, if any, gives it.")])
}

/// The models to run side by side, and how to compare.
pub fn comparison() -> AnyView {
    let app = use_app();
    let switch = |(id, name): (String, String)| {
        let own = id.clone();
        let write = move |c: &mut crate::messages::Choices, text: &str| {
            c.models.retain(|model| *model != id);
            c.models.extend((!text.is_empty()).then(|| id.clone()));
            Ok(())
        };
        Field::new(format!("Run {name}"), move |c| shown(c.models.contains(&own).then_some("on")), write).switch()
    };
    let available = Memo::new(move |_| if app.catalogue.read().has_poses { models(app) } else { Vec::new() });
    let switches = move || available.get().into_iter().map(switch).collect_view();
    let rank = Field::new("Rank by", |c| shown(c.scoring.rank_by), |c, text| parse_into(&mut c.scoring.rank_by, text));
    let metrics = Signal::derive(move || {
        or_unset("Default", plain(Metric::all(&app.choices.read().scoring.protocol.thresholds)))
    });
    let intervals = Field::new(
        "Intervals for one",
        |c| shown(c.scoring.intervals.then_some("on")),
        |c, text| {
            c.scoring.intervals = !text.is_empty();
            Ok(())
        },
    );
    let agreement = Field::new(
        "Compare as annotators",
        |c| shown(c.scoring.agreement),
        |c, text| {
            c.scoring.agreement = (!text.is_empty()).then_some(Settings::AGREEMENT_MS);
            Ok(())
        },
    );
    let form = fields(vec![switches.into_any(), rank.options(metrics), intervals.switch(), agreement.switch()]);
    part(
        "Compare",
        vec![form, hint("Several models or prediction files give a leaderboard, with intervals and a paired test.")],
    )
}
