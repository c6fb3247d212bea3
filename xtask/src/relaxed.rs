//! Derives a module with relaxed SIMD from the page's, so that one compilation serves browsers with and without it.
//!
//! A browser refuses a whole module that holds one instruction which it lacks. So the compiler emits plain SIMD, and this
//! turns each product that goes straight into a sum into `f32x4.relaxed_madd`, in the functions that the engine marks.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use wasm_encoder::{CodeSection, Encode, Function, Module, RawSection, ValType};
use wasmparser::{FuncValidator, FunctionBody, Operator, Parser, Payload, ValidPayload, Validator, ValidatorResources};

use crate::single_file::hash;

/// The constant that `allow_fusing` in the engine leaves in a function.
const MARK: i32 = 0x7a11_5c09;
/// Trunk's module, and the one derived from it.
pub const PLAIN: &str = "fallscope-page_bg.wasm";
const RELAXED: &str = "fallscope-page_relaxed.wasm";

/// JavaScript that is true where a module with one `f32x4.relaxed_madd` is valid.
pub const IS_SUPPORTED: &str = "WebAssembly.validate(new Uint8Array([0,97,115,109,1,0,0,0,1,6,1,96,1,123,1,123,3,2,1,0,\
                                10,13,1,11,0,32,0,32,0,32,0,253,133,2,11]))";

/// Writes the second module beside the first, and has `index.html` start whichever the browser can run.
pub fn add_to(dist: &Path) -> Result<()> {
    const START: &str = "wasm_bindgen()";
    fs::write(dist.join(RELAXED), derive(&fs::read(dist.join(PLAIN))?)?)?;
    let start = format!(
        r#"wasm_bindgen({{module_or_path: document.body.dataset.module = {IS_SUPPORTED} ? "{RELAXED}" : "{PLAIN}"}})"#
    );
    let page = fs::read_to_string(dist.join("index.html"))?;
    ensure!(page.contains(&hash(START)), "index.html no longer starts with `{START}`");
    fs::write(dist.join("index.html"), page.replace(&hash(START), &hash(&start)).replace(START, &start))
        .context("writing index.html")
}

/// The same module with the multiply-adds of its marked functions fused.
pub fn derive(plain: &[u8]) -> Result<Vec<u8>> {
    let mut mark = Vec::new();
    wasm_encoder::Instruction::I32Const(MARK).encode(&mut mark);
    let (mut validator, mut module, mut code) = (Validator::new(), Module::new(), CodeSection::new());
    let (mut functions, mut fused) = (0, 0);
    for payload in Parser::new(0).parse_all(plain) {
        let payload = payload?;
        if let ValidPayload::Func(function, body) = validator.payload(&payload)? {
            if body.as_bytes().windows(mark.len()).any(|bytes| bytes == mark) {
                code.function(&fuse(function.into_validator(Default::default()), &body, &mut fused)?);
            } else {
                code.raw(body.as_bytes());
            }
            if code.len() == functions {
                module.section(&code);
            }
        } else if let Payload::CodeSectionStart { count, .. } = payload {
            functions = count;
        } else if let Some((id, range)) = payload.as_section() {
            module.section(&RawSection { id, data: &plain[range.start as usize..range.end as usize] });
        }
    }
    ensure!(fused > 0, "the page's module has no marked multiply-adds");
    Ok(module.finish())
}

/// What becomes of an instruction.
#[derive(Clone, Copy)]
enum Edit {
    Keep,
    /// A product whose factors stay on the stack for its sum.
    Drop,
    /// The sum of `a·b + c`, which finds `a`, `b` and `c` in the order that it needs.
    Fuse,
    /// The sum of `c + a·b`, which must first bring `c` to the top.
    TurnAndFuse,
}

fn fuse(
    mut validator: FuncValidator<ValidatorResources>,
    body: &FunctionBody<'_>,
    fused: &mut usize,
) -> Result<Function> {
    let mut locals = Vec::new();
    validator.read_locals(&mut body.get_binary_reader())?;
    for group in body.get_locals_reader()? {
        let (count, kind) = group?;
        locals.push((count, ValType::try_from(kind)?));
    }
    locals.push((3, ValType::V128));

    // Each instruction's place in the body and its edit, and the products on the stack: their instruction and their height.
    let (mut edits, mut products) = (Vec::<(usize, Edit)>::new(), Vec::<(usize, u32)>::new());
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        let ((operator, offset), before) = (operator?, validator.operand_stack_height());
        validator.op(offset, &operator)?;
        let mut edit = Edit::Keep;
        if matches!(operator, Operator::F32x4Add)
            && let Some(&(product, height)) = products.iter().find(|(_, height)| height + 1 >= before)
        {
            (edits[product].1, edit) = (Edit::Drop, if height == before { Edit::TurnAndFuse } else { Edit::Fuse });
            *fused += 1;
        }
        // Only what lies below an instruction's result is sure to be untouched.
        let after = validator.operand_stack_height();
        products.retain(|&(_, height)| height < after);
        products.extend(matches!(operator, Operator::F32x4Mul).then_some((edits.len(), after)));
        edits.push(((offset - body.range().start) as usize, edit));
    }

    let [a, b, c] = [0, 1, 2].map(|spare| validator.len_locals() + spare);
    let (mut function, bytes) = (Function::new(locals), body.as_bytes());
    for (number, &(start, edit)) in edits.iter().enumerate() {
        let end = edits.get(number + 1).map_or(bytes.len(), |next| next.0);
        match edit {
            Edit::Keep => _ = function.raw(bytes[start..end].iter().copied()),
            Edit::Drop => {}
            Edit::Fuse => _ = function.instructions().f32x4_relaxed_madd(),
            Edit::TurnAndFuse => {
                function.instructions().local_set(b).local_set(a).local_set(c);
                function.instructions().local_get(a).local_get(b).local_get(c).f32x4_relaxed_madd();
            }
        }
    }
    Ok(function)
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{FunctionSection, InstructionSink, TypeSection};

    use super::*;

    /// A module of one function of three vectors. Digits get a local, `s` sets one and `n` negates.
    fn module(mark: i32, spare: u32, code: &str) -> Vec<u8> {
        let mut function = Function::new((spare > 0).then_some((spare, ValType::V128)));
        let mut sink: InstructionSink<'_> = function.instructions();
        sink.i32_const(mark).drop();
        for word in code.split(' ') {
            match word {
                "*" => sink.f32x4_mul(),
                "+" => sink.f32x4_add(),
                "n" => sink.f32x4_neg(),
                "madd" => sink.f32x4_relaxed_madd(),
                _ if word.starts_with('s') => sink.local_set(word[1..].parse().unwrap()),
                _ => sink.local_get(word.parse().unwrap()),
            };
        }
        sink.end();
        let (mut types, mut module) = (TypeSection::new(), Module::new());
        types.ty().function([ValType::V128; 3], [ValType::V128]);
        module
            .section(&types)
            .section(FunctionSection::new().function(0))
            .section(CodeSection::new().function(&function));
        module.finish()
    }

    #[test]
    fn a_product_is_fused_with_the_sum_that_takes_it_and_with_no_other() {
        for (plain, relaxed) in [
            ("0 1 * 2 n +", "0 1 2 n madd"),
            ("2 0 1 * +", "2 0 1 s4 s3 s5 3 4 5 madd"),
            ("0 0 * 1 1 * 2 + +", "0 0 1 1 2 madd madd"),
            ("0 0 * 1 1 * +", "0 0 1 1 * madd"),
            ("0 0 * n 1 + 1 * 2 +", "0 0 * n 1 + 1 2 madd"),
        ] {
            let derived = derive(&module(MARK, 0, plain)).unwrap();
            assert_eq!(derived, module(MARK, 3, relaxed), "{plain}");
            wasmparser::validate(&derived).unwrap();
        }
    }

    #[test]
    fn a_module_without_the_mark_is_an_error() {
        assert!(derive(&module(7, 0, "0 1 * 2 +")).is_err());
    }
}
