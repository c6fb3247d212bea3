//! Computes once what overlapping windows have in common.
//!
//! A position of a window equals that of the neighbouring windows, at the same moment, as long as nothing that it
//! depends on is padding or differs by position. Those positions form a *stream* along the recording. Only the
//! positions before and after them, the *head* and the *tail*, are computed for each window.

use std::{collections::HashMap, ops::Range};

use fallscope_graph::Taps;

use super::{Count, Spacing, Variant, depth_first, planner::Planner, view::View};
use crate::network::{Finish, Kind, Layer, Network, Source};

/// A layer's result for all windows.
#[derive(Clone)]
enum Value {
    /// One sample for each window, or a constant.
    Own(View),
    Shared(Shared),
}

/// Position `inner.start + i` of window `w` is sample `w·hop + i·step` of the stream, whose axis 0 has length 1.
#[derive(Clone)]
struct Shared {
    stream: View,
    hop: usize,
    step: usize,
    inner: Range<usize>,
    head: Option<View>,
    tail: Option<View>,
}

/// A source of a layer, and how an output position reads its axis 0: by taps, or as a whole that all positions share.
type Read = (Value, Option<Taps>);

struct Sharer<'p> {
    planner: &'p mut Planner,
    spectral: bool,
    /// Windows' positions that have been put together from several parts.
    joined: HashMap<Vec<View>, View>,
}

/// Adds the steps of a whole network, and gives its inputs and its output.
pub fn lower(planner: &mut Planner, network: &Network, variant: &Variant) -> (Vec<View>, View) {
    let mut sharer = Sharer { planner, spectral: variant.spectral, joined: HashMap::new() };
    let inputs = network.input_shapes.iter().zip(&variant.spacings);
    let (views, inputs): (Vec<View>, Vec<Value>) = inputs.map(|(shape, &spacing)| sharer.input(shape, spacing)).unzip();
    let mut values: Vec<Option<Value>> = Vec::new();
    let value = |values: &[Option<Value>], planner: &mut Planner, source: &Source| match source {
        Source::Layer(id) => values[*id].clone().expect("a layer that is read stays"),
        Source::Constant(tensor) => Value::Own(planner.constant(tensor.clone())),
    };
    while let Some(layer) = network.layers.get(values.len()) {
        let first = values.len();
        let sliced = sharer.planner.target.depth_first && variant.spacings.iter().all(|&own| own == Spacing::Apart);
        if let Some(run) = sliced.then(|| depth_first::run_from(network, first)).flatten() {
            let mut outside = |source: &Source| {
                let inside = matches!(source, Source::Layer(id) if *id >= first);
                let value = (!inside).then(|| value(&values, sharer.planner, source))?;
                Some(sharer.whole(&value))
            };
            let layers = network.layers[run.clone()].iter().flatten();
            let outside: Vec<Vec<_>> = layers.map(|layer| layer.sources().map(&mut outside).collect()).collect();
            values.resize(run.end - 1, None);
            values.push(Some(Value::Own(depth_first::lower(sharer.planner, network, run, &outside))));
            continue;
        }
        let result = layer.as_ref().map(|layer| {
            if let Kind::Input(number) = layer.kind {
                return inputs[number].clone();
            }
            let sources = layer.sources().map(|source| value(&values, sharer.planner, source)).collect();
            sharer.layer(layer, sources)
        });
        values.push(result);
    }
    let output = value(&values, sharer.planner, &network.output);
    (views, sharer.whole(&output))
}

impl Shared {
    fn length(&self) -> usize {
        self.inner.end + self.tail.as_ref().map_or(0, |tail| tail.shape[0])
    }

    /// The stream from position `first` on, with `count` positions `distance` apart in each sample.
    fn stream_from(&self, first: usize, count: usize, distance: usize) -> View {
        let stride = self.step * self.stream.pitch;
        let offset = self.stream.offset + (first - self.inner.start) * stride;
        View { offset, ..self.stream.with_axis(0, count, distance * stride) }
    }

    /// Each window's share of these positions in the head, the stream and the tail.
    fn parts(&self, positions: Range<usize>) -> [Option<View>; 3] {
        let within = |part: Range<usize>| Some(overlap(&part, &positions)).filter(|own| !own.is_empty());
        let end = self.inner.end;
        [
            within(0..self.inner.start).zip(self.head.as_ref()).map(|(own, head)| head.slice(0, own)),
            within(self.inner.clone())
                .map(|own| View { pitch: self.hop * self.stream.pitch, ..self.stream_from(own.start, own.len(), 1) }),
            within(end..self.length())
                .zip(self.tail.as_ref())
                .map(|(own, tail)| tail.slice(0, own.start - end..own.end - end)),
        ]
    }

    /// These positions alone, if some of them are shared.
    fn slice(&self, positions: Range<usize>) -> Option<Self> {
        let inner = Some(overlap(&self.inner, &positions)).filter(|own| !own.is_empty())?;
        let ([head, _, tail], stream) = (self.parts(positions.clone()), self.stream_from(inner.start, 1, 1));
        Some(Self { stream, inner: inner.start - positions.start..inner.end - positions.start, head, tail, ..*self })
    }
}

impl Value {
    fn length(&self) -> usize {
        match self {
            Self::Own(view) => view.shape[0],
            Self::Shared(shared) => shared.length(),
        }
    }
}

impl Sharer<'_> {
    fn input(&mut self, shape: &[usize], spacing: Spacing) -> (View, Value) {
        let Spacing::Overlapping { hop, step } = spacing else {
            let view = self.planner.tensor(shape);
            return (view.clone(), Value::Own(view));
        };
        let row = [&[1], &shape[1..]].concat();
        let stream = self.planner.with_samples(stream_length(shape[0], hop, step), |planner| planner.tensor(&row));
        (stream.clone(), Value::Shared(Shared { stream, hop, step, inner: 0..shape[0], head: None, tail: None }))
    }

    /// These positions of each window.
    fn positions(&mut self, value: &Value, positions: Range<usize>) -> View {
        let parts: Vec<View> = match value {
            Value::Own(view) => return view.slice(0, positions),
            Value::Shared(shared) => shared.parts(positions).into_iter().flatten().collect(),
        };
        if let [part] = &parts[..] {
            return part.clone();
        }
        self.joined.entry(parts).or_insert_with_key(|parts| self.planner.concat(0, parts, &Finish::NONE)).clone()
    }

    fn whole(&mut self, value: &Value) -> View {
        self.positions(value, 0..value.length())
    }

    fn layer(&mut self, layer: &Layer, sources: Vec<Value>) -> Value {
        if let Some(value) = self.shared(layer, &sources).or_else(|| self.covering_conv(layer, &sources)) {
            return value;
        }
        let views = sources.iter().map(|source| self.whole(source)).collect();
        Value::Own(compute(self.planner, layer, views, None, layer.shape[0]))
    }

    /// The layer as a stream with a head and a tail, if that saves work.
    fn shared(&mut self, layer: &Layer, sources: &[Value]) -> Option<Value> {
        if let (Kind::Gather(0, positions), [Value::Shared(x)]) = (&layer.kind, sources) {
            let range = positions[0].map(|first| first..first + positions.len())?;
            return range.clone().map(Some).eq(positions.iter().copied()).then(|| x.slice(range))?.map(Value::Shared);
        }
        let read =
            |(number, source): (usize, &Value)| Some((source.clone(), time_taps(layer, number, source.length())?));
        let reads: Vec<Read> = sources.iter().enumerate().map(read).collect::<Option<_>>()?;
        let (inner, hop, step) = self.common_positions(&reads, layer.shape[0])?;
        // Winograd's form does a whole picture for about what a third of it costs otherwise, and suits no edges.
        if let (Kind::Conv(taps), Value::Shared(x)) = (&layer.kind, &sources[0])
            && self.planner.has_winograd(taps, &layer.shape, x.stream.shape[x.stream.last_axis()])
            && 3 * (layer.shape[0] - inner.len() + hop) > layer.shape[0]
        {
            return None;
        }

        let stream_view = |(source, taps): &Read| match (source, taps) {
            (Value::Shared(own), Some(taps)) => {
                own.stream_from(inner.start * taps.stride - taps.padding, taps.size, taps.dilation)
            }
            (Value::Own(constant), Some(_)) => constant.slice(0, inner.start..inner.start + 1),
            (Value::Own(constant), None) => constant.clone(),
            (Value::Shared(_), None) => unreachable!("only constants are read whole"),
        };
        let (views, taps) = (reads.iter().map(stream_view).collect(), reads[0].1.map(|taps| Taps::unpadded(taps.size)));
        let samples = stream_length(inner.len(), hop, step);
        let stream = self.planner.with_samples(samples, |planner| compute(planner, layer, views, taps, 1));
        let [head, tail] = [0..inner.start, inner.end..layer.shape[0]].map(|own| self.edge(layer, &reads, own));
        Some(Value::Shared(Shared { stream, hop, step, inner, head, tail }))
    }

    /// The output positions that read only what windows share, with the hop and step of their stream.
    fn common_positions(&self, reads: &[Read], length: usize) -> Option<(Range<usize>, usize, usize)> {
        let (mut inner, mut spacing) = (0..length, None);
        for read in reads {
            match read {
                (Value::Shared(own), Some(taps)) if taps.padding <= taps.dilation * (taps.size - 1) => {
                    let end = (own.inner.end + taps.padding).checked_sub(taps.dilation * (taps.size - 1))?;
                    let start = own.inner.start + taps.padding;
                    inner = overlap(&inner, &(start.div_ceil(taps.stride)..end.div_ceil(taps.stride)));
                    let own = (own.hop, own.step * taps.stride);
                    if *spacing.get_or_insert(own) != own {
                        return None;
                    }
                }
                (Value::Own(view), Some(Taps::POINT)) if view.is_constant() => {
                    inner = overlap(&inner, &longest_run(&self.planner.values(view)?, length));
                }
                (Value::Own(view), None) if view.is_constant() => {}
                _ => return None,
            }
        }
        spacing.filter(|&(hop, _)| inner.len() > hop).map(|(hop, step)| (inner, hop, step))
    }

    /// Some output positions of each window, from just the positions that they read.
    fn edge(&mut self, layer: &Layer, reads: &[Read], outputs: Range<usize>) -> Option<View> {
        let last = outputs.clone().next_back()?;
        let view = |(source, taps): &Read| match taps {
            Some(taps) => {
                let end = last * taps.stride + taps.dilation * (taps.size - 1) + 1 - taps.padding;
                let start = (outputs.start * taps.stride).saturating_sub(taps.padding);
                self.positions(source, start..end.min(source.length()))
            }
            None => self.whole(source),
        };
        let views = reads.iter().map(view).collect();
        let taps =
            reads[0].1.map(|taps| Taps { padding: taps.padding.saturating_sub(outputs.start * taps.stride), ..taps });
        Some(compute(self.planner, layer, views, taps, outputs.len()))
    }

    /// A convolution over the whole window as a sum over the stream, the head and the tail, which stay where they are.
    fn covering_conv(&mut self, layer: &Layer, sources: &[Value]) -> Option<Value> {
        let (Kind::Conv(taps), Value::Shared(x)) = (&layer.kind, &sources[0]) else { return None };
        if taps[..] != [Taps::unpadded(x.length())] || layer.finish.addend.is_some() {
            return None;
        }
        let mut views = sources[1..].iter().map(|source| self.whole(source)).collect::<Vec<_>>().into_iter();
        let weight = self.planner.reshape(&views.next()?, &[layer.shape[1], x.stream.shape[1], x.length()]);
        let finish = layer.finish.map(|_| views.next().expect("a view for each source"));
        let [head, inner, tail] = x.parts(0..x.length());
        let mut parts = vec![(inner?, x.inner.start)];
        parts.extend([head.zip(Some(0)), tail.zip(Some(x.inner.end))].into_iter().flatten());

        let mut sum = None;
        if self.spectral && x.hop == 1 {
            sum = self.planner.spectral_conv(&x.stream, x.step, &weight.slice(2, x.inner.clone()), &finish.scale);
            parts.drain(..usize::from(sum.is_some()));
        }
        if parts.is_empty() {
            return Some(Value::Own(self.planner.map(&sum?, &Finish { scale: None, ..finish }, &layer.shape)));
        }
        for (number, (part, first)) in parts.iter().enumerate() {
            let rest = if number + 1 == parts.len() { finish.clone() } else { Finish::NONE };
            let finish = Finish { scale: finish.scale.clone(), addend: sum, ..rest };
            let (weight, taps) = (weight.slice(2, *first..first + part.shape[0]), [Taps::unpadded(part.shape[0])]);
            sum = Some(self.planner.conv(part, &weight, &taps, &finish, &layer.shape));
        }
        sum.map(Value::Own)
    }
}

/// Computes `length` positions of a layer from a view of each source, perhaps with other taps along time.
pub fn compute(planner: &mut Planner, layer: &Layer, mut views: Vec<View>, time: Option<Taps>, length: usize) -> View {
    let mut rest = views.split_off(layer.operands.len()).into_iter();
    let finish = layer.finish.map(|_| rest.next().expect("a view for each source"));
    let mut kind = layer.kind.clone();
    if let (Kind::Conv(taps) | Kind::MaxPool(taps), Some(time)) = (&mut kind, time) {
        taps[0] = time;
    }
    planner.layer(&kind, &views, &finish, &[&[length], &layer.shape[1..]].concat())
}

/// How the layer reads axis 0 of a source, as in [`Read`], or `None` if it mixes positions in some other way.
pub fn time_taps(layer: &Layer, source: usize, length: usize) -> Option<Option<Taps>> {
    let same = (length == layer.shape[0]).then_some(Taps::POINT);
    match &layer.kind {
        _ if layer.shape.len() < 2 => None,
        _ if source >= layer.operands.len() => Some(same),
        Kind::Copy => Some(same),
        Kind::Conv(_) | Kind::Splat(_) | Kind::Distances if source > 0 => Some(None),
        Kind::Conv(taps) | Kind::MaxPool(taps) => Some(Some(taps[0])),
        Kind::Einsum(sum) => match [&sum.a, &sum.b][source].iter().position(|&letter| letter == sum.out[0]) {
            Some(axis) => (axis == 0).then_some(same),
            None => Some(None),
        },
        Kind::Lines(_, axis) | Kind::Mean(axis) | Kind::Concat(axis) | Kind::Gather(axis, _) => {
            (*axis > 0).then_some(same)
        }
        Kind::Neighbours(_) => (layer.shape.len() > 2).then_some(same),
        Kind::Permute(order) => (order[0] == 0).then_some(same),
        Kind::Splat(_) | Kind::Distances | Kind::Reshape => same.map(Some),
        Kind::Input(_) => None,
    }
}

fn stream_length(positions: usize, hop: usize, step: usize) -> Count {
    Count { first: (positions - 1) * step + 1, each: hop, granule: 1 }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// The longest run of equal rows.
fn longest_run(values: &[f32], rows: usize) -> Range<usize> {
    let rows: Vec<&[f32]> = values.chunks(values.len() / rows).collect();
    let runs = rows.chunk_by(|a, b| a == b).scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
    runs.max_by_key(Range::len).unwrap_or(0..0)
}
