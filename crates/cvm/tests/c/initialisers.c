#include <stddef.h>
#include "show.h"

/* These types have no padding, so their bytes can be compared. */
struct pair { short a, b; };
struct nest { int id; struct pair pairs[2]; char tag[4]; };
union choice { int number; char letters[4]; struct pair pair; };
struct tagged { int kind; union { int i; struct { short low, high; }; }; int last; };
typedef int Open[];

/* The same initialiser at compile time and at run time. */
#define BOTH(declarator, ...) { static declarator = __VA_ARGS__; BYTES(x); } { declarator = __VA_ARGS__; BYTES(x); }

static void arrays(void)
{
	BOTH(int x, { 3 }) BOTH(char x, 300) BOTH(float x, 1) BOTH(int x, 2.9) BOTH(_Bool x, 0.1)
	BOTH(short x[], { 1, 2, 3, }) BOTH(short x[4], { 1 }) BOTH(short x[3], {}) BOTH(Open x, { 1, 2 }) BOTH(Open x, { 1 })
	BOTH(char x[], { [4] = 1, 2, [1] = 3, 4 }) BOTH(char x[3], { 1, 2, 3, [0] = 9 })
	BOTH(char x[], { [1 ... 3] = 7, 8, [2] = 0 }) BOTH(char x[2][3], { { 1 }, { 2, 3 } }) BOTH(char x[][2], { 1, 2, 3 })
	BOTH(char x[][3], { [1][1] = 1, 2, 3 }) BOTH(char x[2][2], { 1, 2, { 3 } }) BOTH(char x[3][2], { [0 ... 1] = { 1, 2 } })
	BOTH(char x[], "abc") BOTH(char x[3], "abc") BOTH(char x[6], { "ab" }) BOTH(unsigned char x[], "\xff" "a")
	BOTH(char x[][3], { "a", "bcd", { 'e' } }) BOTH(wchar_t x[], L"hé") BOTH(unsigned short x[4], u"ab")
}

static void records(void)
{
	BOTH(struct pair x, { 1 }) BOTH(struct pair x, { .b = 2, .a = 1 }) BOTH(struct pair x, { b: 5 })
	BOTH(struct nest x, { 0 }) BOTH(struct nest x, {}) BOTH(struct nest x, { 1, 2, 3, 4, 5, "ab" })
	BOTH(struct nest x, { 1, { { 2 }, 4, 5 }, 'a', 'b' }) BOTH(struct nest x, { .pairs[0].b = 1, 2, 3, "z" })
	BOTH(struct nest x, { .tag = "xyz", .tag[1] = '-' }) BOTH(struct nest x, { .pairs[1].b = 7, .pairs[1] = { 1 } })
	BOTH(struct nest x, { .pairs = { [1] = { 1, 2 } }, .pairs[1].a = 9 }) BOTH(struct nest x, { .pairs[0 ... 1].a = 6 })
	BOTH(struct pair x[], { 1, 2, 3 }) BOTH(struct pair x[], { [2].b = 1, { 2, 3 }, [0] = { .b = 4 } })
	BOTH(struct nest x[], { { .id = 1 }, [1].tag = "q" }) BOTH(struct pair x, (struct pair){ 8, 9 })
	BOTH(union choice x, { 0x01020304 }) BOTH(union choice x, { .letters = "abc" }) BOTH(union choice x, { .pair.b = 1 })
	BOTH(union choice x, { .number = -1, .pair = { 1 } }) BOTH(union choice x[], { 1, 2, { .pair = { 3, 4 } } })
	BOTH(struct tagged x, { 1, 2, 3 }) BOTH(struct tagged x, { .low = 1, 2, 3 }) BOTH(struct tagged x, { 1, { .high = 2 }, 3 })
}

static int counter;
static int next(void) { return ++counter; }

static void at_run_time(void)
{
	struct pair pair = { next(), 5 };
	struct nest from_values = { pair.a + 1, { pair, { pair.b } } }, elided = { 1, pair, pair, "e" };
	BYTES(from_values); BYTES(elided);
	int once[3] = { [0 ... 2] = next() }, first = 4, second = first * 2;
	BYTES(once); INT(second);
	for (int round = 0; round < 2; round++) {
		char fresh[40] = { round }, text[] = "new";
		INT(fresh[39]); TEXT(text);
		fresh[39] = text[0] = 'X';
	}
}

static struct { int n; char rest[]; } flexible = { 1, { "abc" } };

struct empty {};
static struct empty nothing(void) { TEXT("called"); return (struct empty){}; }

static void strings_in_braces(void)
{
	struct { struct empty none; char text[4]; } after_empty = { .text = "abc", .none = nothing() };
	TEXT(after_empty.text);
	int wide[] = { L"ab" };
	struct { char none[0], text[4]; } after_nothing = { .text = "abc", .none = "" };
	BYTES(wide); TEXT(flexible.rest); BYTES(after_nothing);
}

int main(void)
{
	strings_in_braces();
	arrays();
	records();
	at_run_time();
	return 0;
}
