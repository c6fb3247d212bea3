//! Which processor is wanted, and which one runs.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The processor that the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    /// A hardware GPU for as long as it works, and otherwise the CPU.
    #[default]
    Auto,
    /// Any adapter, software ones included, or an error.
    Gpu,
    /// The CPU.
    Cpu,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |choice: &Self| choice.to_string().eq_ignore_ascii_case(text);
        let found = [Self::Auto, Self::Gpu, Self::Cpu].into_iter().find(named);
        found.ok_or_else(|| format!("`{text}` is no backend; choose auto, gpu or cpu"))
    }
}

/// The processor that runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Backend {
    /// WGSL kernels.
    Gpu {
        /// The adapter's name. Browsers may leave it empty.
        adapter: String,
        /// Whether the adapter is a CPU that imitates a GPU.
        software: bool,
    },
    /// SIMD kernels.
    Cpu {
        /// The instruction set.
        instructions: String,
        /// The most threads that a run uses.
        threads: usize,
        /// Why `auto` does not use a GPU.
        fallback: Option<String>,
    },
}

impl Backend {
    /// `WebGPU` or `CPU`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Gpu { .. } => "WebGPU",
            Self::Cpu { .. } => "CPU",
        }
    }

    /// Why `auto` does not use a GPU.
    pub fn fallback(&self) -> Option<&str> {
        match self {
            Self::Gpu { .. } => None,
            Self::Cpu { fallback, .. } => fallback.as_deref(),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = match self {
            Self::Gpu { adapter, software } => [adapter.clone(), if *software { "software" } else { "" }.into()],
            Self::Cpu { instructions, threads: 1, .. } => [instructions.clone(), "1 thread".into()],
            Self::Cpu { instructions, threads, .. } => [instructions.clone(), format!("{threads} threads")],
        };
        let details: Vec<_> = details.into_iter().filter(|detail| !detail.is_empty()).collect();
        f.write_str(self.name())?;
        if !details.is_empty() {
            write!(f, " ({})", details.join(", "))?;
        }
        self.fallback().map_or(Ok(()), |reason| write!(f, ", because {reason}"))
    }
}
