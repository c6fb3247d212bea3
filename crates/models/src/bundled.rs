//! The trained models that come with Fallscope. Their files are in `weights/`.

/// A model that comes with Fallscope.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    /// What `--model` takes.
    pub name: &'static str,
    /// One line on what it is.
    pub summary: &'static str,
    /// Its file's name.
    pub file: &'static str,
    /// Its file. The page fetches that when the model is first chosen.
    #[cfg(not(target_arch = "wasm32"))]
    pub bytes: &'static [u8],
}

macro_rules! bundled {
    ($name:literal, $summary:literal) => {
        Bundled {
            name: $name,
            summary: $summary,
            file: concat!($name, ".safetensors"),
            #[cfg(not(target_arch = "wasm32"))]
            bytes: include_bytes!(concat!("../weights/", $name, ".safetensors")),
        }
    };
}

/// Every bundled model, the default first.
pub static ALL: &[Bundled] = &[
    bundled!("tcn", "Fallscope's own network, for any layout, image size and frame rate, on files or live"),
    bundled!("cnn1d", "The SAFER benchmark's CNN1D: two convolutions over two seconds of poses"),
    bundled!("stgcnpp", "A narrow ST-GCN++: graph convolutions along the body and through two seconds"),
    bundled!("activity-map-2d", "SE-ResNetV2 on a picture of each frame's distances to 32 poses, for camera poses"),
    bundled!("activity-map-3d", "The same for 3D poses, as in the activity-map paper"),
];

/// The bundled model of this name.
pub fn find(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|model| model.name.eq_ignore_ascii_case(name))
}
