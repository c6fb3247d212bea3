//! One submission under several protocols.

use fallscope_core::LabelSet;

use crate::{
    Protocol, ProtocolName, ProtocolScores, Unlabelled,
    align::Recording,
    tally::{Rules, Tally},
};

/// The protocols that every report shows, the chosen one first. A background that the user named goes to the two
/// that leave one out by custom.
pub(crate) fn side_by_side(chosen: &Protocol) -> Vec<Protocol> {
    let published = |name| Protocol { thresholds: chosen.thresholds.clone(), ..Protocol::named(name) };
    let mut safer = published(ProtocolName::Safer);
    safer.windows = chosen.windows.filter(|_| chosen.name == ProtocolName::Safer).or(safer.windows);
    let segmenting = [ProtocolName::MsTcn, ProtocolName::Tcn2017].map(|name| match chosen.background.is_empty() {
        true => published(name),
        false => Protocol { background: chosen.background.clone(), ..published(name) },
    });
    let mut protocols = vec![chosen.clone()];
    let others = [published(ProtocolName::Strict), safer.clone(), Protocol { tolerance: 0, ..safer }];
    protocols.extend(others.into_iter().chain(segmenting).filter(|protocol| protocol != chosen));
    protocols
}

/// What else authors are known to do: leave out some class as background, or treat unlabelled rows in another way.
pub(crate) fn further(chosen: &Protocol, classes: &LabelSet) -> Vec<Protocol> {
    const MOST_CLASSES: usize = 64;
    let published = |name| Protocol { thresholds: chosen.thresholds.clone(), ..Protocol::named(name) };
    let mut protocols = Vec::new();
    let backgrounds = classes.names().iter().take(MOST_CLASSES).map(|class| vec![class.clone()]);
    for background in [Vec::new()].into_iter().chain(backgrounds) {
        let with = |name| Protocol { background: background.clone(), ..published(name) };
        protocols.extend([ProtocolName::MsTcn, ProtocolName::Tcn2017].map(with));
    }
    for unlabelled in [Unlabelled::Masked, Unlabelled::Background] {
        protocols
            .extend([ProtocolName::Strict, ProtocolName::Safer].map(|name| Protocol { unlabelled, ..published(name) }));
    }
    protocols
}

/// Scores each protocol, counting once for those that count alike. `known` is a protocol that was counted already.
pub(crate) fn score_each(
    protocols: &[Protocol],
    recordings: &[Recording],
    classes: &LabelSet,
    known: (&Protocol, &Tally),
) -> Vec<ProtocolScores> {
    let mut counted = vec![(Rules::new(known.0, classes), known.1.clone())];
    let all: Vec<_> = protocols.iter().map(|protocol| Rules::new(protocol, classes)).collect();
    let mut scored = Vec::new();
    for rules in &all {
        let protocol = rules.protocol;
        let serves =
            |(other, _): &(Rules, Tally)| other.counts_like(rules) && other.protocol.tolerance == protocol.tolerance;
        if !counted.iter().any(serves) {
            let mut kin: Vec<_> =
                all.iter().filter(|other| other.counts_like(rules)).map(|other| other.protocol).collect();
            kin.dedup_by_key(|protocol| protocol.tolerance);
            let tolerances: Vec<_> = kin.iter().map(|protocol| protocol.tolerance).collect();
            let tallies: Vec<_> =
                recordings.iter().map(|recording| rules.tally(recording, &tolerances, drop)).collect();
            let total = |at: usize| Tally::sum(tallies.iter().map(|tallies| &tallies[at]));
            counted.extend(kin.iter().enumerate().map(|(at, protocol)| (Rules::new(protocol, classes), total(at))));
        }
        let Some((_, total)) = counted.iter().find(|entry| serves(entry)) else { continue };
        let f1 = total.classes.iter().filter_map(|(class, counts)| {
            Some((classes.name((*class)?).to_owned(), rules.class_scores(counts.frames).0.f1?))
        });
        scored.push(ProtocolScores { protocol: protocol.clone(), scores: rules.scores(total), class_f1: f1.collect() });
    }
    scored
}
