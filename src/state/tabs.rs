//! The tabs of the results.

use fallscope_report::Topic;

/// One tab.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Classes,
    Confusion,
    Falls,
    Errors,
    Recordings,
    Protocols,
    Compare,
    Activity,
    Map,
    Probe,
    Alignment,
    Files,
}

impl Tab {
    /// Every tab in order, with its title.
    pub const ALL: [(Self, &str); 12] = [
        (Self::Classes, "Per class"),
        (Self::Confusion, "Confusion"),
        (Self::Falls, "Falls"),
        (Self::Errors, "Errors"),
        (Self::Recordings, "Recordings"),
        (Self::Protocols, "Protocols"),
        (Self::Compare, "Compare"),
        (Self::Activity, "Activity"),
        (Self::Map, "Map basis"),
        (Self::Probe, "Why this label"),
        (Self::Alignment, "Alignment"),
        (Self::Files, "Files and settings"),
    ];

    /// The parts of the report that it shows.
    pub fn topics(self) -> Vec<Topic> {
        match self {
            Self::Classes => vec![Topic::Classes, Topic::Summary],
            Self::Confusion => vec![Topic::Confusion],
            Self::Falls => vec![Topic::Falls],
            Self::Errors => vec![Topic::Errors],
            Self::Recordings => vec![Topic::Recordings],
            Self::Protocols => vec![Topic::Protocols, Topic::Published],
            Self::Compare => vec![Topic::Leaderboard, Topic::Agreement],
            Self::Alignment => vec![Topic::Statistics],
            Self::Files => vec![Topic::Inputs],
            Self::Activity | Self::Map | Self::Probe => Vec::new(),
        }
    }
}
