//! Timelines as the eye meets them: one block for each run, or for each pixel where runs are narrower than that.

use fallscope_core::{ClassId, Segment, Span, Timeline};

use super::viewport::Viewport;

/// A run, from `left` to `right` in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub left: f64,
    pub right: f64,
    pub class: ClassId,
}

/// The runs in view. Each is at least a pixel wide and hides those under it, so the work follows the width and not
/// the number of runs.
pub fn blocks(timeline: &Timeline, view: Viewport, width: f64) -> Vec<Block> {
    let mut rest = timeline.segments_in(Span::new(view.start as usize, view.frame(1.0).ceil() as usize));
    let pixel = |frame: usize| (view.share(frame as f64) * width).round();
    let mut blocks: Vec<Block> = Vec::new();
    while let Some(&Segment { span, class }) = rest.first() {
        let left = pixel(span.start).min(width - 1.0).max(blocks.last().map_or(0.0, |last| last.right));
        let right = pixel(span.end).max(left + 1.0).min(width);
        match blocks.last_mut() {
            Some(last) if last.class == class && last.right == left => last.right = right,
            _ => blocks.push(Block { left, right, class }),
        }
        if right >= width {
            break;
        }
        rest = &rest[rest.partition_point(|next| pixel(next.span.end) <= right).max(1)..];
    }
    blocks
}

/// The labelled frames of `truth` at which `predicted` says something else or nothing, under their true class.
pub fn disagreements(truth: &Timeline, predicted: &Timeline) -> Timeline {
    let mut wrong = Timeline::default();
    for (span, label) in truth.runs() {
        for (part, guess) in predicted.slice(span).runs() {
            wrong.push(label.filter(|_| guess != label), part.len());
        }
    }
    wrong
}

/// The nearest run that starts after `frame`, or before it, in any of the timelines.
pub fn neighbour<'a>(timelines: impl Iterator<Item = &'a Timeline>, frame: usize, forwards: bool) -> Option<Span> {
    let nearest = timelines.filter_map(|timeline| {
        let runs = timeline.segments();
        if forwards {
            runs.get(runs.partition_point(|run| run.span.start <= frame))
        } else {
            runs[..runs.partition_point(|run| run.span.start < frame)].last()
        }
    });
    nearest.map(|run| run.span).min_by_key(|span| span.start.abs_diff(frame))
}

#[cfg(test)]
mod tests {
    use super::{super::timeline, *};

    #[test]
    fn runs_become_blocks_cut_to_the_view() {
        let found = blocks(&timeline("000.11"), Viewport { start: 1.0, length: 4.0, total: 6.0 }, 40.0);
        let found: Vec<_> = found.iter().map(|block| (block.left, block.right, block.class.0)).collect();
        assert_eq!(found, [(0.0, 20.0, 0), (30.0, 40.0, 1)]);
    }

    #[test]
    fn flicker_gives_no_more_blocks_than_pixels() {
        let flicker: Timeline = (0..100_000).map(|frame| Some(ClassId(frame as u16 % 7))).collect();
        let found = blocks(&flicker, Viewport::whole(100_000), 300.0);
        assert!(found.len() <= 300);
        assert_eq!(found.iter().map(|block| block.right - block.left).sum::<f64>(), 300.0);
    }

    #[test]
    fn one_frame_in_a_million_still_shows_even_at_the_end() {
        let lone: Timeline = [(None, 999_999), (Some(ClassId(4)), 1)].into_iter().collect();
        let expected = Block { left: 99.0, right: 100.0, class: ClassId(4) };
        assert_eq!(blocks(&lone, Viewport::whole(1_000_000), 100.0), [expected]);
    }

    #[test]
    fn only_labelled_frames_can_be_wrong() {
        assert_eq!(disagreements(&timeline("00.1111"), &timeline("0121.1")), timeline(".0..1.1"));
    }

    #[test]
    fn the_nearest_start_of_any_timeline_is_next() {
        let both = [timeline("0....0.."), timeline("...00..0")];
        assert_eq!(neighbour(both.iter(), 3, true), Some(Span::new(5, 6)));
        assert_eq!(neighbour(both.iter(), 3, false), Some(Span::new(0, 1)));
        assert_eq!(neighbour(both.iter(), 7, true), None);
    }
}
