//! Sums of products in Einstein's notation.

/// A letter for each axis of two operands and their result. Letters that the result lacks are summed over.
/// Every letter stands in at least two of the three, and at most once in each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Einsum {
    /// The first operand's axes.
    pub a: Vec<u8>,
    /// The second operand's axes.
    pub b: Vec<u8>,
    /// The result's axes.
    pub out: Vec<u8>,
}

impl Einsum {
    /// From text such as `tvc,vw->twc`. Panics on a formula that breaks the rules.
    pub fn new(formula: &str) -> Self {
        let (operands, out) = formula.split_once("->").expect("an arrow");
        let (a, b) = operands.split_once(',').expect("two operands");
        let once = |axes: &str, letter| axes.matches(letter).count() == 1;
        for letter in [a, b, out].concat().chars() {
            assert!([a, b, out].iter().filter(|axes| once(axes, letter)).count() >= 2, "`{letter}` in {formula}");
        }
        Self { a: a.into(), b: b.into(), out: out.into() }
    }

    /// The letters that are summed over, in the first operand's order.
    pub fn summed(&self) -> Vec<u8> {
        self.a.iter().copied().filter(|letter| !self.out.contains(letter)).collect()
    }

    /// The length of each of `letters`, given the operands' shapes. Panics if the operands disagree on one.
    pub fn lengths(&self, letters: &[u8], a: &[usize], b: &[usize]) -> Vec<usize> {
        let length = |letter: &u8| {
            let mut found = self.a.iter().zip(a).chain(self.b.iter().zip(b)).filter(|&(own, _)| own == letter);
            let (_, &length) = found.next().expect("a letter of an operand");
            assert!(found.all(|(_, &other)| other == length), "`{}` in {a:?} and {b:?}", char::from(*letter));
            length
        };
        letters.iter().map(length).collect()
    }
}
