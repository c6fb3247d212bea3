//! `fallscope-train` as its users run it, on a small made-up dataset.

mod families;
mod maps;
mod runs;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use fallscope_formats::npy;
use fallscope_models::Model;

const FRAMES: usize = 120;
const CNN1D: &str = "family = 'cnn1d'\nchannels = 'neck-motion'\nframes = 48\nconvs = [4]\nhidden = 8";
const WINDOWS: &str = "[sampling.windows]\ngroup = 20\nmirror = true\nnoise = 0.5";

/// A folder with `data/`, in which three subjects each stand in one recording and lie in another, and `features/`.
struct Workshop(tempfile::TempDir);

impl Workshop {
    fn new() -> Self {
        const ACROSS: [f32; 17] =
            [0., 3., -3., 7., -7., 18., -18., 23., -23., 24., -24., 11., -11., 11., -11., 11., -11.];
        const UP: [f32; 17] = [70., 73., 73., 71., 71., 50., 50., 22., 22., -3., -3., 0., 0., -42., -42., -82., -82.];
        let shop = Self(tempfile::tempdir().unwrap());
        ["data/poses", "features"].iter().for_each(|folder| fs::create_dir_all(shop.path(folder)).unwrap());
        let mut recordings = "recording,subject,fps,layout,frames,width,height\n".to_owned();
        let mut labels = "recording,first_frame,last_frame,label\n".to_owned();
        for (subject, class) in (1..=3).flat_map(|subject| [(subject, "stand"), (subject, "lie_down")]) {
            let (name, lying) = (format!("{class}-{subject}-cam{}", 1 + subject / 3), class == "lie_down");
            let pose = |frame: usize| {
                let sway = 0.1 * (frame as f32 / (4 + subject) as f32).sin();
                let (sin, cos) = (sway + if lying { 1.5 } else { 0.0 }).sin_cos();
                let point = move |(x, up): (f32, f32)| {
                    [320.0 + 2.0 * (x * cos + up * sin), 240.0 + 2.0 * (x * sin - up * cos), 0.9]
                };
                ACROSS.into_iter().zip(UP).flat_map(point)
            };
            let poses: Vec<f32> = (0..FRAMES).flat_map(pose).collect();
            shop.write(&format!("data/poses/{name}.npy"), npy::write(&[FRAMES, 17, 3], &poses));
            let feature = |index: usize| (index as f32).sin() * 0.2 + f32::from(index % 2 == usize::from(lying));
            shop.write(
                &format!("features/{name}.npy"),
                npy::write(&[FRAMES, 8], &(0..FRAMES * 8).map(feature).collect::<Vec<_>>()),
            );
            recordings += &format!("{name},s{subject},25,coco17,{FRAMES},640,480\n");
            labels += &format!("{name},0,{},{class}\n", FRAMES - 1);
        }
        shop.write("data/recordings.csv", recordings);
        shop.write("data/labels.csv", labels);
        shop
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn recipe(&self, top: &str, architecture: &str, sampling: &str) {
        // CNN1D's dense layer overshoots at the rate that lets the others learn in a few steps.
        let rate = if architecture.contains("convs") { 0.005 } else { 0.02 };
        let optimiser = format!("[optimiser]\nrate = {rate}\nclip = 2.0");
        self.write(
            "recipe.toml",
            format!("version = 1\n{top}\n{optimiser}\n{sampling}\n[architecture]\n{architecture}"),
        );
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fallscope-train"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("RUST_BACKTRACE", "0");
        command
    }

    fn fit(&self, flags: &str) -> Command {
        let mut command = self.command(format!("fit recipe.toml data --out model.safetensors {flags}").trim());
        command.args((!flags.contains("--backend")).then_some("--backend=cpu"));
        command
    }

    /// Trains, and returns the model with what was said on the way.
    fn trained(&self, flags: &str) -> (Model, String) {
        let Output { status, stderr, .. } = self.fit(flags).output().unwrap();
        let said = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{said}");
        (Model::from_bytes(&fs::read(self.path("model.safetensors")).unwrap()).unwrap(), said)
    }

    /// The message of a run that must fail.
    fn refusal(&self, flags: &str) -> String {
        let Output { status, stderr, .. } = self.fit(flags).output().unwrap();
        let said = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(1), "{said}");
        said
    }
}
