#include <stddef.h>
#include <stdint.h>
#include "show.h"

#define KIND(e) _Generic((e), char *: "char *", const char *: "const char *", int *: "int *", const int *: "const int *", \
	void *: "void *", const void *: "const void *", int (*)[2]: "int (*)[2]", int (*)(void): "function", \
	struct a: "struct a", struct b: "struct b", int: "int", default: "default")
#define SAME(a, b) __builtin_types_compatible_p(a, b)

struct a { int n; };
struct b { int n; };
enum e { E };

static int calls;
static int counted(void) { return ++calls; }

int main(void)
{
	const int fixed = 1;
	int pair[2] = { 0 };
	char text[] = "";
	const struct a a = { 0 };
	void *any = pair;
	TEXT(KIND("literal")); TEXT(KIND(text)); TEXT(KIND(__func__)); TEXT(KIND(fixed)); TEXT(KIND(&fixed)); TEXT(KIND(pair));
	TEXT(KIND(&pair)); TEXT(KIND(counted)); TEXT(KIND(a)); TEXT(KIND(&a.n)); TEXT(KIND((struct b){ 0 })); TEXT(KIND(NULL));
	TEXT(KIND(1 ? pair : &fixed)); TEXT(KIND(1 ? pair : NULL)); TEXT(KIND(1 ? pair : any)); TEXT(KIND(1 ? &fixed : any));
	TEXT(KIND(1 ? 0 : text)); TEXT(KIND((const int)1)); TEXT(KIND(1L)); TEXT(KIND(counted())); INT(calls);
	INT(_Generic(1.f, default: counted(), float: 7)); INT(_Generic(0, int: counted)()); INT(calls);
	_Generic(0, int: pair[1]) = 5; INT(pair[1]);

	INT((int8_t)1); INT((uint16_t)1); INT((int64_t)1); INT((uintptr_t)1); INT((size_t)1); INT((wchar_t)1); INT(UINT64_C(1));
	INT(SAME(int, const int)); INT(SAME(long, long long)); INT(SAME(char, signed char)); INT(SAME(int[], int[3]));
	INT(SAME(int[2], int[3])); INT(SAME(int *, const int *)); INT(SAME(struct a, struct b)); INT(SAME(enum e, unsigned));
	INT(SAME(typeof(pair), int *)); INT(SAME(int (*)(), int (*)(int))); INT(SAME(void (*)(int[]), void (*)(int *const)));
	return 0;
}
