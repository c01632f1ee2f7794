"""Blending colours, and packing their channels into bytes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colour:
    red: float
    green: float
    blue: float

    def is_valid(self) -> bool:
        return all(0.0 <= value <= 1.0 for value in (self.red, self.green, self.blue))


def clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return max(low, min(value, high))


def luminance(colour: Colour) -> float:
    return 0.2126 * colour.red + 0.7152 * colour.green + 0.0722 * colour.blue


def to_byte(channel: float) -> int:
    return int(clamp(channel) * 255.0 + 0.5)


def prop_any_channel_fits_a_byte(channel: float) -> None:
    assert 0 <= to_byte(channel) <= 255


def prop_luminance_is_a_channel(colour: Colour) -> None:
    if not colour.is_valid():
        return
    assert 0.0 <= luminance(colour) <= 1.0
