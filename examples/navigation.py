"""Headings and distances for a vehicle on a plane."""

import math


def turn(heading: float, target: float) -> float:
    """The signed angle, in degrees, by which to turn the shorter way."""
    angle = target - heading
    if angle > 180.0:
        return angle - 360.0
    if angle < -180.0:
        return angle + 360.0
    return angle


def braking_distance(speed: float, friction: float) -> float:
    return speed * speed / (2.0 * 9.81 * friction)


def safe_speed(distance: float, friction: float) -> float:
    return math.sqrt(2.0 * 9.81 * friction * max(distance, 0.0))


def prop_turns_the_shorter_way(heading: float, target: float) -> None:
    if 0.0 <= heading <= 360.0 and 0.0 <= target <= 360.0:
        assert abs(turn(heading, target)) <= 180.0


def prop_stops_in_time(distance: float, friction: float) -> None:
    if not (0.0 <= distance <= 500.0 and 0.1 <= friction <= 1.0):
        return
    speed = safe_speed(distance, friction)
    assert braking_distance(speed, friction) <= distance + 1e-9
