#include <stdlib.h>
#include "show.h"

typedef int Operation(int, int);
struct methods { Operation *combine; void (*report)(const char *); };

static Operation add;
static int add(int a, int b) { return a + b; }
static inline int multiply(int a, int b) { return a * b; }
static Operation *pick(char symbol) { return symbol == '+' ? add : multiply; }
static int (*pick_plainly(char symbol))(int, int) { return pick(symbol); }
static int fold(int f(int, int), int from, int to) { return from == to ? to : f(from, fold(f, from + 1, to)); }
static void report(const char *text) { TEXT(text); }
static void forward(void) { return report("forwarded"); }

static int is_odd(unsigned);
static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
static int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }

static double many(char a, short b, int c, long d, float e, double f, int g, int h, int i, int j, unsigned char k)
{
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

static int changes_parameter(int n) { int *p = &n; *p += 1; return n; }
static int no_result(int n) { if (n) return n; }
static int unprototyped();
static double old_style(c, x, text) char c; float x; char *text; { return c + x + *text; }
static _Noreturn void leave(int status) { TEXT("leaving"); exit(status); }

int main(int argc, char **argv)
{
	INT(argc); INT(argv[argc] == NULL);
	INT(pick('+')(2, 3)); INT((*pick_plainly('*'))(2, 3)); INT((***add)(1, 1)); INT((&add)(4, 4)); INT(fold(multiply, 1, 6));
	INT(pick('+') == add); INT(pick('*') != &multiply); INT(is_even(1001)); INT(ackermann(2, 3));
	INT(add(add(1, 2), multiply(add(3, 4), 5))); REAL(many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -1));
	INT(changes_parameter(argc)); INT(argc); INT(unprototyped((char)3, 2.5f)); REAL(old_style(257, 0.5, "a"));
	no_result(0);
	forward();

	struct methods methods = { multiply, report }, *object = &methods;
	void *erased = add;
	int (*library)(int) = abs, (*print)(const char *, ...) = printf;
	object->report("method"); INT(object->combine(6, 7)); INT(((Operation *)erased)(8, 9)); INT(library(-4));
	print("%s %d\n", "through a pointer", 1);
	leave(259);
}

static int unprototyped(int a, double b) { return a * b; }
