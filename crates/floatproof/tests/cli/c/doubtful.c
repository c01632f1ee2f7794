/* No property here may be proved: each is false, undefined, or up to the compiler. */
#include <assert.h>
#include <math.h>
#include <string.h>

typedef float wide __attribute__((aligned(16)));
struct padded { float a; wide b; };
struct node { const struct node *next; int value; };
struct port { volatile int data; };

static const struct node ring = {&ring, 1};
static volatile float sensor;
static struct port port;
static int counter;

static int bump(void) { counter = 10; return 1; }
static float *dangling(void) { float local = 1; return &local; }
static void add_twice(float *restrict to, const float *restrict x) { *to += *x; *to += *x; }
float fallback(void) __attribute__((weak));
float fallback(void) { return 1; }

void prop_order(void) { counter = 0; assert(counter + bump() == 1); }
void prop_compound_order(void) { counter = 0; counter += bump(); assert(counter == 1); }
void prop_changed_twice(void) { int i = 0; i = i++; assert(i == 0); }
void prop_unset(int c) { int x; if (c) x = 1; assert(x == 1); }
void prop_dangling(void) { assert(*dangling() == 1); }
void prop_expired(void) { float *p; { float y = 1; p = &y; } assert(*p == 1); }
void prop_two_reads(void) { float first = sensor; assert(first == sensor); }
void prop_written(void) { sensor = INFINITY; assert(isfinite(sensor)); }
void prop_copied_port(void) { struct port a = port, b = port; assert(a.data == b.data); }
void prop_alignment(void) { assert(sizeof(struct padded) == 8); }
void prop_weak(void) { assert(fallback() == 1); }
void prop_ring(void) { assert(ring.next->value == 2); }
void prop_string(void) { char text[2] = ""; assert(text[0]); }
void prop_length(void) { int n = 1; float xs[n++]; assert(n == 1); }
void prop_bytes(void) { union { float f; char c[4]; } u = {1}; u.c[3] = 0; assert(u.f == 1); }
void prop_backward(void) { int i = 0; again: if (++i < 3) goto again; assert(i == 1); }
void prop_moved_far(int n) { float v[4] = {0}, *p = v + n; assert(p - v == n); }
void prop_moved_back(void) { float v[4] = {0}, *p = v; p--; assert(p + 1 == v); }
void prop_far_address(void) { float v[4] = {0}; assert(&v[5] - v == 5); }
void prop_past_a_scalar(float x) { assert(&x + 2 != &x); }
void prop_overlap(void) { float v[4] = {0, 1, 2, 3}; memcpy(v + 1, v, 12); assert(v[3] == 2); }
void prop_overlap_rows(int i) {
    float m[2][2] = {{0}};
    if (i == 0 || i == 1) { memcpy(m[i], &m[1][1], 4); memcpy(m[i], m[1], 8); assert(m[0][0] == 0); }
}
void prop_restrict(void) { float x = 1; add_twice(&x, &x); assert(x == 4); }
void prop_expired_literal(void) { float *p; { p = (float[]){1, 2}; } assert(p[0] == 1); }
void prop_constant(void) { static const float k = 1; *(float *)&k = 2; assert(k == 2); }
void prop_local_constant(void) { const float k = 1; *(float *)&k = 2; assert(k == 2); }
