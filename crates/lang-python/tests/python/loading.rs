//! Loads a few files, and says in a line what became of a function.

use std::sync::atomic::AtomicBool;

use floatproof_ir::{Interpreter, STACK_BYTES, Stop, Value};
use floatproof_lang::{Entry, Module, Request, Results};
use floatproof_lang_python::{Environment, Project};

pub struct Loaded(pub Module);

/// Lowers the first file, with these types given to parameters.
pub fn load_with(files: &[(&str, &str)], types: &[(&str, &str)]) -> Loaded {
    let folder = tempfile::tempdir().expect("a folder");
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        std::fs::write(path, text).expect("the file is written");
    }
    let types: Vec<_> = types.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let (path, cancel) = (folder.path().join(files[0].0), &AtomicBool::new(false));
    let request = Request {
        wanted: &|_| true,
        results: Results::Numbers,
        types: &types,
        lengths: &[],
        overlays: &[],
        plan: None,
        cancel,
    };
    let environment = Environment {
        search_path: vec![folder.path().join("site-packages")],
        ..Environment::default()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let load = || Loaded(Project::new(environment).load(&path, &request));
        thread.spawn_scoped(scope, load).expect("a thread").join().expect("no panic")
    })
}

pub fn load(source: &str) -> Loaded {
    load_with(&[("subject.py", source)], &[])
}

impl Loaded {
    pub fn entry(&self, name: &str) -> &Entry {
        self.0.entries.iter().find(|entry| entry.header.name == name).expect("an entry")
    }

    /// The number that the first instance returns, or why it returns none.
    pub fn run(&self, name: &str, inputs: &[f64]) -> String {
        let entry = self.entry(name);
        let Some(instance) = entry.instances.first() else {
            return format!("no input: {}", entry.obstacle.as_ref().expect("an obstacle").reason);
        };
        let inputs: Vec<_> = inputs.iter().map(|&input| Value::Number(input.into())).collect();
        match Interpreter::new(&self.0.program).call(instance.id, &inputs) {
            Ok(value) => value.as_number().map_or("passes".into(), |it| it.to_f64().to_string()),
            Err(Stop::Failed { kind, .. }) => format!("{kind:?}"),
            Err(Stop::Unknown { reason, .. }) => format!("unknown: {reason}"),
            Err(Stop::Limit { .. }) => "limit".into(),
        }
    }

    pub fn covers(&self, name: &str, input: f64) -> bool {
        let (id, inputs) = (self.entry(name).instances[0].id, [Value::Number(input.into())]);
        Interpreter::new(&self.0.program).covers(id, &inputs).expect("an answer")
    }

    /// The names of the scalars of each instance.
    pub fn parameters(&self, name: &str) -> Vec<String> {
        let names = |id: floatproof_ir::FunctionId| {
            self.0.program[id].parameters.iter().map(|it| &*it.name).collect::<Vec<_>>().join(" ")
        };
        self.entry(name).instances.iter().map(|instance| names(instance.id)).collect()
    }
}
