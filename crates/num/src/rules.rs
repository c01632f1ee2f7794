//! The conditions that make enclosures sound, by name, so that tests can break each on purpose.
//!
//! A check reads `condition || Rule::Name.is_broken()`. Without the feature `breakable`, which only
//! tests turn on, no rule is ever broken and the second half compiles to nothing.

/// Declares the enum `Rule`, whose variants can be broken where a `cfg` predicate holds.
#[doc(hidden)]
#[macro_export]
macro_rules! rules {
    (breakable if $breakable:meta; $($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule { $($(#[$doc])* $name,)* }

        #[cfg($breakable)]
        thread_local! {
            static BROKEN: std::cell::Cell<Option<Rule>> = const { std::cell::Cell::new(None) };
        }

        impl Rule {
            #[cfg($breakable)]
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            #[inline(always)]
            pub fn is_broken(self) -> bool {
                #[cfg($breakable)]
                return BROKEN.get() == Some(self);
                #[cfg(not($breakable))]
                false
            }

            /// Runs a task, on this thread, with this rule broken.
            #[cfg($breakable)]
            pub fn broken<T>(self, task: impl FnOnce() -> T) -> T {
                let before = BROKEN.replace(Some(self));
                let result = task();
                BROKEN.set(before);
                result
            }
        }
    };
}

rules! {
    breakable if feature = "breakable";
    /// An operator's extremes may lie at any corner.
    EveryCorner,
    /// An even operator is monotone only on each side of zero.
    SignSplit,
    /// A bound at zero admits both zeros.
    BothZeros,
    /// `fmin` and `fmax` give the other operand if one is NaN.
    IgnoredNan,
    /// A library's result may miss the exact value by its allowance.
    LibraryWidening,
    /// A function's closed range is rounded outward to the format.
    ClosedRange,
    /// A sum in an unknown order may round at each step.
    AnyOrder,
    /// A wave may turn between the ends of an interval.
    TurningPoint,
    /// An operator is inverted on every real that rounds into its result.
    BackwardWidening,
    /// The same holds of every real that a library may miss by that much.
    BackwardAllowance,
    /// A bound on a sum of reals is rounded outward.
    OutwardSum,
    /// So is a bound on a product or a quotient.
    OutwardProduct,
    /// A function differs from its Taylor polynomial by a remainder.
    TaylorRemainder,
    /// The terms that a product of models drops go into its remainder.
    DroppedTerms,
    /// Two remainders cancel only if they are the same one.
    FreshSymbol,
    /// A remainder is multiplied by all of the other factor, not only by its centre.
    VaryingFactor,
}
