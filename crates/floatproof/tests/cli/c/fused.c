/* Each property fails if products are fused, and all but the last hold if they are not. */
#include <assert.h>
#include <math.h>

#define TINY 0x1p-13f

/* Rounded, the product is 1. Exactly, it is a little less. */
#define NEAR_ONE(name, sum) \
    void prop_##name(float a, float b) { if (a == 1 + TINY && b == 1 - TINY) assert((sum) == 0); }

static float scaled(float gain, float x) { return gain * x; }
__attribute__((noinline)) float less_one(float a, float b) { return a * b - 1; }

NEAR_ONE(plain, a * b - 1)
NEAR_ONE(across_a_call, scaled(a, b) - 1)
NEAR_ONE(unit_gain, scaled(1, a * b) - 1)
NEAR_ONE(minus_zero, a * b - 0.0f - 1)
NEAR_ONE(narrowed_sum, (float)(a * b - 1.0))
NEAR_ONE(narrowed_product, (float)((double)a * b) - 1)
NEAR_ONE(there_and_back, (float)-(double)(a * b) + 1)
NEAR_ONE(constants, less_one(1 + TINY, 1 - TINY))

void prop_sign_of_zero(float a, float b) { if (a == -1 && b == 0) assert(!signbit(a * b + b * a)); }
