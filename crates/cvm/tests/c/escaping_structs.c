/* Structs whose address escapes, and which are then returned, passed or copied whole. */
#include "show.h"

struct pair { long left, right; };

static void fill(struct pair *pair, long value) { *pair = (struct pair){value, -value}; }
static long sum(struct pair one, struct pair other) { return one.left + 10 * other.right; }

static struct pair returned(long value)
{
	struct pair pair = {0};
	fill(&pair, value);
	if (value > 1)
		fill(&pair, value + 1);
	return pair;
}

static struct pair returned_parameter(struct pair pair)
{
	fill(&pair, pair.left * 2);
	return pair;
}

static struct pair escapes_later(int turns)
{
	struct pair pair = {1, 2};
	for (;;) {
		if (turns-- == 0)
			return pair;
		fill(&pair, turns + 5);
	}
}

int main(void)
{
	struct pair own;
	fill(&own, 7);
	INT(returned(1).right); INT(returned(2).left);
	INT(returned_parameter(own).right); INT(own.left);
	INT(sum(escapes_later(0), escapes_later(2)));
	INT(sum(own, ({ struct pair inner; fill(&inner, 3); inner; })));
}
