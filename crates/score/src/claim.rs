//! Looks for a claimed figure among the protocols.

use std::str::FromStr;

use fallscope_core::ParseError;
use serde::{Deserialize, Serialize};

use crate::{Metric, Protocol, ProtocolScores};

/// A figure as it was printed, which stands for everything that rounds to it.
pub(crate) struct Claim {
    text: String,
    metric: Option<Metric>,
    value: f64,
    /// Half of its last digit's place.
    rounding: f64,
}

impl FromStr for Claim {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (metric, figure) = text.split_once('=').map_or((None, text), |(metric, figure)| (Some(metric), figure));
        let digits = figure.trim().trim_end_matches('%').trim_end().replace(',', ".");
        let plain = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let number = digits.parse::<f64>().ok().filter(|&number| plain && number <= 100.0);
        let number = number.ok_or_else(|| ParseError::new(text, "a figure such as 83.8, 0.747 or f1@10=68.0"))?;
        let scale = if number > 1.0 || figure.contains('%') { 100.0 } else { 1.0 };
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(12));
        Ok(Self {
            text: text.trim().into(),
            metric: metric.map(str::parse).transpose()?,
            value: number / scale,
            rounding: 0.5 / scale / 10u64.pow(decimals as u32) as f64,
        })
    }
}

/// Which protocols give a claimed figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimCheck {
    /// The figure as it was typed.
    pub claimed: String,
    /// Every score that rounds to it.
    pub matches: Vec<ClaimedFigure>,
    /// The score that comes closest, if none does.
    pub nearest: Option<ClaimedFigure>,
}

/// One score under one protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimedFigure {
    /// The rules.
    pub protocol: Protocol,
    /// Which score.
    pub metric: Metric,
    /// Its value.
    pub value: f64,
}

impl Claim {
    /// Tries the `usual` protocols, and the `further` ones only if those fail: among many scores some match by chance.
    pub fn check(&self, usual: &[ProtocolScores], further: impl FnOnce() -> Vec<ProtocolScores>) -> ClaimCheck {
        let distance = |figure: &ClaimedFigure| (figure.value - self.value).abs();
        let fits = |figure: &ClaimedFigure| distance(figure) <= self.rounding + 1e-12;
        let mut figures = self.figures(usual);
        let nearest = figures.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).cloned();
        if !figures.iter().any(fits) {
            figures = self.figures(&further());
        }
        figures.retain(fits);
        ClaimCheck { claimed: self.text.clone(), nearest: nearest.filter(|_| figures.is_empty()), matches: figures }
    }

    fn figures(&self, scored: &[ProtocolScores]) -> Vec<ClaimedFigure> {
        let of_one = |ProtocolScores { protocol, scores, .. }: &ProtocolScores| -> Vec<_> {
            let metrics = self.metric.map_or_else(|| Metric::all(&protocol.thresholds), |metric| vec![metric]);
            let figure =
                |metric| Some(ClaimedFigure { protocol: protocol.clone(), metric, value: scores.get(metric)? });
            metrics.into_iter().filter_map(figure).collect()
        };
        scored.iter().flat_map(of_one).collect()
    }
}
