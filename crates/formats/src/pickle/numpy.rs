//! The few calls whose results are data that we need: NumPy's arrays, types and scalars, and bytes.

use super::{
    machine::damaged,
    value::{Item, Object, Pickle, Value},
};
use crate::{Array, Dtype, Kind, Result, array::Payload, npy};

/// The longest vector of integers whose runs are kept.
const LONGEST_RUNS: u64 = 1 << 18;

/// A name without its NumPy module, which differs between NumPy 1 and 2.
fn numpy_name(global: &str) -> Option<&str> {
    global.strip_prefix("numpy.")?.rsplit('.').next()
}

/// What `callable(*arguments)` stands for.
pub fn reduce(pickle: &mut Pickle, callable: Item, arguments: Item) -> Result<Item> {
    let name = pickle.value(callable).global().unwrap_or_default();
    let argument = |index| pickle.value(arguments).at(index);
    let known = match (name, numpy_name(name)) {
        ("collections.OrderedDict" | "collections.defaultdict", _) => Some(Object::Dict(Vec::new())),
        ("__builtin__.bytes", _) if argument(0).is_none() => Some(Object::Bytes(0..0, false)),
        ("_codecs.encode", _) => match argument(0).and_then(Value::object) {
            Some(Object::Text(range, _)) => Some(Object::Bytes(range.clone(), true)),
            _ => None,
        },
        (_, Some("dtype")) => argument(0).and_then(|code| Dtype::parse(code.str()?).ok()).map(Object::Dtype),
        (_, Some("scalar")) => match array(pickle, Some(vec![]), argument(0), false, argument(1))? {
            Some(scalar) if scalar.dtype.is_integer() => return Ok(Item::Int(scalar.to_i64()?[0])),
            Some(scalar) if scalar.dtype.is_number() => return Ok(Item::Float(scalar.to_f64()?[0])),
            Some(scalar) if scalar.dtype.size <= 4096 => {
                Some(Object::Text(0..0, scalar.to_strings()?.pop().map(Into::into)))
            }
            _ => None,
        },
        (_, Some("_frombuffer")) => {
            let fortran = argument(3).and_then(Value::str) == Some("F");
            let mut stored = array(pickle, argument(2).and_then(shape), argument(1), fortran, argument(0))?;
            // NumPy 2.3 adds the order "K", with a permutation, for arrays that are neither C nor Fortran.
            if let Some((array, order)) = stored.as_mut().zip(argument(4).and_then(shape)) {
                array.permute(&order).ok_or_else(|| damaged("an array's axes are not a permutation"))?;
            }
            stored.map(with_runs).transpose()?
        }
        _ => None,
    };
    Ok(pickle.add(known.unwrap_or(Object::Call(callable, arguments))))
}

/// Gives `target` its state. The state of anything but an array or a type is dropped.
pub fn build(pickle: &mut Pickle, target: Item, state: Item) -> Result<()> {
    let Item::Object(index) = target else { return Err(damaged("a number is given a state")) };
    let (target, part) = (pickle.value(target), |index| pickle.value(state).at(index));
    let built = if let Some(&Object::Dtype(dtype)) = target.object() {
        Object::Dtype(Dtype { big_endian: part(1).and_then(Value::str) == Some(">"), ..dtype })
    } else if target.call().and_then(|(name, _)| numpy_name(name)) != Some("_reconstruct") {
        return Ok(());
    } else if let Some(Item::Object(list)) = part(4).filter(|data| data.items().is_some()).map(|data| data.item) {
        std::mem::replace(&mut pickle.objects[list], Object::Sequence(Vec::new()))
    } else {
        let fortran = part(3).and_then(Value::int) == Some(1);
        let Some(array) = array(pickle, part(1).and_then(shape), part(2), fortran, part(4))? else { return Ok(()) };
        with_runs(array)?
    };
    pickle.objects[index] = built;
    Ok(())
}

fn shape(tuple: Value) -> Option<Vec<usize>> {
    tuple.items().filter(|axes| axes.len() <= npy::AXES)?.map(Value::count).collect()
}

/// `None` if the parts are not those of a plain array.
fn array(
    pickle: &Pickle,
    shape: Option<Vec<usize>>,
    dtype: Option<Value>,
    fortran: bool,
    data: Option<Value>,
) -> Result<Option<Array>> {
    let payload = match data.and_then(Value::object) {
        Some(Object::Bytes(range, true)) => Payload::Latin1(pickle.slice(range)?),
        // Python 2 has one type for text and bytes.
        Some(Object::Bytes(range, false) | Object::Text(range, _)) => Payload::Raw(pickle.slice(range)?),
        _ => return Ok(None),
    };
    match (shape, dtype.and_then(Value::object)) {
        (Some(shape), Some(&Object::Dtype(dtype))) if dtype.kind != Kind::Object => {
            Array::new(shape, dtype, fortran, payload).map(Some)
        }
        _ => Ok(None),
    }
}

/// Reads a vector of frame labels as it goes by, since going back for it in a compressed file is dear.
fn with_runs(array: Array) -> Result<Object> {
    let mut runs = None;
    if array.shape.len() == 1 && array.dtype.is_integer() && (256..=LONGEST_RUNS).contains(&array.count()) {
        runs = Some(array.runs()?).filter(|runs| runs.len() as u64 <= array.count() / 8);
    }
    Ok(Object::Array(Box::new(array), runs.map(Vec::into_boxed_slice)))
}
