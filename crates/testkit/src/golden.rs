//! The synthetic weights behind the golden vectors, which a formula gives so that no file has to.

/// Each f32 tensor of a folder under `tests/fixtures/golden`: its key, shape and values.
///
/// Element `i` is `offset + scale · u`, with `u` in [-1, 1) from SplitMix64 at step `i + 1`, seeded by the key's FNV-1a hash.
pub fn golden_weights(folder: &str) -> impl Iterator<Item = (String, Vec<usize>, Vec<f32>)> {
    let table = std::fs::read_to_string(crate::fixture(&format!("golden/{folder}/keys.tsv"))).expect("a table of keys");
    let tensor = |line: &str| {
        let [key, shape, "float32", offset, scale] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let shape: Vec<usize> = shape.split(',').map(|length| length.parse().expect("a length")).collect();
        let [offset, scale] = [offset, scale].map(|number| number.parse::<f64>().expect("a number"));
        let seed = key
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let value = |step: u64| {
            let mut z = seed.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            (offset + scale * (((z ^ (z >> 31)) >> 40) as f64 / f64::from(1 << 23) - 1.0)) as f32
        };
        let values = (1..=shape.iter().product::<usize>() as u64).map(value).collect();
        Some((key.to_owned(), shape, values))
    };
    table.lines().filter_map(tensor).collect::<Vec<_>>().into_iter()
}
