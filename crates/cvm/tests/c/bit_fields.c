#include <stdint.h>
#include <string.h>
#include "show.h"

enum mode { OFF, SLOW, FAST };
struct flags { unsigned a : 1, b : 3; int c : 4; _Bool d : 1; enum mode mode : 2; signed e : 1; };
struct header { uint8_t version : 4, length : 4; uint16_t key; uint32_t queue : 24, : 7, ack : 1; };
struct wide { uint64_t low : 40, high : 24; int64_t negative : 33; uint64_t all : 64; unsigned full : 32; };
struct straddling { char c; int a : 20, b : 20; short s : 9; };
struct __attribute__((packed)) tight { char c : 3; unsigned a : 31; long b : 40; };

static struct flags initial = { 1, 5, -3, 1, FAST, -1 };
static struct header designated = { .queue = 0xabcdef, .ack = 1, .length = 9 };
static struct header skips_unnamed = { 1, 2, 3, 4, 1 };

int main(void)
{
	LAYOUT(struct flags); LAYOUT(struct header); LAYOUT(struct wide); LAYOUT(struct straddling); LAYOUT(struct tight);
	LAYOUT(struct { char a; int : 0; char b; }); LAYOUT(struct { char a; int : 3; }); LAYOUT(struct { char a : 7, b : 2; });
	LAYOUT(struct { long a : 1; char b; }); LAYOUT(union { int a : 3; char b; }); LAYOUT(struct { short a : 9; char b : 7; });
	BYTES(initial); BYTES(designated); BYTES(skips_unnamed);

	struct flags f = initial;
	INT(+f.a); INT(+f.b); INT(+f.c); INT(+f.d); INT(f.mode == FAST); INT(+f.e); INT(f.b - 6 < 0); INT(~f.a);
	INT(+(f.b = 13)); INT(+(f.c = 9)); INT(+(f.d = 4)); INT(+(f.b += 4)); INT(+f.c--); INT(+--f.c); INT(+f.a++); INT(+f.a);
	INT(+(f.c *= 1.5)); INT(+(f.b /= -1)); BYTES(f);

	struct wide w;
	memset(&w, 0, sizeof w);
	w.low = -1; w.high = 0x123456; w.negative = 1L << 32; w.all = -2; w.full = -1;
	BYTES(w); INT((long)w.low); INT(+w.high); INT((long)w.negative); INT(w.all > 0); INT(w.full + 0);

	struct straddling s = { 0 };
	s.a = -1; s.b = 0x12345; s.s = 255; INT(+s.a); INT(+s.b); INT(+s.s); INT(s.c);

	static struct tight t;
	t.c = -2; t.a = 0x7edcba98; t.b = -0x123456789; BYTES(t); INT(+t.c); INT(+t.a); INT((long)t.b);

	/* Setting one field makes it usable while its neighbours are still unset. */
	struct header fresh, *p = &fresh;
	p->length = 3;
	if (p->length == 3)
		TEXT("set");
	return 0;
}
