/* Values that must survive a later part of the same expression. */
#include <string.h>
#include "show.h"

struct block { int words[6]; };

static int counter;
static struct block shared = { { 1, 2, 3 } };

static int bump(int *x) { return ++*x; }
static int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
static struct block reversed(const struct block *from)
{
	struct block to = { 0 };
	for (int i = 0; i < 6; i++)
		to.words[i] = from->words[5 - i];
	return to;
}
static int reads_copy(struct block copy) { shared.words[0] = 50; return copy.words[0]; }
static int count_then_return(void) { return counter++; }

int main(void)
{
	int a = 1, b = 2, c = 3;
	INT((a++, a++, a)); INT(a++ && a++ && a); INT(a-- ? a : -a); INT(b = (a = 5, a + 1)); INT((a = b) + (c = 1));
	INT(digits(a ? 1 : 2, b > 9 || c, digits(0, 0, ({ int t = 4; while (t < 7) t++; t; }))));
	INT(a + ({ int sum = 0; for (int i = 0; i < 3; i++) sum += ({ int j = i; j * b; }); sum; }));
	INT(bump(&c) > 1 ? c : 0); INT(count_then_return()); INT(counter);

	a = 7; b = 9;
	a ^= b; b ^= a; a ^= b; INT(a * 10 + b);
	a = b - a; INT(a);
	a = (b = a * 2) ? a + b : 0; INT(a);
	a = !a || b; INT(a);
	a = digits(a, a + 1, a + 2); INT(a);
	a = ({ int old = a; a = 0; old + 1; }); INT(a);

	shared = reversed(&shared); BYTES(shared);
	INT(reads_copy(shared)); INT(shared.words[0]);
	struct block local = shared, pair[2] = { local, reversed(&local) };
	local = reversed(&local); INT(memcmp(&local, &pair[1], sizeof local));
	int index = 0;
	pair[index++] = pair[1]; INT(index); INT(pair[0].words[5]);
	pair[index--].words[1] += 4; INT(index); INT(pair[1].words[1]);

	char text[8], *to = text;
	const char *from = "abc";
	while ((*to++ = *from++))
		;
	TEXT(text); INT(to - text);
	return 0;
}
