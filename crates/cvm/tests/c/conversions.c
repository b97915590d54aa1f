#include "show.h"

#define EACH_TYPE(X, ...) X(_Bool, __VA_ARGS__) X(char, __VA_ARGS__) X(signed char, __VA_ARGS__) \
	X(unsigned char, __VA_ARGS__) X(short, __VA_ARGS__) X(unsigned short, __VA_ARGS__) X(int, __VA_ARGS__) \
	X(unsigned, __VA_ARGS__) X(long, __VA_ARGS__) X(unsigned long, __VA_ARGS__) X(long long, __VA_ARGS__) \
	X(unsigned long long, __VA_ARGS__)

/* Once folded by the compiler, once by assignment at run time. */
#define CONVERT(To, From, value) { From from = value; To to = from; INT((To)(From)value); INT(to); }
#define MIX(Left, Right) { Left left = -3; Right right = 2; INT(left / right); INT(left < right); INT(1 ? left : right); }
#define PROMOTE(Type, value) { Type x = value; INT(+x); INT(-x); INT(~x); INT(!x); INT(x >> 1L); }
#define TO_REAL(Type, value) { Type x = value; REAL((float)x); REAL((double)x); }

static unsigned char narrow_result(int x) { return x; }
static long widen_argument(short x) { return x; }
static _Bool truth(const void *pointer) { return pointer; }
static int from_real(double x) { return x; }

int main(void)
{
	EACH_TYPE(CONVERT, unsigned long, 0x8182838485868788)
	EACH_TYPE(CONVERT, int, -256)
	EACH_TYPE(CONVERT, unsigned, 0xfffffffe)
	EACH_TYPE(CONVERT, signed char, -128)
	EACH_TYPE(CONVERT, unsigned short, 0x8080)
	EACH_TYPE(CONVERT, double, 100.99)
	EACH_TYPE(CONVERT, float, 0.5)
	EACH_TYPE(MIX, unsigned char)
	EACH_TYPE(MIX, unsigned)
	EACH_TYPE(MIX, long)
	EACH_TYPE(MIX, unsigned long)
	EACH_TYPE(PROMOTE, -5)
	EACH_TYPE(TO_REAL, 0xfedcba9876543211)

	double big = 1.8e19, negative = -3.99, wide = 4e9;
	INT((unsigned long)big); INT((int)negative); INT((long)negative); INT((unsigned)wide);
	INT(narrow_result(0x1234)); INT(widen_argument(0x18000)); INT(widen_argument(7.9)); INT(from_real(-3));
	INT(truth(&big)); INT(truth(0)); INT((long)(char *)-1); INT((int)(long)(void *)0x123456789);
	INT(*(double *)(unsigned long)&negative == negative);
	INT(-1 < sizeof(int)); INT((unsigned short)65535 * 2); INT((char)200 == 200);
	return 0;
}
