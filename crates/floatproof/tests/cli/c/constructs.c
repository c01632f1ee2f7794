/* Functions that must give the same bits when lowered as when compiled. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SQUARE(x) ((x) * (x))

typedef enum { LOW = -1, MIDDLE, HIGH = 1 << 3 } level;
typedef struct { float x, y; } point;
typedef struct { point ends[2]; level weight; bool is_open; } segment;
typedef union { float raw[2]; struct { float u, v; }; } pair;

static const double steps[][2] = {{.5, 1.}, 0x1.8p1, 010, [3] = {[1] = 'a'}};
static float total;

static void swap(float *a, float *b) { float kept = *a; *a = *b; *b = kept; }
static float halve(float x) { return x / 2; }

double literals(int i) { return steps[i & 3][i % 2 != 0] + 0.1f + 1e-3 + FLT_EPSILON + sizeof(segment); }
float length(segment s) { return s.is_open * s.weight + sqrtf(SQUARE(s.ends[1].x - s.ends[0].x) + 1); }
point turned(point p) { swap(&p.x, &p.y); return (point){.y = -p.y, .x = p.x}; }
float views(pair p) { p.raw[1] = p.raw[1] + p.u; return p.v; }
float accumulate(float x) { static float last; total += x - last; last = x; return total; }
float indirect(float x, bool which) { float (*f)(float) = which ? halve : fabsf; return f(x); }
int narrow(int a, int b) { uint8_t c = a * 37; int8_t d = c; c -= b; d >>= 1; return c * d + abs(-b); }
double parts(double x) { int e; double w, m = frexp(x, &e); return ldexp(m, e / 2) + modf(x, &w) + lround(x); }
float rounding(float x, float y) { return fmodf(x, 3) + floorf(y) + copysignf(roundf(x), -y) + fmaf(x, y, 1); }
void scale(float out[3], const float in[3], float by) { for (int i = 3; i--;) *out++ = in[i] * by; }

float mean(const float *xs, int n)
{
    float sum = 0;
    for (const float *x = xs; x != xs + n; ++x)
        sum += *x;
    return sum / n;
}

float inverse_root(float x)
{
    union { float f; uint32_t i; } bits = {fabsf(x) + 1};
    float y;
    bits.i = 0x5f3759df - (bits.i >> 1);
    memcpy(&y, &bits.i, sizeof y);
    return y;
}

double jumps(int n, double x)
{
    int i = 0;
    do {
        switch (i % 4) {
        case 0: continue;
        case 1: x *= 1.5; /* fall through */
        default: x -= i; break;
        case 3: if (x < 0) goto done;
        }
        x += 0.25;
    } while (++i < n);
done:
    return x;
}
