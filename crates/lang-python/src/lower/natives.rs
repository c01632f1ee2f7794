//! The names in modules whose source is not read.

use floatproof_lang::builder::{Flow, Term};

use super::classes::ABSTRACT;
use super::globals::Nature;
use super::imports::NO_MODULE;
use super::names::is_listed;
use super::{Arguments, Lowerer, Tag, Value, exceptions, numbers, numpy, tag};
use crate::{Environment, Version};

const BUILTIN_TYPES: &str = "bool bytearray bytes complex dict float frozenset int list object range set slice str tuple type types.NoneType";
const BUILTIN_FUNCTIONS: &str = "abs aiter all anext any ascii bin breakpoint callable chr classmethod compile \
    copyright credits delattr dir divmod enumerate eval exec exit filter format getattr globals hasattr \
    hash help hex id input isinstance issubclass iter len license locals map max memoryview min next \
    oct open ord pow print property quit repr reversed round setattr sorted staticmethod sum super vars zip";

/// The names of `math`, by the minor version that added them.
const MATH: [(u8, &str); 5] = [
    (
        0,
        "acos acosh asin asinh atan atan2 atanh ceil comb copysign cos cosh degrees dist e erf erfc \
         exp expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf \
         isnan isqrt ldexp lgamma log log10 log1p log2 modf nan perm pi pow prod radians remainder \
         sin sinh sqrt tan tanh tau trunc",
    ),
    (9, "lcm nextafter ulp"),
    (11, "cbrt exp2"),
    (12, "sumprod"),
    (13, "fma"),
];
const CMATH: &str = "acos acosh asin asinh atan atanh cos cosh e exp inf infj isclose isfinite isinf \
    isnan log log10 nan nanj phase pi polar rect sin sinh sqrt tan tanh tau";
const ANNOTATED_TYPES: &str = "BaseMetadata DocInfo Ge GroupedMetadata Gt Interval IsAscii IsDigit \
    IsDigits IsFinite IsInfinite IsNan IsNotFinite IsNotInfinite IsNotNan Le Len LowerCase Lt MaxLen \
    MinLen MultipleOf Not Predicate Timezone Unit UpperCase doc";
/// Other paths that exist in every version.
const LASTING: &str = "dataclasses.dataclass functools.lru_cache functools.partial functools.reduce \
    functools.wraps numpy.array numpy.ndarray numpy.polynomial numpy.polynomial.Polynomial \
    sys.float_info sys.implementation sys.implementation.name \
    sys.version sys.version_info";

/// The native decorators that are modelled, besides the builtin ones.
const DECORATORS: &str = "dataclasses.dataclass enum.unique functools.cache functools.cached_property \
    functools.lru_cache functools.total_ordering functools.wraps";
/// Those that leave what they decorate as it is.
const LABELLERS: &str = "hypothesis.example hypothesis.seed hypothesis.settings typing.final typing.no_type_check typing.override";

pub(super) fn is_builtin_type(path: &str) -> bool {
    is_listed(BUILTIN_TYPES, path)
}

pub(super) fn is_builtin(name: &str) -> bool {
    is_listed(BUILTIN_FUNCTIONS, name) || is_builtin_type(name) || exceptions::named(name).is_some()
}

/// Whether what stands at a path is surely a function, a type or a module.
pub(super) fn is_object(path: &str) -> bool {
    let (package, name) = path.split_once('.').unwrap_or((path, ""));
    name.is_empty()
        || is_listed("cmath math numpy operator scipy", package)
            && !name.contains("__")
            && !name.starts_with("constants.")
}

/// Whether a subscript of it is a type.
pub(super) fn is_generic(path: &str) -> bool {
    let packages = ["typing.", "collections.", "numpy.typing.", "jaxtyping.", "annotated_types."];
    is_builtin_type(path)
        || is_listed("numpy.dtype numpy.floating numpy.ndarray", path)
        || packages.iter().any(|it| path.starts_with(it))
}

pub(super) fn module(dotted: &str) -> Value {
    tag::native(if dotted == "typing_extensions" { "typing" } else { dotted })
}

/// Whether a module has a name, if that is known.
pub(super) fn has_member(path: &str, name: &str, environment: &Environment) -> Option<bool> {
    let added =
        MATH.iter().find(|(_, names)| is_listed(names, name)).map(|(minor, _)| Version(3, *minor));
    match path {
        _ if name.starts_with("__") => None,
        "math" => added
            .map(|version| version <= environment.python)
            .or((environment.python <= Version(3, 14)).then_some(false)),
        "cmath" => Some(is_listed(CMATH, name)),
        "annotated_types" => Some(is_listed(ANNOTATED_TYPES, name)),
        "typing"
            if !name.starts_with(char::is_uppercase) && !is_listed("cast final overload", name) =>
        {
            Some(false).filter(|_| !name.contains('_'))
        }
        _ => is_listed(LASTING, &format!("{path}.{name}")).then_some(true),
    }
}

/// What stands for a native decorator whose arguments do not matter.
pub(super) fn as_decorator(path: &str) -> Option<Value> {
    Some(match path {
        _ if !path.contains('.') || is_listed(DECORATORS, path) => return None,
        _ if path.starts_with("pytest.mark.") || is_listed(LABELLERS, path) => {
            tag::native("functools._identity")
        }
        "hypothesis.given" => tag::native(path),
        "abc.abstractmethod" => tag::opaque(ABSTRACT),
        _ if path.starts_with("numba.") => {
            tag::opaque(format!("what `{path}` compiles may compute otherwise than Python"))
        }
        _ => tag::opaque(format!("the decorator `{path}` is not modelled")),
    })
}

impl Lowerer<'_> {
    /// The value of a name that no module has bound.
    pub(super) fn builtin(&mut self, name: &str) -> Flow<Value> {
        match name {
            "NotImplemented" => Ok(Value::Atom(Tag::NotImplemented)),
            "Ellipsis" => Ok(Value::Atom(Tag::Ellipsis)),
            "__module__" if self.context.frame.kind == super::frames::Kind::Class => {
                self.builtin("__name__")
            }
            "__debug__" => Ok(tag::boolean(Term::TRUE)),
            "__name__" => Ok(tag::string(&self.context.frame.source.file.plan.module)),
            _ if self.some_module(|it| it.builtins.has(name)) => {
                Err(self.unknown(format!("a module replaces the builtin `{name}`")))
            }
            _ if is_builtin(name) => Ok(tag::native(name)),
            _ if name.starts_with("__")
                || ["Error", "Warning", "Group", "Iteration"]
                    .iter()
                    .any(|it| name.ends_with(it)) =>
            {
                Err(self.unmodelled(format_args!("`{name}`")))
            }
            _ if self.may_catch("NameError")? => Err(self.raise("NameError")),
            _ => Err(self.unknown(format!("the name `{name}` is not defined"))),
        }
    }

    /// A name within a native module or type. `missing` is raised if it has none. If that `is_tried`,
    /// as by a `try` around an import, then it must be known whether it has.
    pub(super) fn native_member(
        &mut self,
        parent: &str,
        name: &str,
        missing: &str,
        is_tried: bool,
    ) -> Flow<Value> {
        let path = format!("{parent}.{name}");
        self.note_taken(NO_MODULE, &path, Nature::Constant);
        let exists = has_member(parent, name, self.environment());
        if exists == Some(false) && parent != "typing" {
            return Err(self.raise(missing));
        }
        if parent.starts_with("numpy") && self.some_module(|it| it.is_strict && it.has_seterr) {
            return Err(self.unknown("a module turns NumPy's warnings into exceptions"));
        }
        if let Some(value) = self.native_constant(&path)? {
            return Ok(value);
        }
        match parent {
            "builtins" => self.builtin(name),
            _ if is_tried && exists.is_none() && parent != "typing" => {
                Err(self.unknown(format!("it is not known whether `{path}` exists")))
            }
            _ => Ok(tag::native(&path)),
        }
    }

    fn native_constant(&mut self, path: &str) -> super::Hook {
        let Version(major, minor) = self.environment().python;
        Ok(Some(match path {
            "typing.TYPE_CHECKING" => tag::boolean(Term::FALSE),
            "sys.implementation.name" => tag::string("cpython"),
            "sys.version_info.major" => self.integer(major.into()),
            "sys.version_info.minor" => self.integer(minor.into()),
            _ => match numpy::constant(self, path)? {
                Some(value) => value,
                None => return numbers::constant(self, path),
            },
        }))
    }

    /// `sys.version_info` as a tuple, and any other value as it is.
    pub(super) fn as_version(&mut self, value: &Value) -> Value {
        if tag::as_native(value) != Some("sys.version_info") {
            return value.clone();
        }
        let Version(major, minor) = self.environment().python;
        let rest = [(); 3].map(|()| tag::opaque("the micro version of Python is not known"));
        tag::tuple([major, minor].map(|part| self.integer(part.into())).into_iter().chain(rest))
    }

    pub(super) fn call_native(&mut self, path: &str, arguments: Arguments) -> Flow<Value> {
        if let Some(result) = self.call_inert(path, &arguments)? {
            return Ok(result);
        }
        self.split_arguments(&arguments, &mut |this, arguments| {
            if let Some(result) = this.call_builtin(path, arguments)? {
                return Ok(result);
            }
            if let Some(result) = numpy::call(this, path, arguments)? {
                return Ok(result);
            }
            if let Some(result) = numbers::call(this, path, arguments)? {
                return Ok(result);
            }
            this.call_library(path, arguments)?
                .ok_or_else(|| this.unmodelled(format_args!("`{path}`")))
        })
    }
}
