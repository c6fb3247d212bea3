//! SAFER's tolerance: a row's truth is rewritten to its prediction if a nearby row's truth is that class.

use fallscope_core::Span;

use crate::rows::{Piece, slot};

/// Visits the labelled pieces in order, with the truth rewritten wherever the predicted class is true within
/// `tolerance` rows.
pub(crate) fn forgive(pieces: &[Piece], tolerance: usize, classes: usize, mut visit: impl FnMut(Piece)) {
    if tolerance == 0 {
        return pieces.iter().copied().filter(|piece| piece.truth.is_some()).for_each(visit);
    }
    // For each piece, the row from which the next true run of its predicted class excuses it.
    let (mut excused, mut from) = (vec![0; pieces.len()], vec![usize::MAX; classes + 1]);
    for (piece, excused) in pieces.iter().zip(&mut excused).rev() {
        *excused = from[slot(piece.predicted)];
        if piece.truth.is_some() {
            from[slot(piece.truth)] = piece.span.start.saturating_sub(tolerance);
        }
    }
    // For each class, the row until which its last true run excuses it.
    let mut until = vec![0; classes + 1];
    for (&piece, excused) in pieces.iter().zip(excused).filter(|(piece, _)| piece.truth.is_some()) {
        let Span { start, end } = piece.span;
        until[slot(piece.truth)] = end + tolerance;
        let first = until[slot(piece.predicted)].clamp(start, end);
        let last = excused.clamp(first, end);
        for (start, end, truth) in
            [(start, first, piece.predicted), (first, last, piece.truth), (last, end, piece.predicted)]
        {
            if start < end {
                visit(Piece { span: Span::new(start, end), truth, ..piece });
            }
        }
    }
}
