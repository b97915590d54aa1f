/* Habits of old and careless code that gcc 12 accepts with at most a warning. */
#include "show.h"

static counter = 3;
const limit = 4;
struct unfinished { int a; char b };
int excess[2] = { 1, 2, 3 };
char cut_short[2] = "abc";

twice(n) { return 2 * n; }
static int takes_pointer(int *p) { return *p; }
static long as_number(int *p) { return p; }
static void returns_value(void) { return 1; }
static int returns_nothing(void) { return; }

main()
{
	unsigned value = 7;
	const int fixed = 8;
	long number = &value;
	unsigned *back = number;
	char *bytes = &value;
	int *unqualified = &fixed;
	INT(counter + limit); INT(twice(4)); INT(sizeof(struct unfinished)); BYTES(excess); BYTES(cut_short);
	INT(*back); INT(*bytes); INT(*unqualified); INT(takes_pointer(&value)); INT(as_number(back) == number);
	INT(bytes == back); INT(back == 1); INT(back > 0); INT(defined_later(2)); INT('\q');
	INT(atoi("12")); INT(strlen("abc")); INT(toupper('a')); REAL(fabs(-1.5));
	returns_value();
	returns_nothing();

	switch (value) {
	case 7:
		int after_label = 1;
		INT(after_label);
	default:
	}
	goto last;
last:
}

int defined_later(int n) { return n + 1; }
