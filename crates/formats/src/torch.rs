//! Checkpoints that `torch.save` wrote: a zip of one pickle and the raw storages that its tensors view.

use std::collections::{BTreeMap, HashMap};

use crate::{
    Array, Dtype, Error, Input, Kind, Result,
    archive::{self, Entry},
    array::{Payload, gather},
    npy,
    pickle::{self, Value},
};

/// A tensor in C order.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The elements, whatever type they were stored in.
    pub values: Vec<f32>,
}

/// The weights of a checkpoint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkpoint {
    /// The state dict, without any leading `module.` on its keys.
    pub tensors: BTreeMap<String, Tensor>,
    /// The strings of the `meta` dict that MMCV adds.
    pub meta: BTreeMap<String, String>,
}

/// The folder of the archive that holds the pickle, with its `/`, if the entries are those of a checkpoint.
pub fn top_folder(entries: &[Entry]) -> Option<&str> {
    let has = |name: String| entries.iter().any(|entry| entry.name == name);
    let top = entries.iter().find_map(|entry| entry.name.strip_suffix("data.pkl"))?;
    (has(format!("{top}version")) || has(format!("{top}data/0"))).then_some(top)
}

/// Reads the state dict: the root itself, or what it holds under `state_dict` or `model`.
pub fn read(input: &Input) -> Result<Checkpoint> {
    checkpoint(input).map_err(|error| error.in_file(&input.path))
}

fn checkpoint(input: &Input) -> Result<Checkpoint> {
    let not_one =
        |cause| Error::new(cause).remedy("save `model.state_dict()` with `torch.save` of PyTorch 1.6 or later");
    if !archive::is_zip(&input.head(4)?) {
        return Err(not_one("this is not a PyTorch archive"));
    }
    let entries = archive::entries(input)?;
    let top = top_folder(&entries).ok_or_else(|| not_one("the archive holds no PyTorch checkpoint"))?;
    let files = entries.iter().filter_map(|entry| Some((entry.name.strip_prefix(top)?, &entry.input))).collect();
    let mut storages = Storages { files, budget: 4 * input.len() };
    let pickle = pickle::read(&storages.file("data.pkl")?)?;
    let root = pickle.root();
    let mut nested = ["state_dict", "model", "model_state_dict"].into_iter().filter_map(|key| root.get(key));
    let state = nested.find(|state| state.entries().is_some()).unwrap_or(root);

    let mut checkpoint = Checkpoint::default();
    for (key, value) in state.entries().into_iter().flatten() {
        if let Some((key, view)) = key.str().zip(view(value)) {
            let tensor = storages.tensor(view).map_err(|error| error.at(format!("tensor `{key}`")))?;
            checkpoint.tensors.insert(key.trim_prefix("module.").to_owned(), tensor);
        }
    }
    for (key, value) in root.get("meta").and_then(Value::entries).into_iter().flatten() {
        if let Some((key, text)) = key.str().zip(value.text()?) {
            storages.spend(text.len() as u64)?;
            checkpoint.meta.insert(key.to_owned(), text.into_owned());
        }
    }
    if checkpoint.tensors.is_empty() { Err(not_one("the checkpoint holds no state dict")) } else { Ok(checkpoint) }
}

/// The arguments that rebuild a tensor, or the tensor inside a parameter.
fn view(value: Value<'_>) -> Option<Value<'_>> {
    let call = match value.call()? {
        ("torch._utils._rebuild_parameter", arguments) => arguments.at(0)?.call()?,
        call => call,
    };
    (call.0 == "torch._utils._rebuild_tensor_v2").then_some(call.1)
}

struct Storages<'a> {
    files: HashMap<&'a str, &'a Result<Input>>,
    /// Elements that may yet be read. Views can repeat a storage without end, and this bounds the memory that they take.
    budget: u64,
}

impl Storages<'_> {
    fn file(&self, name: &str) -> Result<Input> {
        let file = self.files.get(name).ok_or_else(|| Error::new(format!("the archive lacks `{name}`")))?;
        (*file).clone()
    }

    fn spend(&mut self, elements: u64) -> Result<()> {
        let left = self.budget.checked_sub(elements);
        self.budget = left.ok_or_else(|| Error::new("the tensors are far larger than the file"))?;
        Ok(())
    }

    /// `view` is (storage, offset, shape, strides, ...), and the storage is ("storage", class, id, device, count).
    fn tensor(&mut self, view: Value) -> Result<Tensor> {
        let damaged = || Error::new("the tensor's description is damaged");
        let counts = |index| view.at(index)?.items()?.map(Value::count).collect::<Option<Vec<_>>>();
        let parts = || {
            let storage = view.at(0)?.persistent()?;
            Some((storage.at(1)?.global()?, storage.at(2)?.str()?, view.at(1)?.count()?, counts(2)?, counts(3)?))
        };
        let (class, id, offset, shape, strides) = parts().ok_or_else(damaged)?;
        let axes: Vec<_> = shape.iter().copied().zip(strides).collect();
        let count = shape.iter().try_fold(1usize, |count, &axis| count.checked_mul(axis.max(1)));
        let end = axes.iter().try_fold(offset.saturating_add(1), |end, &(length, stride)| {
            end.checked_add(length.saturating_sub(1).checked_mul(stride)?)
        });
        let (count, end) =
            count.zip(end).filter(|_| axes.len() == shape.len() && axes.len() <= npy::AXES).ok_or_else(damaged)?;
        if shape.contains(&0) {
            return Ok(Tensor { shape, values: Vec::new() });
        }
        self.spend(count.max(end - offset) as u64)?;
        let storage = Array::new(vec![end], dtype(class)?, false, Payload::Raw(self.file(&format!("data/{id}"))?))?;
        Ok(Tensor { shape, values: gather(&storage.select(std::slice::from_ref(&(offset..end)))?, &axes) })
    }
}

fn dtype(class: &str) -> Result<Dtype> {
    Ok(match class {
        "torch.FloatStorage" => Dtype::new(Kind::Float, 4),
        "torch.DoubleStorage" => Dtype::new(Kind::Float, 8),
        "torch.HalfStorage" => Dtype::new(Kind::Float, 2),
        "torch.BFloat16Storage" => Dtype::new(Kind::BrainFloat, 2),
        "torch.LongStorage" => Dtype::new(Kind::Int, 8),
        "torch.IntStorage" => Dtype::new(Kind::Int, 4),
        "torch.ByteStorage" | "torch.BoolStorage" => Dtype::new(Kind::Unsigned, 1),
        _ => return Err(Error::new(format!("`{class}` is not supported")).remedy("save the weights as float32")),
    })
}
