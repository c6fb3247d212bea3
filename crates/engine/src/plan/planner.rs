//! Collects a plan's tensors, constants and steps.

use std::{collections::HashMap, sync::Arc};

use fallscope_graph::Tensor;

use super::{Axis, Count, Kernel, MOST_AXES, OUT, Place, Step, Target, WEIGHT, step::Reach, view::View};
use crate::network::Finish;

pub struct Planner {
    pub target: Target,
    /// How many samples the views of the next steps hold.
    pub samples: Count,
    pub granule: usize,
    /// The length of each tensor.
    pub tensors: Vec<Count>,
    pub constants: Vec<Arc<Tensor>>,
    pub steps: Vec<Step>,
    /// Dense copies of views, so that all readers share one.
    copies: HashMap<View, View>,
    /// Packed copies of weights.
    pub packed: HashMap<View, View>,
    /// Weights at Winograd's points.
    pub transformed: HashMap<View, View>,
}

/// A step's operands, each with a stride for every axis of the output.
pub struct Operands<'a> {
    pub out: &'a View,
    pub x: &'a View,
    pub weight: Option<&'a View>,
    pub finish: &'a Finish<View>,
    /// For the output's first axes.
    pub reach: &'a [Option<Reach>],
}

impl Planner {
    pub fn new(target: Target) -> Self {
        let (tensors, constants, steps, copies, packed, transformed) = Default::default();
        Self { target, samples: Count::WINDOWS, granule: 1, tensors, constants, steps, copies, packed, transformed }
    }

    /// Plans some steps on samples that are not windows.
    pub fn with_samples<T>(&mut self, samples: Count, plan: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.samples, samples);
        let result = plan(self);
        self.samples = before;
        result
    }

    pub fn tensor(&mut self, shape: &[usize]) -> View {
        self.tensors.push(self.samples.times(shape.iter().product()));
        View::whole(Place::Slot(self.tensors.len() - 1), shape)
    }

    pub fn constant(&mut self, tensor: impl Into<Arc<Tensor>>) -> View {
        let tensor = tensor.into();
        let known = self.constants.iter().position(|own| Arc::ptr_eq(own, &tensor));
        let view = View::whole(Place::Constant(known.unwrap_or(self.constants.len())), &tensor.shape);
        self.constants.extend(known.is_none().then_some(tensor));
        view
    }

    /// A constant's elements in row-major order.
    pub fn values(&self, view: &View) -> Option<Vec<f32>> {
        let Place::Constant(id) = view.place else { return None };
        let mut values = Vec::with_capacity(view.shape.iter().product());
        view.read(&self.constants[id].data, &mut values);
        Some(values)
    }

    /// Writes `x`, finished, to `out`.
    pub fn copy(&mut self, x: &View, finish: &Finish<View>, out: &View) {
        let x = &x.broadcast(&out.shape);
        self.steps.push(Operands { out, x, weight: None, finish, reach: &[] }.step(Kernel::Map, self.samples));
    }

    /// `x`, finished, as a new tensor.
    pub fn map(&mut self, x: &View, finish: &Finish<View>, shape: &[usize]) -> View {
        let out = self.tensor(shape);
        self.copy(x, finish, &out);
        out
    }

    /// `view`, copied unless each sample is contiguous from `axis` on.
    pub fn dense_from(&mut self, view: &View, axis: usize) -> View {
        if view.is_dense_from(axis) {
            return view.clone();
        }
        if let Some(copy) = self.copies.get(view).filter(|copy| self.holds_all_samples(copy)) {
            return copy.clone();
        }
        let copy = match self.values(view) {
            Some(values) => self.constant(Tensor::new(&view.shape[..], values)),
            None => self.map(view, &Finish::NONE, &view.shape),
        };
        self.copies.insert(view.clone(), copy.clone());
        copy
    }

    fn holds_all_samples(&self, view: &View) -> bool {
        match view.place {
            Place::Slot(id) => self.tensors[id] == self.samples.times(view.pitch),
            Place::Constant(_) => true,
        }
    }

    /// `view` with contiguous channels.
    pub fn dense_rows(&mut self, view: &View) -> View {
        self.dense_from(view, view.last_axis())
    }

    pub fn reshape(&mut self, view: &View, shape: &[usize]) -> View {
        view.reshaped(shape).or_else(|| self.dense_from(view, 0).reshaped(shape)).expect("any shape fits a dense view")
    }

    /// `view` as the start of a tensor, one sample right after the other.
    pub fn own_tensor(&mut self, view: &View) -> View {
        let fits = view.offset == 0 && view.is_dense_from(0) && view.pitch == view.shape.iter().product();
        if fits { view.clone() } else { self.map(view, &Finish::NONE, &view.shape) }
    }
}

impl Operands<'_> {
    /// The step that computes these samples, with as few axes as its kernel allows.
    pub fn step(&self, kernel: Kernel, samples: Count) -> Step {
        let shape = &self.out.shape;
        let finish = self.finish.map(|view| view.broadcast(shape));
        let (scale, shift, addend) = (finish.scale.as_ref(), finish.shift.as_ref(), finish.addend.as_ref());
        let views = [Some(self.out), Some(self.x), self.weight, scale, shift, addend];
        let axis = |axis: usize| Axis {
            length: Count::fixed(shape[axis]),
            strides: views.map(|view| view.map_or(0, |view| view.strides[axis])),
            reach: self.reach.get(axis).copied().flatten(),
        };
        let outer = Axis { length: samples, strides: views.map(|view| view.map_or(0, |view| view.pitch)), reach: None };
        let mut axes: Vec<Axis> = [outer].into_iter().chain((0..shape.len() - 1).map(axis)).collect();
        let image = if let Kernel::Splat(..) = kernel { axes.split_off(axes.len() - 2) } else { Vec::new() };
        axes.retain(|axis| axis.length != Count::fixed(1) || axis.reach.is_some());

        let mut columns = axis(shape.len() - 1);
        // Element-wise work on a single channel goes along the axis before it.
        if kernel == Kernel::Map && columns.length.first == 1 && self.reach.iter().all(Option::is_none) {
            columns = axes.pop_if(|axis| axis.length.is_fixed() && axis.strides[OUT] == 1).unwrap_or(columns);
        }
        if matches!(kernel, Kernel::Map | Kernel::Product(_)) && columns.length.first > 1 {
            while let Some(wider) =
                axes.last().and_then(|axis| axis.merged(&columns)).filter(|own| own.length.is_fixed())
            {
                columns = wider;
                axes.pop();
            }
        }
        let (batch, rows) = match kernel {
            Kernel::Product(_) | Kernel::Winograd(..) => {
                let (batch, rows) = axes.into_iter().partition(|axis| axis.strides[WEIGHT] != 0);
                (merge(batch), merge(rows))
            }
            Kernel::Splat(..) => (merge(axes), image),
            Kernel::Map | Kernel::Lines(..) | Kernel::Distances(_) => {
                let mut batch = merge(axes);
                let rows = batch.split_off(batch.len().saturating_sub(MOST_AXES));
                (batch, rows)
            }
        };
        let operands = views.map(|view| view.map(|view| (view.place, view.offset)));
        Step { kernel, operands, batch, rows, columns, activation: finish.activation }
    }
}

fn merge(mut axes: Vec<Axis>) -> Vec<Axis> {
    axes.dedup_by(|inner, outer| outer.merged(inner).map(|both| *outer = both).is_some());
    axes
}
