//! A plan's pipelines and buffers on the device.

use wgpu::BufferUsages;

use super::{Buffer, Gpu, parameters, source};
use crate::{
    feed::Rows,
    plan::{OUT, Place, Plan, ROLES, Step, X},
    program::Pass,
};

/// WebGPU's default limit on workgroups along one dimension.
const MOST_GROUPS: usize = 65_535;

pub struct Resident {
    /// One for each step, as are the bind groups.
    pipelines: Vec<wgpu::ComputePipeline>,
    bind_groups: Vec<wgpu::BindGroup>,
    constants: Vec<Buffer>,
    /// Every step's shapes, for a pass of `windows`.
    parameters: Buffer,
    windows: usize,
    /// They hold a pass of up to `room` windows.
    slots: Vec<Buffer>,
    room: usize,
}

/// The bindings of every shader: the operands in order, then the step's shapes.
pub fn layout(device: &wgpu::Device, software: bool) -> wgpu::BindGroupLayout {
    let entries: [_; ROLES + 1] = std::array::from_fn(|binding| {
        let ty = match binding {
            ROLES if !software => wgpu::BufferBindingType::Uniform,
            _ => wgpu::BufferBindingType::Storage { read_only: binding != OUT },
        };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding: binding as u32, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl Resident {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Self {
        let upload = |values: &[f32]| {
            let buffer = storage(gpu, values.len());
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
            buffer
        };
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        Self {
            pipelines: plan
                .steps
                .iter()
                .map(|step| gpu.pipeline(source::of(step, gpu.block(step), gpu.software)))
                .collect(),
            bind_groups: Vec::new(),
            constants: plan.constants.iter().map(|constant| upload(constant)).collect(),
            parameters: gpu.buffer(plan.steps.len() * parameters::WORDS, usage),
            windows: 0,
            slots: Vec::new(),
            room: 0,
        }
    }

    /// Queues a pass, whose outputs go to `staging` from value `offset` on.
    pub fn submit(&mut self, gpu: &Gpu, pass: &Pass, feeds: &[Rows<'_>], staging: &Buffer, offset: usize) {
        let (plan, windows) = (&pass.prepared.plan, pass.computed());
        if self.room < windows {
            self.room = (2 * windows).min(pass.prepared.capacity * pass.prepared.most_joined);
            self.slots.clear();
            self.slots.extend(plan.slot_lengths(self.room).map(|length| storage(gpu, length)));
            self.bind_groups =
                plan.steps.iter().enumerate().map(|(number, step)| self.bind(gpu, number, step)).collect();
        }
        if std::mem::replace(&mut self.windows, windows) != windows {
            let words: Vec<u32> =
                plan.steps.iter().flat_map(|step| parameters::of(step, windows, gpu.block(step))).collect();
            gpu.queue.write_buffer(&self.parameters, 0, bytemuck::cast_slice(&words));
        }
        for (rows, slot, length) in pass.inputs(feeds) {
            let mut values = vec![0.0; length];
            rows.stage(pass.windows.clone(), &mut values);
            gpu.queue.write_buffer(&self.slots[slot], 0, bytemuck::cast_slice(&values));
        }

        // One window of a heavy network is several submissions.
        let most_work = gpu.submission_work() * windows.div_ceil(pass.prepared.capacity) as u64;
        let mut steps = plan.steps.iter().zip(&self.pipelines).zip(&self.bind_groups).peekable();
        loop {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let (mut dispatches, mut work) = (encoder.begin_compute_pass(&Default::default()), 0);
            while let Some(((step, pipeline), bind_group)) = steps.next_if(|_| work <= most_work) {
                let groups = parameters::workgroups(step, windows, gpu.block(step));
                let lines = groups.div_ceil(MOST_GROUPS);
                dispatches.set_pipeline(pipeline);
                dispatches.set_bind_group(0, bind_group, &[]);
                dispatches.dispatch_workgroups(groups.div_ceil(lines) as u32, lines as u32, 1);
                work += step.work(windows);
            }
            drop(dispatches);
            let last = steps.peek().is_none();
            if last {
                let (start, size) = (4 * offset as u64, 4 * pass.outputs() as u64);
                encoder.copy_buffer_to_buffer(&self.slots[plan.output], 0, staging, start, size);
            }
            gpu.queue.submit([encoder.finish()]);
            if last {
                return;
            }
        }
    }

    fn bind(&self, gpu: &Gpu, number: usize, step: &Step) -> wgpu::BindGroup {
        let bytes = 4 * parameters::WORDS as u64;
        let entries: [_; ROLES + 1] = std::array::from_fn(|binding| {
            // `x` stands in for operands that the step lacks.
            let resource = match step.operands.get(binding).and_then(|operand| operand.or(step.operands[X])) {
                Some((Place::Slot(id), _)) => self.slots[id].as_entire_binding(),
                Some((Place::Constant(id), _)) => self.constants[id].as_entire_binding(),
                None => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: &self.parameters,
                    offset: number as u64 * bytes,
                    size: wgpu::BufferSize::new(bytes),
                }),
            };
            wgpu::BindGroupEntry { binding: binding as u32, resource }
        });
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &gpu.layout, entries: &entries })
    }
}

/// Whole vectors, so that a shader can read its last values.
fn storage(gpu: &Gpu, length: usize) -> Buffer {
    gpu.buffer(length.next_multiple_of(4), BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
}
