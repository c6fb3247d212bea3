//! Runs plans on a wgpu device.

mod blocks;
mod parameters;
mod resident;
mod source;

use std::{
    collections::HashMap,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, OnceLock},
};

use futures_channel::oneshot;
use wgpu::BufferUsages;

use blocks::Block;
pub use resident::Resident;

use crate::{
    Choice, Options,
    feed::Rows,
    lock,
    plan::{Plan, Step, Target},
    program::Pass,
};

/// A panel is 64 bytes, which four invocations load together.
pub const TARGET: Target = Target { panel: 16, winograd: false, depth_first: false };
/// The most values in all slots, unless one window needs more. It is also what WebGPU lets any device bind at once.
const MOST_VALUES: usize = 32 << 20;
const MOST_JOINED_VALUES: usize = 4 * MOST_VALUES;
/// The multiply-adds in one submission: about 0.1 s for a weak integrated GPU, or for a software adapter.
const HARDWARE_WORK: u64 = 4_000_000_000;
const SOFTWARE_WORK: u64 = 200_000_000;

pub struct Gpu {
    pub name: String,
    pub software: bool,
    /// Whether to use blocks and joined passes. A software adapter pays dearly for each barrier.
    as_hardware: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// By their source.
    pipelines: Mutex<HashMap<String, wgpu::ComputePipeline>>,
    /// The first thing that went wrong. Nothing that the device computes after it is trusted.
    fault: Arc<OnceLock<String>>,
}

/// A buffer that is freed when dropped. A browser would otherwise wait for its garbage collector.
pub struct Buffer(wgpu::Buffer);

impl Gpu {
    /// Opens the best adapter with WebGPU's default limits, or says why there is none.
    pub async fn open(options: Options) -> Result<Self, String> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = adapter.await.map_err(|_| "no GPU adapter was found")?;
        let info = adapter.get_info();
        let software = info.device_type == wgpu::DeviceType::Cpu;
        let as_hardware = !software || options.accept_software;
        if !as_hardware && options.choice != Choice::Gpu {
            return Err("the only GPU adapter is a software one".into());
        }
        let opened = adapter.request_device(&wgpu::DeviceDescriptor::default()).await;
        let (device, queue) = opened.map_err(|error| format!("the GPU gave no device ({error})"))?;

        let fault = Arc::<OnceLock<String>>::default();
        let lost = fault.clone();
        device.set_device_lost_callback(move |_, _| _ = lost.set(LOST.into()));
        // Native wgpu panics on errors unless it has a handler. In a browser it panics on internal errors if it has one.
        if cfg!(not(target_arch = "wasm32")) {
            let failed = fault.clone();
            device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(failure(error))));
        }
        let layout = resident::layout(&device, software);
        Ok(Self { name: info.name, software, as_hardware, device, queue, layout, pipelines: Mutex::default(), fault })
    }

    pub fn destroy(&self) {
        self.device.destroy();
    }

    fn block(&self, step: &Step) -> Option<Block> {
        Block::of(step).filter(|_| self.as_hardware)
    }

    fn submission_work(&self) -> u64 {
        if self.software { SOFTWARE_WORK } else { HARDWARE_WORK }
    }

    /// The windows in a pass that any GPU gets through in time.
    pub fn capacity(&self, plan: &Plan) -> usize {
        let fits = |windows| plan.slot_lengths(windows).sum::<usize>() <= MOST_VALUES;
        plan.largest_pass(|windows| plan.work(windows) <= self.submission_work() && fits(windows))
    }

    /// How many such passes may be one, on a GPU that has proved quick enough. Only long passes fill a large one.
    pub fn most_joined(&self, plan: &Plan, capacity: usize) -> usize {
        let fits = |windows| {
            plan.slot_lengths(windows).all(|length| length <= MOST_VALUES)
                && plan.slot_lengths(windows).sum::<usize>() <= MOST_JOINED_VALUES
        };
        if self.as_hardware { (plan.largest_pass(fits) / capacity).max(1) } else { 1 }
    }

    /// The outputs of these passes, in order, or why the device failed.
    pub async fn run(&self, passes: &[Pass], feeds: &[Rows<'_>]) -> Result<Vec<f32>, String> {
        // Native wgpu panics when it waits for a device that its driver has lost.
        let submitted = catch_unwind(AssertUnwindSafe(|| self.submit(passes, feeds)));
        let (staging, mapped, errors) = submitted.map_err(|_| LOST)?;
        let mapped = matches!(mapped.await, Ok(Ok(())));
        for error in errors {
            if let Some(error) = error.await {
                self.fault.get_or_init(|| failure(error));
            }
        }
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone());
        }
        let bytes = mapped.then(|| staging.get_mapped_range(..).ok()).flatten().ok_or(LOST)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// Gives the buffer that the outputs go to, word of when it can be read, and any errors on the way.
    fn submit(
        &self,
        passes: &[Pass],
        feeds: &[Rows<'_>],
    ) -> (Buffer, Mapped, [impl Future<Output = Option<wgpu::Error>> + use<>; 2]) {
        // Without a scope, a browser would only log an error, and give zeros as the results.
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let length = passes.iter().map(Pass::outputs).sum();
        let staging = self.buffer(length, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut offset = 0;
        for pass in passes {
            let mut resident = lock(&pass.prepared.resident);
            resident
                .get_or_insert_with(|| Resident::new(self, &pass.prepared.plan))
                .submit(self, pass, feeds, &staging, offset);
            offset += pass.outputs();
        }
        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let errors = [validation.pop(), memory.pop()];
        // This waits natively, and does nothing in a browser. With no timeout it has no error to give.
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        (staging, mapped, errors)
    }

    /// A buffer of this many 32-bit values.
    fn buffer(&self, length: usize, usage: BufferUsages) -> Buffer {
        let size = 4 * length as u64;
        Buffer(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    fn pipeline(&self, source: String) -> wgpu::ComputePipeline {
        let compile = |source: &String| {
            let descriptor =
                wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
            // SAFETY: every loop in the shaders counts to a bound, so none needs a second counter.
            let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&self.layout)],
                immediate_size: 0,
            });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        };
        lock(&self.pipelines).entry(source).or_insert_with_key(compile).clone()
    }
}

type Mapped = oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>;

const LOST: &str = "the GPU device was lost";

fn failure(error: wgpu::Error) -> String {
    format!("the GPU failed ({})", error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.destroy();
    }
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
