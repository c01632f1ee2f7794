"""A property and a fuzz check ask different questions. Each version gets other answers."""

from floatproof import assume


def refusing_lifespan(age):
    raise ValueError("no such age")


def hopeful_lifespan(age):
    return age + 1


def lifespan(age):
    return age


def prop_refusing(age: int):
    assume(0 <= age <= 2**70)
    assert refusing_lifespan(age) >= age


def prop_hopeful(age: int):
    assume(0 <= age <= 2**70)
    assert hopeful_lifespan(age) >= age


def prop_lifespan(age: int):
    assume(0 <= age <= 2**70)
    assert lifespan(age) >= age


def prop_forgiving(age: int):
    """It looks like both tests in one, but never reaches its assertion."""
    assume(0 <= age <= 2**70)
    try:
        years = refusing_lifespan(age)
    except ValueError:
        return
    assert years >= age
