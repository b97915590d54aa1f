#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include "show.h"

struct point { int x, y; };
struct shape { char name[5]; struct point corners[2]; double weight; };
struct tiny { char c; };
struct message { short length; long items[]; };
struct request {
	int opcode;
	union {
		struct { unsigned long address; unsigned key; };
		struct { short queue; } datagram;
	};
	char last;
};
union word { unsigned whole; unsigned short halves[2]; unsigned char bytes[4]; };
struct even;
struct odd { struct even *next; };
struct even { struct odd *next; int value; };

static struct point moved(struct point p, int by) { p.x += by; return p; }
static struct point flipped(struct point p) { return (struct point){ p.y, p.x }; }
static struct tiny next_letter(struct tiny t) { t.c++; return t; }
static union word swapped(union word w) { return (union word){ .halves = { w.halves[1], w.halves[0] } }; }
static int cross(struct point a, struct point b) { return a.x * b.y - a.y * b.x; }
static struct point fibonacci(int n)
{
	if (n == 0)
		return (struct point){ 0, 1 };
	struct point before = fibonacci(n - 1);
	return (struct point){ before.y, before.x + before.y };
}
static struct shape renamed(struct shape s) { s.name[0] = 'B'; s.corners[1].y = 99; return s; }

int main(void)
{
	LAYOUT(struct shape); LAYOUT(struct tiny); LAYOUT(struct message); LAYOUT(struct request); LAYOUT(union word);
	LAYOUT(struct {}); LAYOUT(struct { char a; short b; char c; }); LAYOUT(union { char a[9]; int b; });
	INT(offsetof(struct shape, corners[1].y)); INT(offsetof(struct request, key)); INT(offsetof(struct message, items));
	INT(offsetof(struct request, datagram.queue)); INT(offsetof(struct request, last));

	struct point a = { 1, 2 }, b = a, c;
	b.y = 7; BYTES(a); BYTES(b);
	c = a = moved(b, 3); BYTES(a); BYTES(b); BYTES(c);
	a = flipped(a); BYTES(a);
	a = (struct point){ a.y, a.x }; BYTES(a);
	a = a; BYTES(a);
	INT(moved(moved(a, 1), 2).x); INT((a.x ? b : c).x); INT((c = b).y); INT((a, b).x); INT((&a)->y);
	INT(cross(moved(a, 1), moved(b, 5))); INT(fibonacci(20).x); INT(next_letter((struct tiny){ 'a' }).c);

	struct shape box = { "box", { { 1, 2 }, { 3, 4 } }, 0.5 }, copy = renamed(box);
	TEXT(box.name); TEXT(copy.name); INT(renamed(box).corners[1].y); INT(box.corners->y); REAL(copy.weight);

	struct point partly, partly_copied;
	partly.x = 5; partly_copied = partly; INT(moved(partly_copied, 1).x);

	union word w = { 0x11223344 };
	INT(w.bytes[0]); INT(w.halves[1]); INT(swapped(w).whole);
	w.bytes[3] = 0; INT(w.whole);

	struct request request = { .address = 0x10002, .key = 3 };
	INT(request.datagram.queue); INT(request.key);

	struct message *message = malloc(sizeof *message + 3 * sizeof(long));
	message->items[2] = 8; INT(message->items[2]);
	free(message);

	struct even even = { &(struct odd){ &even }, 6 };
	INT(even.next->next->next->next->value);
	return 0;
}
