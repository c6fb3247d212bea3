//! The check that a GPU must pass: some drivers compile a shader and then give wrong numbers.

use std::sync::Arc;

use fallscope_graph::{Builder, Graph, Taps, Tensor, Weights};

use crate::{Engine, Error, Feed};

const FRAMES: usize = 6;
const CHANNELS: usize = 48;
const WINDOWS: usize = 11;
const TOLERANCE: f32 = 1e-4;

/// Runs a small network on both engines and compares.
pub async fn check(gpu: &Engine, cpu: &Engine) -> Result<(), String> {
    let (graph, weights) = network();
    let rows = wave(WINDOWS * FRAMES * CHANNELS);
    let answer = async |engine: &Engine| {
        let program = engine.compile(&graph, &weights).await?;
        program.start(&[Feed { rows: &rows, hop: FRAMES, step: 1 }], WINDOWS).finish().await
    };
    let reason = |error| if let Error::Gpu(reason) = error { reason } else { error.to_string() };
    compare(&answer(gpu).await.map_err(reason)?, &answer(cpu).await.map_err(reason)?)
}

/// Aligned and unaligned products, padding, a pool and a reduction, in few shaders: each delays the first result.
pub fn network() -> (Graph, Weights) {
    let graph = Builder::default();
    let x = graph.input("x", &[FRAMES, CHANNELS]);
    let x = (x.conv("conv", CHANNELS, &[Taps::centred(3)]) + x).gelu().max_pool(&[Taps::centred(3).strided(2)]);
    graph.output("y", x.linear("linear", 5).softmax(1));
    let graph = graph.finish();
    let filled = |shape: &[usize]| Arc::new(Tensor::new(shape, wave(shape.iter().product())));
    let weights = graph.params.iter().map(|param| (param.key.clone(), filled(&param.shape))).collect();
    (graph, weights)
}

pub fn wave(length: usize) -> Vec<f32> {
    (0..length).map(|i| (i * i % 61) as f32 / 122.0 - 0.25).collect()
}

fn compare(found: &[f32], expected: &[f32]) -> Result<(), String> {
    let wrong = found.iter().zip(expected).find(|&(a, b)| a.is_nan() || (a - b).abs() > TOLERANCE);
    wrong.map_or(Ok(()), |(a, b)| Err(format!("the GPU failed a known-answer check ({a} in place of {b})")))
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn rounding_passes_and_a_wrong_number_or_nan_fails() {
        assert!(compare(&[0.5, 0.250_001], &[0.5, 0.25]).is_ok());
        assert!(compare(&[0.5, 0.251], &[0.5, 0.25]).unwrap_err().contains("0.251 in place of 0.25"));
        assert!(compare(&[f32::NAN], &[0.5]).is_err());
    }
}
