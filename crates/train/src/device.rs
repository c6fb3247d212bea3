//! Where training runs, and the way of numbers to it and back.

use anyhow::{Context, Result};
use burn::tensor::{Device, DeviceKind, Tensor, TensorData};
use clap::ValueEnum;
use wgpu::DeviceType;

/// A choice of device.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Backend {
    /// burn-wgpu on a hardware GPU, and burn-flex on the CPU otherwise
    Auto,
    /// burn-wgpu, on a software adapter if there is no other
    Gpu,
    /// burn-flex
    Cpu,
}

impl Backend {
    /// The device, and its name.
    pub fn open(self) -> Result<(Device, String)> {
        let cpu = || Ok((Device::flex().autodiff(), "the CPU (burn-flex)".to_owned()));
        if self == Self::Cpu {
            return cpu();
        }
        let adapters = pollster::block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::PRIMARY));
        let kinds = [
            (DeviceType::DiscreteGpu, DeviceKind::DiscreteGpu(0)),
            (DeviceType::IntegratedGpu, DeviceKind::IntegratedGpu(0)),
            (DeviceType::VirtualGpu, DeviceKind::VirtualGpu(0)),
            (DeviceType::Cpu, DeviceKind::Cpu),
        ];
        let allowed = |&(wanted, _): &(DeviceType, _)| self == Self::Gpu || wanted != DeviceType::Cpu;
        let found = kinds.into_iter().filter(allowed).find_map(|(wanted, kind)| {
            let info = adapters.iter().map(wgpu::Adapter::get_info).find(|info| info.device_type == wanted)?;
            Some((Device::wgpu(kind).autodiff(), format!("{} (burn-wgpu)", info.name)))
        });
        match found {
            None if self == Self::Auto => cpu(),
            found => found.context("found no GPU adapter; install a driver, or pass --backend cpu"),
        }
    }
}

/// Values as a tensor on the device.
pub fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor's values, in row-major order.
pub fn download<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the device hands back its results")
}
