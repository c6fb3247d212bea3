//! `.npy` files, pickles and archives that Python wrote (`tests/fixtures/arrays/make.py`).

use fallscope_formats::{Input, archive, npy, pickle};
use fallscope_testkit::fixture;

fn open(name: &str) -> Input {
    Input::open(&fixture(&format!("arrays/{name}"))).unwrap()
}

fn digits() -> Vec<f32> {
    (0..24).map(|n| (100 * (n / 12) + 10 * (n / 4 % 3) + n % 4) as f32).collect()
}

#[test]
fn every_dtype_order_and_header_version_gives_the_same_array() {
    let entries = archive::entries(&open("dtypes.npz")).unwrap();
    assert_eq!(entries.len(), 10);
    for entry in entries {
        let array = npy::read(&entry.input.unwrap()).unwrap();
        assert_eq!((array.to_f32().unwrap(), array.shape), (digits(), vec![2, 3, 4]), "{}", entry.name);
    }
}

#[test]
fn a_written_array_is_byte_for_byte_what_numpy_writes_but_for_padding() {
    let file = npy::write(&[2], &[1.5f32, -2.0]);
    assert!(file.starts_with(b"\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2,), } "));
    assert_eq!(file[127..], *b"\n\x00\x00\xc0\x3f\x00\x00\x00\xc0");
}

#[test]
fn every_pickle_protocol_gives_the_same_values() {
    for protocol in 2..=5 {
        let pickle = pickle::read(&open(&format!("protocol{protocol}.pkl"))).unwrap();
        let get = |key| pickle.root().get(key).unwrap();
        assert_eq!(get("arrays").entries().unwrap().len(), 10);
        for (name, array) in get("arrays").entries().unwrap() {
            assert_eq!(array.array().unwrap().to_f32().unwrap(), digits(), "{protocol} {:?}", name.str());
        }
        let scalars: Vec<_> = get("scalars").items().unwrap().map(|scalar| scalar.float().unwrap()).collect();
        assert_eq!(scalars, [1.5, -7.0, -(2f64.powi(40)), 65535.0, 1.0, 0.1]);
        assert_eq!(get("names").array().unwrap().to_strings().unwrap(), ["a", "café"]);
        assert_eq!(get("ordered").get("key").unwrap().str(), Some("value"));
        assert_eq!(get("objects").at(0).unwrap().get("x").unwrap().int(), Some(1));
        assert_eq!(get("labels").runs().unwrap(), [(3, 200), (10, 100)]);
        assert_eq!(get("empty").array().unwrap().shape, [0, 17, 2]);
        assert_eq!(get("long").text().unwrap().unwrap(), "é".repeat(2100));
        assert_eq!(get("cycle").at(0).unwrap().identity(), get("cycle").identity());
        assert_eq!(get("unknown").call().unwrap().0, "pathlib.PosixPath");
    }
}

#[test]
fn a_pickle_cut_anywhere_says_so_with_file_and_offset() {
    let bytes = open("protocol4.pkl").bytes().unwrap();
    for length in (0..bytes.len()).step_by(97) {
        let error = pickle::read(&Input::from_bytes("cut.pkl", &bytes[..length])).unwrap_err().to_string();
        assert!(error.starts_with(&format!("cut.pkl: byte {length}: the file is empty or cut short")), "{error}");
    }
}

#[test]
fn a_gzip_file_is_all_of_its_members() {
    let mut gunzip = archive::Gunzip::new(&open("members.txt.gz")).unwrap();
    let contents = std::iter::repeat_with(|| gunzip.advance().unwrap()).flatten().next().unwrap();
    assert_eq!((contents.name(), contents.bytes().unwrap()), ("members.txt", b"first, second".to_vec()));
}

#[test]
fn a_gzip_file_that_is_cut_short_or_changed_is_refused() {
    let fault = |bytes: &[u8]| {
        let mut gunzip = archive::Gunzip::new(&Input::from_bytes("a.gz", bytes)).unwrap();
        std::iter::repeat_with(|| gunzip.advance().transpose()).flatten().next().unwrap().unwrap_err().cause
    };
    let mut bytes = open("members.txt.gz").bytes().unwrap();
    for length in [5, 12, bytes.len() - 9, bytes.len() - 1] {
        assert!(fault(&bytes[..length]).contains("cut short"), "{length}");
    }
    // The trailer is the checksum and the length, in four bytes each.
    *bytes.iter_mut().nth_back(7).unwrap() ^= 1;
    assert!(fault(&bytes).contains("checksum"));
}

#[test]
fn a_changed_byte_in_a_deflated_entry_is_noticed() {
    let mut bytes = open("dtypes.npz").bytes().unwrap();
    bytes[150] ^= 1;
    let first = archive::entries(&Input::from_bytes("a.npz", bytes)).unwrap().remove(0).input.unwrap();
    assert!(first.bytes().unwrap_err().cause.contains("compressed data"));
}
