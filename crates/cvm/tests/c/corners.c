/* Jumps that cross scopes, initialisers that overwrite themselves, and other rare corners. */
#include "show.h"

static void say(int *p) { printf("cleanup %d\n", *p); }
#define GUARD(name, value) int name __attribute__((cleanup(say))) = value

static int jumps(int mode)
{
	int rounds = 0;
	GUARD(outer, 1);
again:
	{
		GUARD(middle, 2);
		for (GUARD(i, 10); i < 13; i++) {
			GUARD(inner, 3);
			if (mode == 0) continue;
			if (mode == 1) break;
			if (mode == 2) goto within;
			if (mode == 3) goto out;
			if (mode == 4 && rounds++ == 0) goto again;
			if (mode == 5) return inner + middle;
			if (mode == 6) goto next;
			inner = ({ GUARD(last, 4); last + 1; });
		next:;
		}
	within:
		middle++;
	}
out:
	return outer;
}

#define FIND(array, wanted) ({ __label__ found; int at; \
	for (at = 0; at < 3; at++) if (array[at] == wanted) goto found; \
	at = -1; found: at; })

static int threaded(const char *code)
{
	int value = 0;
	{
		static void *const table[] = { &&add, &&twice, &&stop };
		int step = 3;
		goto *table[*code++ - '0'];
	add:	value += step; goto *table[*code++ - '0'];
	twice:	value *= 2; goto *table[*code++ - '0'];
	}
stop:
	return value;
}

static int calls;
static int next(void) { return ++calls; }
struct pair { int a, b; };
struct mixed { struct pair p[3]; union { char c[4]; int i; }; char s[6]; unsigned low : 3, high : 9; };
#define OVERWRITTEN { .p[0 ... 2] = { 1, 2 }, .p[1] = { 7 }, .p[2].b = 9, .i = -1, .c[1] = 5, \
	.s = "hello", .s[1] = 'a', .high = 300, .low = 7, .high = 1 }
static struct mixed fixed = OVERWRITTEN;
static int grid[3][4] = { [0 ... 1][1 ... 2] = 5, 6, 7 };

static void dump(const struct mixed *m)
{
	for (int i = 0; i < 3; i++) printf("%d %d, ", m->p[i].a, m->p[i].b);
	printf("%d %s %d %d\n", m->i, m->s, m->low, m->high);
}

#pragma pack(2)
struct __attribute__((packed)) twice_packed { char a : 5; long b : 30; };
#pragma pack()

int narrow(char, float);
int narrow(c, f) char c; float f; { return c + f; }

__attribute__((destructor(200))) static void last(void) { TEXT("last"); }
__attribute__((destructor)) static void late(void) { TEXT("late"); }
__attribute__((constructor)) static void early(void) { TEXT("early"); }
__attribute__((constructor(200))) static void first(void) { TEXT("first"); }

int main(void)
{
	for (int mode = 0; mode < 8; mode++) INT(jumps(mode));
	int list[] = { 4, 5, 6 };
	INT(FIND(list, 6) * 10 + FIND(list, 9));
	INT(threaded("01012"));
	struct mixed local = OVERWRITTEN;
	dump(&fixed);
	dump(&local);
	for (int i = 0; i < 12; i++) INT(grid[i / 4][i % 4]);
	int once[] = { [1 ... 3] = next(), 8 };
	INT(once[1] + once[3] + once[4]); INT(calls); INT(sizeof once);
	INT(narrow(3, 1.5));
	INT(sizeof(struct twice_packed)); INT(_Alignof(struct twice_packed));
	calls += next();
	INT(calls);
}
