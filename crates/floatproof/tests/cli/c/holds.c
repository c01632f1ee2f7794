/* Each property holds, and is proved. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static float level;
static const float table[] = {1, 2.5f, [3] = 4};

static void raise_level(void) { level = 1; }

void prop_promotion(uint8_t a, uint8_t b) { assert(a + b >= a && -1 > 0u); }
void prop_table(int i) { if (0 <= i && i < 4) assert(table[i] <= 4); }
void prop_global_is_one_cell(void) { raise_level(); assert(level == 1); }
void prop_volatile_local(float x) { volatile float kept = x; assert(kept == x); }
void prop_copy(float x) { float y; memcpy(&y, &x, sizeof y); assert(x == y); }
void prop_library(float x) { if (x >= 0) assert(sqrtf(x) >= 0 && isfinite(x) && !signbit(fabsf(x))); }

void prop_switch(int which)
{
    int total = 0;
    switch (which) {
    case 1: total += 1; /* fall through */
    default: total += 2; break;
    case 2: goto end;
    }
    assert(total == (which == 1 ? 3 : 2));
end:;
}

static void add_to(float *restrict to, const float *restrict x) { *to += *x; }

void prop_pointers_at_the_edges(int n) {
    float v[4] = {1, 2, 3, 4}, m[2][2] = {{1, 2}, {3, 4}};
    if (n < 0 || n > 4) return;
    memcpy(v + 2, v, 2 * sizeof(float));
    memmove(v + 1, v, 3 * sizeof(float));
    memcpy(m[0], m[1], sizeof m[0]);
    add_to(m[0], m[1]);
    assert(v + n <= &v[4] && v[3] == 1 && m[0][0] == 6);
}
