//! The flags that `score` and `eval` share, and the settings that they stand for.

use std::path::Path;

use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use fallscope_core::{Ends, FrameRate, Gaps, vocabulary::is_no_label};

use fallscope_pipeline::evaluate::{
    ClassMap, Metric, Overlap, Overlaps, Protocol, ProtocolName, Roles, Settings, SideSettings, SplitFile, Unlabelled,
    Vote, Windows, parse_class_map, read_class_map,
};
use fallscope_pipeline::open::Input;

/// Parses one of two words.
fn either<T: Copy + Send + Sync + 'static>(choices: [(&'static str, T); 2]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(word, _)| word))
        .map(move |word| choices[usize::from(word != choices[0].0)].1)
}

const ENDS: [(&str, Ends); 2] = [("included", Ends::Included), ("excluded", Ends::Excluded)];

/// How to score.
#[derive(Args, Debug)]
pub struct ScoreFlags {
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    alignment: AlignmentFlags,
    #[command(flatten)]
    comparison: ComparisonFlags,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Protocol")]
struct RuleFlags {
    /// The rules of scoring: strict, safer, ms-tcn, tcn-2017 or imvia
    #[arg(long, value_name = "P", default_value_t)]
    protocol: ProtocolName,
    /// Classes to leave out of segments, or `none`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    background: Option<Vec<String>>,
    /// Count a prediction as right if the truth has its class within so many frames
    #[arg(long, value_name = "FRAMES")]
    tolerance: Option<usize>,
    /// The overlaps at which segments match [default: 10,25,50]
    #[arg(long, value_name = "IOU,...", value_delimiter = ',')]
    thresholds: Option<Vec<Overlap>>,
    /// What segment scores do with unlabelled truth: dropped, masked or background
    #[arg(long, value_name = "RULE")]
    unlabelled: Option<Unlabelled>,
    /// The frames that vote on a window's true label: 5, 15, or 5x3 for five frames three apart
    #[arg(long, value_name = "N")]
    vote: Option<Vote>,
    /// How far from a fall an alarm still finds it [default: 15]
    #[arg(long, value_name = "FRAMES")]
    fall_tolerance: Option<usize>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Alignment")]
struct AlignmentFlags {
    /// Score the recordings of one split: a file that lists them, or its name in the truth
    #[arg(long, value_name = "FILE|NAME")]
    split: Option<String>,
    /// Score only the recordings that have both truth and predictions
    #[arg(long)]
    common: bool,
    /// Move the predictions later by so many frames
    #[arg(long, value_name = "FRAMES", default_value_t, allow_negative_numbers = true)]
    offset: i64,
    /// Each prediction labels the centre of a window of so many frames
    #[arg(long, value_name = "FRAMES")]
    window: Option<usize>,
    /// Fit predictions of another length to the truth: drop the surplus, and count what is lacking as missed
    #[arg(long)]
    trim: bool,
    /// What the truth's unmarked frames are
    #[arg(long, value_parser = either([("other", Gaps::Other), ("unlabelled", Gaps::Unlabelled)]))]
    gaps: Option<Gaps>,
    /// Which of two overlapping spans counts, by their order in the file
    #[arg(long, value_parser = either([("first", Overlaps::First), ("last", Overlaps::Last)]))]
    overlaps: Option<Overlaps>,
    /// Rename predicted classes: OLD=NEW pairs, a file of such rows, or a built-in map such as safer-to-omnifall
    #[arg(long, value_name = "MAP")]
    map: Vec<String>,
    /// The same for the truth's classes
    #[arg(long, value_name = "MAP")]
    truth_map: Vec<String>,
    /// The rate of the frames that the predictions count
    #[arg(long, value_name = "N")]
    pred_fps: Option<FrameRate>,
    /// The same for the truth
    #[arg(long, value_name = "N")]
    truth_fps: Option<FrameRate>,
    /// The tier or subject that holds the predictions
    #[arg(long, value_name = "NAME")]
    pred_tier: Option<String>,
    /// The same for the truth
    #[arg(long, value_name = "NAME")]
    truth_tier: Option<String>,
    /// Whether predicted spans of frames include their end, where the file does not say
    #[arg(long, value_name = "ENDS", value_parser = either(ENDS))]
    pred_ends: Option<Ends>,
    /// The same for the truth
    #[arg(long, value_name = "ENDS", value_parser = either(ENDS))]
    truth_ends: Option<Ends>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Comparison")]
struct ComparisonFlags {
    /// Find the protocol that gives a printed figure, such as 83.8 or f1@10=68.0
    #[arg(long, value_name = "FIGURE")]
    claim: Option<String>,
    /// Order several submissions by macro-f1, accuracy, f1@N, edit or fall-f1
    #[arg(long, value_name = "METRIC")]
    rank_by: Option<Metric>,
    /// Give a single submission a bootstrap interval too
    #[arg(long)]
    intervals: bool,
    /// Seed the bootstrap and the paired test
    #[arg(long, value_name = "N", default_value_t)]
    seed: u32,
    /// Compare the two sides as annotators, whose boundaries agree within MS [default: 500]
    #[arg(long, value_name = "MS")]
    agreement: Option<Option<u32>>,
}

impl RuleFlags {
    fn protocol(&self) -> Protocol {
        let published = Protocol::named(self.protocol);
        let named = self.background.as_ref().map(|names| {
            names
                .iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !matches!(name.as_str(), "" | "none"))
                .collect()
        });
        let background: Vec<String> = named.unwrap_or(published.background);
        let declared = background.iter().any(|name| is_no_label(name)).then_some(Unlabelled::Background);
        Protocol {
            windows: published.windows.map(|windows| Windows { vote: self.vote, ..windows }),
            tolerance: self.tolerance.unwrap_or(published.tolerance),
            thresholds: self.thresholds.clone().unwrap_or(published.thresholds),
            unlabelled: self.unlabelled.or(declared).unwrap_or(published.unlabelled),
            event_tolerance: self.fall_tolerance.unwrap_or(published.event_tolerance),
            background,
            ..published
        }
    }
}

fn class_map(parts: &[String]) -> Result<Option<ClassMap>> {
    let mut map = ClassMap::default();
    for part in parts {
        let path = Path::new(part);
        map.extend(if path.is_file() { read_class_map(&Input::open(path)?)? } else { parse_class_map(part)? });
    }
    Ok((!parts.is_empty()).then_some(map))
}

/// The name of the split that `--split` means, and its file if it names one.
pub fn chosen_split(flag: Option<&str>) -> Result<(Option<String>, Option<SplitFile>)> {
    let path = flag.map(Path::new).filter(|path| path.is_file());
    let file = path.map(|path| anyhow::Ok(SplitFile::read(&Input::open(path)?)?)).transpose()?;
    Ok((file.as_ref().map(|file| file.name.as_str()).or(flag).map(Into::into), file))
}

impl ScoreFlags {
    /// The settings, and roles that hold the file of `--split` and are yet to be given the truth and the predictions.
    pub fn settings(&self) -> Result<(Settings, Roles)> {
        let Self { rules, alignment: flags, comparison } = self;
        let (split_name, split) = chosen_split(flags.split.as_deref())?;
        let settings = Settings {
            protocol: rules.protocol(),
            truth: SideSettings {
                fps: flags.truth_fps,
                tier: flags.truth_tier.clone(),
                ends: flags.truth_ends,
                map: class_map(&flags.truth_map)?,
            },
            predicted: SideSettings {
                fps: flags.pred_fps,
                tier: flags.pred_tier.clone(),
                ends: flags.pred_ends,
                map: class_map(&flags.map)?,
            },
            fps: None,
            offset: flags.offset,
            window: flags.window,
            trim: flags.trim,
            gaps: flags.gaps,
            overlaps: flags.overlaps,
            split: split_name,
            common: flags.common,
            claim: comparison.claim.clone(),
            rank_by: comparison.rank_by,
            intervals: comparison.intervals,
            seed: comparison.seed,
            agreement: comparison.agreement.map(|tolerance| tolerance.unwrap_or(Settings::AGREEMENT_MS)),
        };
        Ok((settings, Roles { split, ..Roles::default() }))
    }
}
