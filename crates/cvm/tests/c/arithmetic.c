#include "show.h"

/* Each operator on constants, on variables, and on one of each. */
#define WAYS(Type, a, op, b) { Type x = a, y = b; static const Type folded = (Type)a op (Type)b; \
	INT(folded); INT(x op y); INT(x op (Type)b); INT((Type)a op y); }
#define BRANCH(Type, a, op, b) { Type x = a, y = b; int taken = 0; if (x op y) taken = 1; \
	if (!(x op (Type)b)) taken += 2; INT(taken); }
#define ORDER(Type, a, op, b) WAYS(Type, a, op, b) BRANCH(Type, a, op, b) BRANCH(Type, a, op, a)
#define OPERATORS(Type, a, b) WAYS(Type, a, +, b) WAYS(Type, a, -, b) WAYS(Type, a, *, b) WAYS(Type, a, /, b) \
	WAYS(Type, a, %, b) WAYS(Type, a, &, b) WAYS(Type, a, |, b) WAYS(Type, a, ^, b) WAYS(Type, a, >>, b) \
	WAYS(Type, 9, <<, b) ORDER(Type, a, <, b) ORDER(Type, a, <=, b) ORDER(Type, a, >, b) \
	ORDER(Type, a, >=, b) ORDER(Type, a, ==, b) ORDER(Type, a, !=, b)

static void narrow(void) { OPERATORS(signed char, -100, 7) OPERATORS(unsigned short, 65000, 13) }
static void plain(void) { OPERATORS(int, -1000003, 17) OPERATORS(unsigned, 0xfffffff1, 30) }
static void wide(void) { OPERATORS(long, -123456789012345, 41) OPERATORS(unsigned long, 0xfffffffffffffff1, 61) }

int main(void)
{
	narrow();
	plain();
	wide();

	int a = 7, b = -2, c = 3;
	INT(a + b * c); INT(a - b - c); INT(a / b * c); INT(a % b); INT(-a % c); INT(a << c + 1); INT(a & c == c);
	INT(a | b & c ^ 1); INT(a > b > c); INT(a || b && 0); INT(!a + 1); INT(-a >> 1); INT(~a & 0xff); INT(- -a);
	INT(a ? b : c ? 1 : 2); INT(a == 7 != 0); INT((a, b, c)); INT(1u << 31); INT(1L << 62 >> c); INT(0u - a);
	INT(a * 0x100000000); INT(a + 0xffffffffu); INT(b + 0x7fffffffffffffff); INT(b & 0xffffffff00000000);
	return 0;
}
