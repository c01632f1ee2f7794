def balance(deposit: float, rate: float) -> float:
    return deposit * (1.0 + rate)


def prop_never_shrinks(deposit: float, rate: float) -> None:
    if 1.0 <= deposit <= 1e6 and 0.0 <= rate <= 0.2:
        assert balance(deposit, rate) >= deposit
