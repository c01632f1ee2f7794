#include "pid.h"

/* A NaN passes through, so the result is within the limit only if nothing overflowed. */
static float saturate(float value)
{
    return value > PID_LIMIT ? PID_LIMIT : value < -PID_LIMIT ? -PID_LIMIT : value;
}

float pid_step(const pid_gains *gains, pid_state *state, float setpoint, float measured)
{
    float error = setpoint - measured;
    float rate = (error - state->last_error) / PID_PERIOD;

    state->integral = saturate(state->integral + gains->ki * error * PID_PERIOD);
    state->last_error = error;
    return saturate(gains->kp * error + gains->kd * rate + state->integral);
}
