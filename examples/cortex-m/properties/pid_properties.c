/* The build does not list this file, so it borrows the flags of src/pid.c. */
#include <assert.h>
#include <stdbool.h>

#include "../src/pid.h"

#define FULL_SCALE 4096.0f

static bool is_within(float x, float limit) { return -limit <= x && x <= limit; }
static bool is_gain(float gain) { return 0 <= gain && gain <= 1000; }

/* It holds of the zero state, so it holds for ever if each step keeps it. */
static bool is_sound(const pid_state *state)
{
    return is_within(state->integral, PID_LIMIT)
        && is_within(state->last_error, 2 * FULL_SCALE);
}

void prop_step_keeps_the_invariant(pid_gains gains, pid_state state, float setpoint, float measured)
{
    if (!is_gain(gains.kp) || !is_gain(gains.ki) || !is_gain(gains.kd) || !is_sound(&state))
        return;
    if (!is_within(setpoint, FULL_SCALE) || !is_within(measured, FULL_SCALE))
        return;

    float drive = pid_step(&gains, &state, setpoint, measured);

    assert(is_sound(&state));
    assert(is_within(drive, PID_LIMIT));
}
