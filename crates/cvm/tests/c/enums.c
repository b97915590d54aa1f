#include "show.h"

enum plain { ZERO, ONE, TEN = 10, ELEVEN, ALSO_ONE = ONE, SUM = TEN + ELEVEN, };
enum negative { BELOW = -2, NEXT };
enum high { TOP_BIT = 1u << 31 };
enum huge { SMALL = 1, HUGE_ONE = 1L << 40 };
typedef enum { READ = 1 << 0, WRITE = 1 << 1, LETTER = 'x', SIZE = sizeof(long) } Access;
struct holder { enum { INSIDE = 4 } kind; };

static const char *name(enum plain value)
{
	switch (value) {
	case ZERO: return "zero";
	case TEN: return "ten";
	default: return "other";
	}
}

int main(void)
{
	INT(ZERO); INT(ELEVEN); INT(ALSO_ONE); INT(SUM); INT(NEXT); INT(TOP_BIT); INT(SMALL); INT(HUGE_ONE); INT(LETTER);
	INT(SIZE); INT(INSIDE); LAYOUT(enum plain); LAYOUT(enum high); LAYOUT(enum huge);

	enum plain p = TEN;
	enum negative n = BELOW;
	Access access = READ | WRITE;
	INT(p); INT(n); INT(p - 11 < 0); INT(TEN - 11 < 0); INT(++p); INT(access &= ~READ); INT((enum plain)-1); INT((enum huge)-1);
	TEXT(name(0)); TEXT(name(--p)); TEXT(name(99));
	{
		enum plain { TEN = TEN + 5, ONE };
		INT(TEN); INT(ONE);
	}
	INT(TEN);
	return 0;
}
