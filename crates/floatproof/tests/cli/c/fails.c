/* Each property fails, and the failure reproduces. */
#include <assert.h>
#include <math.h>
#include <stdint.h>

typedef struct { float low, high; } band;

static float gain = 1;
static volatile float sensor;
static int turns;

static int is_first(void) { static int calls; return calls == 0; }

void prop_overflow(int a) { int next = a + 1; assert(next != a); }
void prop_conversion(float x) { assert((int)x == (int)x); }
void prop_shift(int places) { assert((1u << places) != 0); }
void prop_division(int a) { assert(100 / a <= 100); }
void prop_index(int i) { float xs[3] = {0}; if (0 <= i && i <= 3) assert(xs[i] == 0); }
void prop_global(void) { assert(gain == 1); }
void prop_static(void) { assert(is_first()); }
void prop_sensor(void) { assert(sensor < 100); }
void prop_volatile_local(float x) { volatile float square = x * x; assert(isfinite(square)); }
void prop_pointer(const band *b) { assert(b->low + (b->high - b->low) == b->high); }
float prop_gives_a_float(float x) { return x; }

void prop_global_in_a_loop(uint8_t n)
{
    int first = 0;
    for (int i = 0; i < n; i++) {
        if (i == 0) first = turns = 0;
        assert(turns == first);
        turns = 1;
    }
}
