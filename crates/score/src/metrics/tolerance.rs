//! SAFER's tolerance: a row's truth is rewritten to its prediction if a nearby row's truth is that class.

use std::collections::BTreeMap;

use fallscope_core::Span;

use crate::rows::Piece;

/// The labelled pieces, with the truth rewritten wherever the predicted class is true within `tolerance` rows.
pub(crate) fn forgiven(pieces: &[Piece], tolerance: usize) -> Vec<Piece> {
    if tolerance == 0 {
        return pieces.iter().copied().filter(|piece| piece.truth.is_some()).collect();
    }
    // For each piece, where its predicted class is next true.
    let (mut next, mut starts) = (vec![None; pieces.len()], BTreeMap::new());
    for (piece, next) in pieces.iter().zip(&mut next).rev() {
        *next = piece.predicted.and_then(|class| starts.get(&Some(class)).copied());
        starts.insert(piece.truth, piece.span.start);
    }
    let (mut forgiven, mut ends) = (Vec::with_capacity(pieces.len()), BTreeMap::new());
    for (&piece, next) in pieces.iter().zip(next).filter(|(piece, _)| piece.truth.is_some()) {
        let Span { start, end } = piece.span;
        let last = ends.get(&piece.predicted).filter(|_| piece.truth != piece.predicted);
        let from = last.map_or(start, |&last: &usize| (last + tolerance).clamp(start, end));
        let to = next.map_or(end, |next: usize| next.saturating_sub(tolerance).clamp(from, end));
        let parts = [(start, from, piece.predicted), (from, to, piece.truth), (to, end, piece.predicted)];
        let parts = parts.into_iter().filter(|(start, end, _)| start < end);
        forgiven.extend(parts.map(|(start, end, truth)| Piece { span: Span::new(start, end), truth, ..piece }));
        ends.insert(piece.truth, end);
    }
    forgiven
}
