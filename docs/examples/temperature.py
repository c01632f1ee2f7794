def to_fahrenheit(celsius: float) -> float:
    if celsius < -273.15:
        raise ValueError("below absolute zero")
    return celsius * 1.8 + 32.0


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32.0) / 1.8
