//! The functions in `samples/` are both compiled into this test and lowered, and must agree.

use std::panic::catch_unwind;
use std::path::Path;

use floatproof_ir::Stop;

use crate::{entry, load, run};

const INPUTS: [f64; 10] = [0.0, 0.1, -0.3, 1.0, 2.5, -7.75, 3.0, 300.7, 1e10, -1e300];

type Sample = (&'static str, fn(f64, f64) -> f64);

fn agree(file: &str, samples: &[Sample]) {
    let module =
        load(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/rust/samples/{file}.rs")));
    let faults: Vec<_> = samples
        .iter()
        .filter_map(|&(name, compiled)| {
            let may_give_up = file == "doubtful";
            let obstacle = entry(&module, name).obstacle.as_ref().filter(|_| !may_give_up);
            if let Some(obstacle) = obstacle.filter(|it| !it.reason.contains("a NaN depend")) {
                return Some(format!("{name}: {obstacle:?}"));
            }
            INPUTS.iter().flat_map(|&x| INPUTS.map(|y| (x, y))).find_map(|(x, y)| {
                let (expected, got) =
                    (catch_unwind(|| compiled(x, y)).ok(), run(&module, name, &[x, y]));
                let agrees = match (expected, &got) {
                    (Some(a), Ok(b)) => {
                        a.to_bits() == b[0].to_bits() || (a.is_nan() && b[0].is_nan())
                    }
                    (None, Err(Stop::Failed { .. })) => true,
                    (_, Err(Stop::Unknown { .. })) => may_give_up,
                    _ => false,
                };
                (!agrees).then(|| format!("{name}({x}, {y}) is {expected:?}, not {got:?}"))
            })
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! samples {
    ($($file:ident: $($name:ident)*;)*) => {$(
        #[test]
        fn $file() {
            agree(stringify!($file), &[$((stringify!($name), crate::samples::$file::$name)),*]);
        }
    )*};
}

samples! {
    subtle: chained discriminants literal_ends loose_order assignment_order fragments privacy
        inverse_hyperbolic unordered_extremes cast_variable;
    doubtful: cut_operation cut_arm uncalled_closure skipped_return order_of_nan nested_guard
        foreign_constant macro_defined_again by_bound by_impl by_dyn by_associated_type
        hidden_by_std moved_into_closure
        hidden_by_glob absent_from_glob;
    numbers: late_single default_double single_by_bound cast_literal saturation overflow bits formulas
        clamped reflected powers integer_methods;
    structures: operators traits enums questions borrows labels macros generic;
    sequences: chains windows vectors indexing slice_patterns;
}
