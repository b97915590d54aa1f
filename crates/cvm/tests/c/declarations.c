#include <assert.h>
#include <stdbool.h>
#include "show.h"

typedef int Count, *CountPointer, Counts[3], Maker(void);
typedef int Count;
typedef struct item item;
struct item { int item; Count Count; };
int shared = 1;
;
static int hidden;
extern int hidden;
_Static_assert(sizeof(Counts) == 12, "three ints");

static int shadows_type(int Count) { return Count * 2; }
static int takes_function(int(Count));
static int takes_function(int (*f)(Count)) { return f(4); }

static void specifiers(void)
{
	long unsigned int long a = 1; INT(a);
	short signed b = 1; INT(b);
	unsigned c = 1; INT(c);
	char const unsigned volatile d = 1; INT(d);
	int static long e; INT(e);
	double long f = 1; REAL(f);
	register int g = 1; auto signed h = 2; INT(g + h);
	bool truth = 7; INT(truth); INT(true + true);
	int typedef Late; Late i = 3; INT(i);
	int *restrict const volatile p = &i, (parenthesised) = 4, *(*(q)) = (int **)&p; INT(**q + parenthesised);
}

static void declarators(void)
{
	CountPointer a, b; int *c, d;
	INT(sizeof a + sizeof b); INT(sizeof c + sizeof d);
	char *(*(*table[3])(void))[5];
	INT(sizeof table); INT(sizeof *table[0]()); INT(sizeof ***table[0]());
	const Counts fixed = { 1, 2, 3 }; INT(fixed[2]);
	LAYOUT(Maker *); LAYOUT(void (*(*)(int, void (*)(int)))(int)); LAYOUT(short ([3])[2]);
	static_assert(sizeof(struct { _Static_assert(1, ""); int i; }) == 4, "no room is taken");
}

int main(void)
{
	specifiers();
	declarators();
	item item = { 1, 2 };
	INT(item.item + item.Count); INT(sizeof(item)); INT(shadows_type(4)); INT(takes_function(shadows_type));

	int shared = 2;
	{
		INT(shared);
		long shared = sizeof shared; INT(shared);
		{
			extern int shared;
			int declared_inside(void);
			INT(shared); INT(declared_inside());
		}
	}
	{
		Count Count = 5; INT((Count) - 1); INT(Count * shared);
	}
	INT((Count) - 1.5);
	{
		unsigned Count = 6; INT(Count);
		struct item;
		struct link { struct item *to; };
		struct item { char bytes[3]; };
		INT(sizeof *((struct link *)0)->to);
	}
	INT(sizeof(struct item));
	if (sizeof(enum { LOCAL = 3 }))
		INT(LOCAL);
}

int declared_inside(void) { return hidden + 8; }
