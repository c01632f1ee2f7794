"""What the library raises."""


class FloatproofError(Exception):
    """The base of every error here."""


class SourceError(FloatproofError, OSError):
    """A function has no source, or its source is no longer what runs."""


class AnalysisError(FloatproofError):
    """The job could not be done, as when a file has a syntax error."""


class OptionError(FloatproofError, ValueError):
    """An option is unknown, or its value is not allowed."""


class UnknownVariableError(FloatproofError, ValueError):
    """A variable has no interval, or an interval has no variable."""


class IntervalError(FloatproofError, ValueError):
    """An interval is reversed, has a NaN, or is no pair of numbers."""


class ExpressionError(FloatproofError, ValueError):
    """An expression is malformed, or past a limit."""


class InternalError(FloatproofError):
    """A bug in floatproof."""


class UnsatisfiedAssumption(Exception):
    """`assume` met an input that the property does not cover."""
