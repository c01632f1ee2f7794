//! Turning a joystick's position into the width of a servo's pulse.

pub struct Throttle {
    pub dead_zone: f32,
    pub gain: f32,
}

impl Throttle {
    pub fn demand(&self, stick: f32) -> f32 {
        let travel = (stick.abs() - self.dead_zone).max(0.0);
        (travel * self.gain).min(1.0).copysign(stick)
    }
}

pub fn pulse(demand: f32) -> u16 {
    1000 + ((demand + 1.0) * 500.0) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prop_demand_is_limited(throttle: Throttle, stick: f32) {
        if !((0.0..=0.5).contains(&throttle.dead_zone) && (0.0..=10.0).contains(&throttle.gain)) {
            return;
        }
        assert!(throttle.demand(stick).abs() <= 1.0);
    }

    fn prop_pulse_suits_a_servo(demand: f32) {
        if demand.abs() <= 1.0 {
            assert!((1000..=2000).contains(&pulse(demand)));
        }
    }
}
