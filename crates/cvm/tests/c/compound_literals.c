#include "show.h"

struct range { int from, to; };
struct options { int depth, retries; const char *name; };

#define OPEN(...) describe(&(struct options){ .depth = 16, .name = "default", __VA_ARGS__ })

static int describe(const struct options *o) { return printf("%s %d %d\n", o->name, o->depth, o->retries); }
static int sum(const int *values) { return *values ? *values + sum(values + 1) : 0; }
static int nested(int depth)
{
	int *mine = &(int){ depth };
	return depth ? nested(depth - 1) * 10 + *mine : 0;
}

int main(void)
{
	INT((int){ 4 }); INT(++(char){ 7 }); INT((struct range){ .to = 3 }.to); INT((short[]){ 1, 2, 3 }[1]);
	INT(sizeof (int[]){ 1, 2, 3 }); INT(sizeof((char[]){ "abc" })); INT(sum((int[]){ 1, 2, 3, 0 })); INT(nested(3));
	TEXT((const char *[]){ "a", "b" }[1]);
	OPEN(); OPEN(.retries = 7, .name = "mine");

	char *text = (char[]){ "writable" };
	text[0] = 'W'; TEXT(text);

	for (int i = 0; i < 3; i++) {
		struct range *range = &(struct range){ i };
		INT(range->from + range->to);
		range->to = 50;
	}
	int *kept, rounds = 0;
again:
	kept = (int[2]){ rounds };
	if (kept[1]++ + ++rounds < 3)
		goto again;
	INT(kept[0] * 10 + kept[1]);
	return 0;
}
