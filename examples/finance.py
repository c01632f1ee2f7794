"""Options, bonds, loans and risk. Rates and volatilities are yearly, and times are in years."""

import math

NORMAL_99 = 2.3263478740408408  # The 99th percentile of the standard normal.


def normal_cdf(x: float) -> float:
    return 0.5 * (1.0 + math.erf(x / math.sqrt(2.0)))


def normal_pdf(x: float) -> float:
    return math.exp(-0.5 * x * x) / math.sqrt(math.tau)


def moneyness(
    spot: float, strike: float, rate: float, vol: float, years: float
) -> tuple[float, float]:
    """The d1 and d2 of Black and Scholes."""
    spread = vol * math.sqrt(years)
    d1 = (math.log(spot / strike) + rate * years) / spread + 0.5 * spread
    return d1, d1 - spread


def call(spot: float, strike: float, rate: float, vol: float, years: float) -> float:
    d1, d2 = moneyness(spot, strike, rate, vol, years)
    return spot * normal_cdf(d1) - strike * math.exp(-rate * years) * normal_cdf(d2)


def put(spot: float, strike: float, rate: float, vol: float, years: float) -> float:
    d1, d2 = moneyness(spot, strike, rate, vol, years)
    return strike * math.exp(-rate * years) * normal_cdf(-d2) - spot * normal_cdf(-d1)


def delta(spot: float, strike: float, rate: float, vol: float, years: float) -> float:
    """The slope of the call's price in the spot."""
    d1, _ = moneyness(spot, strike, rate, vol, years)
    return normal_cdf(d1)


def gamma(spot: float, strike: float, rate: float, vol: float, years: float) -> float:
    """The slope of `delta` in the spot."""
    d1, _ = moneyness(spot, strike, rate, vol, years)
    return normal_pdf(d1) / (spot * vol * math.sqrt(years))


def vega(spot: float, strike: float, rate: float, vol: float, years: float) -> float:
    """The slope of either option's price in the volatility."""
    d1, _ = moneyness(spot, strike, rate, vol, years)
    return spot * normal_pdf(d1) * math.sqrt(years)


def bond_price(coupon: float, rate: float, years: int) -> float:
    """The price of a bond that pays `coupon` each year, and 1 at the end."""
    price = 1.0
    for _ in range(years):
        price = (price + coupon) / (1.0 + rate)
    return price


def duration(coupon: float, rate: float, years: int) -> float:
    """Macaulay's: the mean time to a bond's payments, weighted by their present values."""
    weighted, discount = 0.0, 1.0
    for year in range(1, years + 1):
        discount /= 1.0 + rate
        weighted += year * coupon * discount
    return (weighted + years * discount) / bond_price(coupon, rate, years)


def annuity(payment: float, rate: float, years: int) -> float:
    """The present value of a payment at the end of each year."""
    return payment * (1.0 - (1.0 + rate) ** -years) / rate


def value_at_risk(position: float, vol: float, years: float) -> float:
    """The loss that normal returns exceed one time in a hundred."""
    return abs(position) * NORMAL_99 * vol * math.sqrt(years)


def drawdown(first: float, second: float, third: float) -> float:
    """The greatest fall of a price from an earlier peak, as a share of that peak."""
    peak, worst = first, 0.0
    for price in (second, third):
        peak = max(peak, price)
        worst = max(worst, 1.0 - price / peak)
    return worst


def is_traded(
    spot: float, strike: float, rate: float, vol: float, years: float
) -> bool:
    return (
        50.0 <= spot <= 150.0
        and 50.0 <= strike <= 150.0
        and 0.0 <= rate <= 0.1
        and 0.1 <= vol <= 0.8
        and 0.25 <= years <= 5.0
    )


def prop_put_call_parity(s: float, k: float, r: float, v: float, t: float) -> None:
    if is_traded(s, k, r, v, t):
        forward = s - k * math.exp(-r * t)
        assert abs(call(s, k, r, v, t) - put(s, k, r, v, t) - forward) <= 1e-9


def prop_call_is_under_the_spot(
    s: float, k: float, r: float, v: float, t: float
) -> None:
    if is_traded(s, k, r, v, t):
        assert call(s, k, r, v, t) <= s


def prop_delta_is_a_share(s: float, k: float, r: float, v: float, t: float) -> None:
    if is_traded(s, k, r, v, t):
        assert 0.0 <= delta(s, k, r, v, t) <= 1.0


def prop_delta_hedges(s: float, k: float, r: float, v: float, t: float) -> None:
    """A call is `delta` shares, less a loan of the strike if it is exercised."""
    if is_traded(s, k, r, v, t):
        _, d2 = moneyness(s, k, r, v, t)
        loan = k * math.exp(-r * t) * normal_cdf(d2)
        assert abs(s * delta(s, k, r, v, t) - loan - call(s, k, r, v, t)) <= 1e-9


def prop_vega_matches_gamma(s: float, k: float, r: float, v: float, t: float) -> None:
    if is_traded(s, k, r, v, t):
        assert abs(vega(s, k, r, v, t) - s * s * v * t * gamma(s, k, r, v, t)) <= 1e-9


def prop_bond_at_par(rate: float) -> None:
    if 0.0 <= rate <= 0.2:
        assert abs(bond_price(rate, rate, 10) - 1.0) <= 1e-12


def prop_bond_falls_as_rates_rise(coupon: float, low: float, high: float) -> None:
    if 0.0 <= coupon <= 0.2 and 0.0 <= low <= high <= 0.2:
        assert bond_price(coupon, high, 10) <= bond_price(coupon, low, 10)


def prop_bond_is_annuity_and_principal(coupon: float, rate: float) -> None:
    if 0.0 <= coupon <= 0.2 and 0.001 <= rate <= 0.2:
        parts = annuity(coupon, rate, 10) + bond_price(0.0, rate, 10)
        assert abs(bond_price(coupon, rate, 10) - parts) <= 1e-9


def prop_duration_is_within_the_term(coupon: float, rate: float) -> None:
    if 0.0 <= coupon <= 0.2 and 0.0 <= rate <= 0.2:
        assert 5.0 <= duration(coupon, rate, 10) <= 10.0 + 1e-9


def prop_duration_at_par(rate: float) -> None:
    if 0.001 <= rate <= 0.2:
        assert abs(duration(rate, rate, 10) - annuity(1.0 + rate, rate, 10)) <= 1e-9


def prop_risk_grows_with_the_root_of_time(
    position: float, vol: float, t: float
) -> None:
    if -1e6 <= position <= 1e6 and 0.01 <= vol <= 0.8 and 0.004 <= t <= 1.0:
        risk = value_at_risk(position, vol, t)
        assert risk >= 0.0
        assert abs(value_at_risk(-position, vol, 4.0 * t) - 2.0 * risk) <= 1e-6


def prop_drawdown_covers_every_fall(a: float, b: float, c: float) -> None:
    if 1.0 <= a <= 1000.0 and 1.0 <= b <= 1000.0 and 1.0 <= c <= 1000.0:
        assert 1.0 - c / a <= drawdown(a, b, c) < 1.0


def prop_drawdown_of_a_steady_fall(a: float, b: float, c: float) -> None:
    if 1.0 <= c <= b <= a <= 1000.0:
        assert drawdown(a, b, c) == 1.0 - c / a
