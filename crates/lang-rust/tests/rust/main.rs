mod agreement;
mod builds;
mod projects;
mod samples {
    pub mod doubtful;
    pub mod numbers;
    pub mod sequences;
    pub mod structures;
    pub mod subtle;
}

use std::path::Path;
use std::sync::atomic::AtomicBool;

use floatproof_ir::{Interpreter, STACK_BYTES, Stop, Value};
use floatproof_lang::{Entry, Module, Request, Results};
use floatproof_lang_rust::Project;

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn load(path: &Path) -> Module {
    let cancel = AtomicBool::new(false);
    let request = Request {
        wanted: &|_| true,
        results: Results::Numbers,
        types: &[],
        overlays: &[],
        lengths: &[],
        plan: None,
        cancel: &cancel,
    };
    on_large_stack(|| Project::new().load(path, &request))
}

fn entry<'m>(module: &'m Module, name: &str) -> &'m Entry {
    let found = module.entries.iter().find(|it| it.header.name == name);
    found.unwrap_or_else(|| panic!("no `{name}`: {:?}", module.diagnostics))
}

fn run(module: &Module, name: &str, inputs: &[f64]) -> Result<Vec<f64>, Stop> {
    let inputs: Vec<_> = inputs.iter().map(|&it| Value::from(it)).collect();
    let result =
        Interpreter::new(&module.program).call(entry(module, name).instances[0].id, &inputs)?;
    Ok(result.scalars().iter().filter_map(Value::as_number).map(|it| it.to_f64()).collect())
}
