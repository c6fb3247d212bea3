//! A plan's pipelines and buffers on the device.

use wgpu::BufferUsages;

use super::{Buffer, Gpu, source};
use crate::{
    feed::Rows,
    plan::{Place, Plan, ROLES},
    program::Pass,
};

/// WebGPU's default limit on workgroups along one dimension.
const MOST_GROUPS: usize = 65_535;

pub struct Resident {
    pipelines: Vec<wgpu::ComputePipeline>,
    constants: Vec<Buffer>,
    /// The number of windows in the current pass, which is all that a shader learns at run time.
    windows: Buffer,
    /// The windows that the slots have room for.
    room: usize,
    slots: Vec<Buffer>,
    bind_groups: Vec<wgpu::BindGroup>,
}

impl Resident {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Self {
        let upload = |values: &[f32]| {
            let buffer = storage(gpu, values.len());
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
            buffer
        };
        Self {
            pipelines: plan.steps.iter().map(|step| gpu.pipeline(source::of(step))).collect(),
            constants: plan.constants.iter().map(|constant| upload(constant)).collect(),
            windows: gpu.buffer(4, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            room: 0,
            slots: Vec::new(),
            bind_groups: Vec::new(),
        }
    }

    /// Queues a pass, whose outputs go to `staging` from value `offset` on.
    pub fn submit(&mut self, gpu: &Gpu, pass: &Pass, feeds: &[Rows<'_>], staging: &Buffer, offset: usize) {
        let (plan, windows) = (&pass.prepared.plan, pass.computed());
        if self.room < windows {
            self.make_room(gpu, plan, (2 * windows).min(pass.prepared.capacity));
        }
        gpu.queue.write_buffer(&self.windows, 0, &(windows as u32).to_le_bytes());
        for (rows, slot, length) in pass.inputs(feeds) {
            let mut values = vec![0.0; length];
            rows.stage(pass.windows.clone(), &mut values);
            gpu.queue.write_buffer(&self.slots[slot], 0, bytemuck::cast_slice(&values));
        }

        // One window of a heavy network is several submissions.
        let mut steps = plan.steps.iter().zip(&self.pipelines).zip(&self.bind_groups).peekable();
        loop {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let (mut dispatches, mut work) = (encoder.begin_compute_pass(&Default::default()), 0);
            while let Some(((step, pipeline), bind_group)) = steps.next_if(|_| work <= gpu.submission_work()) {
                let groups = source::workgroups(step, windows);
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

    fn make_room(&mut self, gpu: &Gpu, plan: &Plan, windows: usize) {
        self.room = windows;
        self.slots.clear();
        self.slots.extend(plan.slot_lengths(windows).map(|length| storage(gpu, length)));
        let bind = |(step, pipeline): (&crate::plan::Step, &wgpu::ComputePipeline)| {
            let operands = step.operands.iter().enumerate().filter_map(|(role, operand)| match operand.as_ref()?.0 {
                Place::Slot(id) => Some((role, &self.slots[id])),
                Place::Constant(id) => Some((role, &self.constants[id])),
            });
            let entry = |(binding, buffer): (usize, _)| wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: wgpu::Buffer::as_entire_binding(buffer),
            };
            let buffers = operands.chain([(ROLES, &self.windows)]).map(|(binding, buffer)| (binding, &buffer.0));
            let (layout, entries) = (&pipeline.get_bind_group_layout(0), &buffers.map(entry).collect::<Vec<_>>());
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        };
        self.bind_groups = plan.steps.iter().zip(&self.pipelines).map(bind).collect();
    }
}

/// Whole vectors, so that a shader can read its last values.
fn storage(gpu: &Gpu, length: usize) -> Buffer {
    gpu.buffer(length.next_multiple_of(4), BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
}
