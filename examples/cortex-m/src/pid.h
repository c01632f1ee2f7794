#ifndef PID_H
#define PID_H

#define PID_PERIOD 0.001f
/* The largest size of the drive, and of the integral. */
#define PID_LIMIT 100.0f

typedef struct {
    float kp, ki, kd;
} pid_gains;

typedef struct {
    float integral;
    float last_error;
} pid_state;

/* Advances the controller by one period, and returns the drive. */
float pid_step(const pid_gains *gains, pid_state *state, float setpoint, float measured);

#endif
