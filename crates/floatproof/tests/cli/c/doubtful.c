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
