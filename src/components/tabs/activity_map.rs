//! The basis of the activity map, how it was chosen, and the map's files.

use fallscope_report::Figure;
use leptos::prelude::*;

use crate::{
    components::{
        picture::picture,
        widgets::{button, hint, part},
    },
    draw::activity_map::basis,
    messages::{Command, Export, Mapped},
    state::{App, use_app},
};

const STAGES: [&str; 3] = ["All candidates", "The 32 least correlated", "Those along the shortest path"];

/// Draws something of a map at a size.
type Draw = Box<dyn Fn(&Mapped, [f32; 2]) -> Figure>;

/// The buttons that save the map.
pub fn map_exports(app: App) -> Vec<AnyView> {
    vec![button("PNG", move || app.save_map()), button("NumPy", move || app.send(Command::Export(Export::Map)))]
}

fn drawn(class: &'static str, name: String, draw: Draw) -> AnyView {
    let app = use_app();
    let draw = move |size| app.scene.with(|scene| Some(draw(scene.as_ref()?.map.as_ref()?, size))).unwrap_or_default();
    view! { <div class=class role="img" aria-label=name>{picture(RwSignal::default(), draw)}</div> }.into_any()
}

/// One kind of matrix at each stage, under its caption.
fn matrices(title: &'static str, correlations: bool, captions: &[String], about: &'static str) -> AnyView {
    let matrix = |(stage, caption): (usize, &String)| {
        let draw = Box::new(move |mapped: &Mapped, size| basis::matrix(mapped, stage, correlations, size));
        let picture = drawn("figure", format!("{title}: {}", STAGES[stage]), draw);
        view! { <figure>{picture} <figcaption class="small"><b>{STAGES[stage]}</b> {caption.clone()}</figcaption></figure> }
    };
    let row = view! { <div class="matrices">{captions.iter().enumerate().map(matrix).collect_view()}</div> };
    part(title, vec![row.into_any(), hint(about)])
}

/// The tab.
pub fn activity_map() -> AnyView {
    let app = use_app();
    let captions = Memo::new(move |_| {
        let stages = app.scene.get()?.map.as_ref()?.stages.clone();
        let correlations = stages.iter().map(|own| format!("{} poses, mean {:.2}", own.count, own.mean_correlation));
        let paths = stages.iter().map(|own| format!("{} poses, path {:.2}", own.count, own.path_length));
        Some([correlations.collect::<Vec<_>>(), paths.collect()])
    });
    let content = move || {
        let Some([correlations, paths]) = captions.get() else {
            let about =
                "An activity map shows each frame as its distances to 32 fixed poses. A network reads the picture.";
            return vec![part("Activity map", vec![button("Make the map", move || app.show_map()), hint(about)])];
        };
        let poses = drawn("figure basis", "The 32 basis poses".into(), Box::new(basis::poses));
        let exports = view! { <div class="row" role="group" aria-label="Save the map">{map_exports(app)}</div> };
        vec![
            view! { <div class="whole"><h3>"The map's rows, from the top"</h3>{poses}</div> }.into_any(),
            matrices(
                "Correlation",
                true,
                &correlations,
                "Two poses whose distances rise and fall together (white) say the same thing twice, so pairs are \
                 removed until 32 are left.",
            ),
            matrices(
                "Distance",
                false,
                &paths,
                "Black is near. Putting like poses side by side darkens the diagonal, and makes the map smooth.",
            ),
            part(
                "Share the map",
                vec![
                    exports.into_any(),
                    hint(
                        "The NumPy file holds no poses, and can be opened and labelled here by itself. It is not \
                         anonymous: distances to known poses can reveal the pose.",
                    ),
                ],
            ),
        ]
    };
    content.into_any()
}
