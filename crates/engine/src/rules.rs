//! The side conditions of the proof rules, by name, so that tests can break each on purpose.
//!
//! A check reads `condition || Rule::Name.is_broken()`. Outside this crate's tests no rule is ever
//! broken, and the second half compiles to nothing.

floatproof_num::rules! {
    breakable if test;
    /// Normal forms are kept only while what they rest on is known.
    StalePremises,
    /// A node's range bounds its normal form only if the node is defined everywhere.
    PartialWitness,
    /// An atom stands in for an equal one only if it is defined everywhere.
    SharedAtom,
    /// `fmin`, `fmax` and `pow` have laws only for operands that are defined.
    IgnoredOperand,
    /// Clearing the denominator of a fact takes its sign into account.
    FactDenominator,
    /// The root of a square is an absolute value.
    RootOfSquare,
    /// A factor that may vanish leaves a root only if the others have known signs.
    RootOfProduct,
    /// Only a factor of known sign leaves a logarithm.
    LogOfProduct,
    /// `pow` is an exponential only for a positive base.
    PowerBase,
    /// Exponents multiply only for a base that is not negative.
    PowerOfPower,
    /// The cosine is even.
    Parity,
    /// An inverse function undoes a circular one only on its principal branch.
    InverseAngle,
    /// `atan2` is the arctangent of a quotient only in the right half plane.
    HalfPlane,
    /// A sum of arctangents is known only if its bounds leave one value.
    AngleSum,
    /// Dividing through under a root needs the sign of the divisor.
    DivideThrough,
    /// A linear form is at most its Cauchy-Schwarz multiple of the root of a quadratic.
    NormalisedBound,
    /// The sign of a quotient depends on that of its denominator.
    DenominatorSign,
    /// A sum of squares needs weights that are not negative.
    SquareWeights,
    /// An absolute value has two cases.
    BothSigns,
    /// Squaring keeps order only if the greater side is not negative.
    Squaring,
    /// Only an increasing function keeps order.
    Increasing,
    /// A falling step is bounded by the greatest slope.
    MeanValue,
    /// A fact counts only with a multiplier that is not negative.
    FactMultiple,
    /// A quadratic without roots may still be negative.
    Discriminant,
    /// A function is bounded on the side that its coefficient calls for.
    Tangent,
    /// Coefficients show a sign only in variables that are not negative.
    SlackSign,
    /// Multiples of hypotheses say nothing of the top of a range that is mapped to infinity.
    TopFace,
    /// Ordering variables takes every order.
    EveryOrder,
    /// A comparison is also false of NaN.
    FalseKeepsNan,
    /// `x - x` is zero only if `x` is finite.
    SelfDifference,
    /// That zero is negative when rounding down.
    DownwardZero,
    /// A cast changes nothing only if its operand is in the format.
    KeptByCast,
    /// NaN differs from itself.
    SelfComparison,
    /// A float compares with a real in a gap as with the end of the gap on its own side.
    GapSide,
    /// A fact about a selection reaches a branch only once the condition is decided.
    DecidedBranch,
    /// A false conjunction makes one part false only if the other is true.
    OnePartSuffices,
    /// Runs that have left do not go on past a join.
    DepartedRuns,
    /// An exit is not taken by the runs that have jumped over it.
    InnerExits,
    /// A variable is needed while the next trip of a loop may read it.
    NextTrip,
    /// A run may leave a loop that is kept whole, or fail, in the middle of a trip.
    LastTrip,
    /// A run that meets what is unknown may fail.
    UnknownRuns,
    /// A result in the integer context fails unless it is an integer.
    IntegerResult,
    /// An index fails unless it is in range.
    ValidIndex,
    /// A loop that does not end while it is unrolled is kept whole.
    WholeLoop,
    /// A product and a sum may be fused.
    MayFuse,
    /// Equal calls that are not repeatable may differ.
    MayVary,
    /// A sum of products may be added in another order than it is here.
    OtherOrders,
    /// Such a sum errs by a rounding for each term.
    SumError,
    /// It is at least one of its terms only if the others are not negative.
    OtherTerms,
    /// A branch is narrowed by the outcome of the condition that leads to it.
    OwnBranch,
    /// A selection is a bound on both its branches only if both are numbers.
    SelectedExtreme,
    /// It is `fmin` or `fmax` only then.
    SelectedNumbers,
    /// Only exact arithmetic on finite numbers is sure to be finite.
    ExactIsFinite,
    /// A claim about the least of some values is one about each; about the greatest it is not.
    EachOperand,
    /// Only arithmetic on integers is the same as in the reals.
    WholeArithmetic,
    /// A selection is an integer only if both its branches are.
    WholeBranches,
    /// Two integers may differ by as little as 1.
    IntegerGap,
    /// The remainder of a floored division has the sign of the divisor.
    RemainderSign,
    /// `x - floor(x)` may round up to 1 if `x` is negative.
    FractionUnderOne,
    /// A factor that occurs twice has a case for each sign.
    BothHalves,
    /// Two bounds on one value become one only if both are strict, or neither is.
    SameRelation,
    /// A zero can be left out of a selection only if the other branch is zero in its place.
    ZeroForZero,
    /// A loop's invariant must hold its own successors.
    InductiveInvariant,
    /// A rewrite may flip the sign of a zero only where nothing reads it.
    SignOfZero,
    /// Negation passes only through symmetric rounding.
    SymmetricRounding,
    /// A power of two passes through an operation only without underflow or overflow.
    ExactScaling,
    /// Order holds only between numbers.
    OrderWithoutNan,
    /// Order passes through a product by the sign of the other factor.
    FactorSign,
    /// Order passes through a quotient only if the divisors have one strict sign.
    DivisorSign,
    /// Rounding keeps its order with a value only if it is in the format.
    RepresentableBound,
    /// `sqrt(x * x)` is `|x|` only without underflow or overflow.
    RootOfRoundedSquare,
    /// `floor` lowers a value, and `ceil` raises it.
    StepDirection,
    /// Only a strict fact keeps a difference from zero.
    StrictFact,
    /// Each rounding errs by half an ulp.
    RoundingError,
    /// A directed rounding errs by a whole ulp.
    DirectedError,
    /// A maths function errs by its allowance.
    LibraryError,
    /// A literal differs from what was written.
    LiteralError,
    /// A sum is exact only if its result needs no more digits than there are.
    ExactSum,
    /// Errors in operands reach the result.
    PropagatedError,
    /// A relative bound holds only without underflow.
    RelativeError,
    /// Relative errors pass through a sum only if its terms have one sign.
    LikeSigns,
    /// The relative errors of two factors add up.
    CompoundError,
    /// A frozen node differs from its old ideal value.
    FrozenError,
    /// The ideal value of a kink follows the operand that the facts pick.
    SideTaken,
    /// A step function strays from its operand.
    StairOffsets,
    /// A weighted sum with the constraints bounds a node on one side only.
    ConstrainedSide,
    /// A constraint on floats binds their ideal values only up to its round-off.
    BindingSlack,
    /// An error is multiplied by any slope of an interval, not only by its middle.
    SlopeSpread,
    /// A power magnifies the relative error of its base, and the error of its exponent.
    PowerError,
    /// A function through zero magnifies a relative error by the ratio of its slopes.
    SlopeRatio,
    /// `expm1` errs by a share of the exponential, which is one more than itself.
    ShiftedExponential,
    /// A gap that is at most zero contradicts only a strict constraint.
    Strictness,
    /// A proof by cases needs every case.
    EveryCase,
    /// The gap at a target bounds the claim only with a lemma on the way there.
    MonotoneLemma,
    /// A bound on one factor of a gap needs a lemma.
    CoreLemma,
    /// It bounds the product only if the other factor is not negative.
    CofactorSign,
    /// A constraint on ideal values alone is loosened by its round-off.
    RelaxedSlack,
    /// A relative tolerance must cover the relative round-off.
    ProportionalError,
    /// Only a divisor of one strict sign can be multiplied out.
    ClearedDivisor,
    /// A weighted sum of constraints needs weights that are not negative.
    NonNegativeWeights,
    /// It bounds a value only if that has the weight 1 in it.
    ObjectiveWeight,
    /// An input collapses to an end only if no open fact depends on it.
    CollapseIsFree,
    /// A derivative's sign says something only if the function is continuous on the way.
    Continuity,
    /// A constraint holds on the way between two inputs only if it is monotone there.
    ConstraintOnTheWay,
}
