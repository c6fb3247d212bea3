//! The open files with their roles, what is stated about poses, and how models run.

use fallscope_pipeline::open::Setting;
use fallscope_score::words::counted;
use leptos::prelude::*;

use crate::{
    components::{
        fields::{Field, fields, or_unset, word, word_into},
        widgets::{FilePicker, hint, icon_button, icons, part, plain, select},
    },
    messages::{Choices, FileRow, ModelSetting, Opening},
    state::use_app,
};

/// Every open file.
pub fn files() -> AnyView {
    let app = use_app();
    let rows = move || app.catalogue.read().files.iter().cloned().map(file).collect_view();
    let more = move || {
        Some(app.catalogue.read().more_files)
            .filter(|&more| more > 0)
            .map(|more| hint(format!("And {}.", counted(more, "other"))))
    };
    view! {
        <div class="whole">
            <h3>"Files"</h3>
            <ul class="files" data-testid="files" tabindex="0">{rows}</ul>
            {more}
            <FilePicker text="Add files" class="button" id="add-files" opening=Opening::Add />
        </div>
    }
    .into_any()
}

fn file(FileRow { path, format, recordings, notes, role }: FileRow) -> AnyView {
    let app = use_app();
    let role = role.map(|role| {
        let options = [("truth", "Truth"), ("predictions", "Predictions"), ("context", "Left out")];
        let (options, own) = (Vec::from(options.map(|(value, text)| (value.into(), text.into()))), path.clone());
        let choose = move |text: String| {
            let mut chosen = role;
            if word_into(&mut chosen, &text).is_ok() {
                app.choose(|choices| choices.set_role(&own, chosen));
            }
        };
        select(format!("Role of {path}"), options.into(), word(role).into(), Box::new(choose))
    });
    let about = if recordings == 0 { format } else { format!("{format}, {}", counted(recordings, "recording")) };
    let (own, notes) = (path.clone(), notes.into_iter().map(hint).collect_view());
    let close = icon_button(icons::CLOSE, format!("Close {path}"), move || app.close(own.clone()));
    view! { <li><div><b>{path}</b> " " <span class="muted">{about}</span> {notes}</div> {role} {close}</li> }.into_any()
}

/// What can be stated about pose files, with what was assumed of the recording on view.
pub fn poses() -> AnyView {
    let app = use_app();
    let field = move |(setting, name): (Setting, &str)| {
        let field = Field::new(name, move |c| c.hint(setting), move |c, text| c.set_hint(setting, text));
        let unset = move || {
            let stage = app.stage.read();
            let assumed =
                stage.assumptions.iter().find(|assumed| assumed.setting == setting && !assumed.value.is_empty());
            assumed.map_or("As the file says".into(), |assumed| format!("{}, assumed", assumed.value))
        };
        match setting.choices() {
            choices if choices.is_empty() => field.text(Signal::derive(unset)),
            choices => field.options(Signal::derive(move || or_unset(&unset(), plain(&choices)))),
        }
    };
    let settings = [
        (Setting::Fps, "Frame rate"),
        (Setting::Size, "Image size"),
        (Setting::Layout, "Layout"),
        (Setting::Axes, "Array axes"),
        (Setting::Third, "Third number"),
        (Setting::Up, "Up axis"),
        (Setting::Units, "Units"),
        (Setting::Person, "Person"),
        (Setting::Labels, "Pickle's labels"),
    ];
    let reasons = move || {
        let (stage, scene) = (app.stage.read(), app.scene.get());
        let notes = scene.iter().flat_map(|scene| scene.notes.clone());
        stage.assumptions.iter().map(ToString::to_string).chain(notes).map(hint).collect_view()
    };
    part("Poses", vec![fields(settings.map(field).into()), reasons.into_any()])
}

/// The processor, the hop, and what a checkpoint does not say of itself.
pub fn model() -> AnyView {
    let app = use_app();
    let backend = Field::new("Processor", |c| word(c.backend), |c, text| word_into(&mut c.backend, text));
    let hop = Field::new(
        "Hop in frames",
        |c| c.hop.to_string(),
        |c, text| text.parse().map(|hop| c.hop = hop).map_err(|_| "the hop is a whole number from 1".into()),
    );
    let stated = |(setting, name, options): (ModelSetting, &str, &[&str])| {
        let field = Field::new(
            name,
            move |c| c.model_setting(setting),
            move |c: &mut Choices, text| c.set_model_setting(setting, text),
        );
        if options.is_empty() {
            field.text("As the file suggests")
        } else {
            field.options(or_unset("As the file suggests", plain(options)))
        }
    };
    let has_checkpoint = Memo::new(move |_| !app.catalogue.read().checkpoints.is_empty());
    let checkpoint = move || {
        let settings: [(_, _, &[&str]); 5] = [
            (ModelSetting::Dims, "Dimensions", &["2", "3"]),
            (ModelSetting::Stride, "Stride", &["1", "3"]),
            (ModelSetting::Labels, "Label set", &["safer", "wheelchair"]),
            (ModelSetting::FeatureRows, "Feature rows", &[]),
            (ModelSetting::Channels, "Channels", &[]),
        ];
        has_checkpoint.get().then(|| settings.map(stated))
    };
    let decided = move || app.processor.get().map(|processor| processor.settings.into_iter().map(hint).collect_view());
    let form = fields(vec![backend.options(plain(["auto", "gpu", "cpu"])), hop.number(), checkpoint.into_any()]);
    part(
        "Model",
        vec![form, hint("A hop above 1 computes only every so many windows, which is quicker."), decided.into_any()],
    )
}
