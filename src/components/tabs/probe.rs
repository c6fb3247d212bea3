//! Two ways to question a model: withhold parts of what it sees, or make all of it worse.

use fallscope_report::{Colour, Paint, class_colour};
use leptos::prelude::*;

use crate::{
    components::{
        fields::{Field, fields, whole_into},
        picture::picture,
        widgets::{bar, button, class_name, hint, part},
    },
    draw::skeleton,
    logic::damage::part_of,
    messages::{Command, Explanation},
    state::use_app,
};

/// Which joints and moments the label at the playhead rests on.
pub fn explanation() -> AnyView {
    let app = use_app();
    let ask = button("Explain this frame", move || {
        app.playback.playing.set(false);
        app.send(Command::Explain(app.playback.frame.get_untracked()));
    });
    let about = hint("The model runs again with one part of the body missing, or with half a second held still.");
    part(
        "Why this label",
        vec![
            view! { <div class="row">{ask} {about}</div> }.into_any(),
            (move || app.explanation.get().map(drops)).into_any(),
        ],
    )
}

fn drops(Explanation { frame, fps, class, chance, parts, moments }: Explanation) -> AnyView {
    let row = |name: String, drop: f32| {
        let colour = if drop > 0.0 { class_colour(&class) } else { Colour::OTHER };
        bar(
            name.into_any(),
            colour.to_string(),
            (drop.abs() / chance).into(),
            format!("{:+}", (-drop * 100.0).round() as i32).into(),
        )
    };
    let (app, paint) = (use_app(), Paint::Fixed(class_colour(&class)));
    let shares: Vec<_> = parts.iter().map(|(_, drop)| drop / chance).collect();
    let body = picture(RwSignal::default(), move |size| {
        let weight = |joint| part_of(joint).map_or(0.0, |part| shares[part]);
        let stage = app.stage.read();
        stage.clip.as_ref().map_or_default(|clip| skeleton::weighed(clip, frame, weight, paint, size))
    });
    let offset = |edge: usize| fps.seconds(edge) - fps.seconds(frame);
    let parts = parts.into_iter().map(|(name, drop)| row(format!("no {name}"), drop)).collect_view();
    let moments = moments
        .into_iter()
        .map(|(span, drop)| row(format!("still {:+.1} to {:+.1} s", offset(span.start), offset(span.end)), drop));
    view! {
        <div class="explanation" data-testid="explanation">
            <p>{format!("Frame {frame} is ")} {class_name(&class)} {format!(" at {:.0} %. That changes by so many points with:", chance * 100.0)}</p>
            <div class="figure" role="img" aria-label="The pose, with larger discs on the joints that matter more">{body}</div>
            <ul class="bars wide">{parts}</ul>
            <ul class="bars wide">{moments.collect_view()}</ul>
        </div>
    }
    .into_any()
}

/// Sliders that make the poses worse.
pub fn damage_sliders() -> AnyView {
    let percent = |value| format!("{value} %");
    let kept = |skipped| if skipped == 0 { "all".into() } else { format!("1 in {}", skipped + 1) };
    fields(vec![
        Field::new("Noise", |c| c.damage.noise.to_string(), |c, text| whole_into(&mut c.damage.noise, text))
            .slider(0..=30, percent),
        Field::new("Lost joints", |c| c.damage.lost.to_string(), |c, text| whole_into(&mut c.damage.lost, text))
            .slider(0..=80, percent),
        Field::new(
            "Lower frame rate",
            |c| c.damage.skipped.to_string(),
            |c, text| whole_into(&mut c.damage.skipped, text),
        )
        .slider(0..=29, kept),
    ])
}

/// The same under their heading.
pub fn damage() -> AnyView {
    part(
        "Make the poses worse",
        vec![damage_sliders(), hint("The skeleton, the timeline and the scores follow as you drag.")],
    )
}
