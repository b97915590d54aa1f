#include <float.h>
#include "show.h"

#define OPERATORS(Type, a, b) { Type x = a, y = b; static Type folded = (Type)a / (Type)b + (Type)a; REAL(folded); \
	REAL(x + y); REAL(x - y); REAL(x * y); REAL(x / y); REAL(-x); REAL(x * 3); REAL(x + 0.1); REAL(x *= y); COMPARE(x, y) }
#define COMPARE(x, y) INT(x < y); INT(x <= y); INT(x > y); INT(x >= y); INT(x == y); INT(x != y); INT(!x); \
	INT(x < y ? 1 : 2); INT(!(x >= y) ? 1 : 2); INT(x ? 1 : 2); INT(x && y);

struct sample { char tag; float low; double high; long double total; };

static float halve(float x) { return x / 2; }
static double mix(int a, float b, long c, double d, long double e) { return a + b * c - d / e; }

int main(void)
{
	OPERATORS(float, 0.1, 3.3) OPERATORS(double, -1e10, 0.7) OPERATORS(long double, 2.5, 0.25)

	double zero = 0, infinite = 1 / zero, nan = infinite - infinite, minus_zero = -zero, largest = DBL_MAX;
	COMPARE(nan, zero) COMPARE(nan, nan) COMPARE(minus_zero, zero) COMPARE(infinite, largest)
	REAL(minus_zero); REAL(1 / minus_zero); INT((_Bool)nan); INT((_Bool)minus_zero); REAL(1.0 / 0.0);

	float sum = 0;
	for (int i = 0; i < 1000; i++)
		sum += 0.1f;
	REAL(sum); REAL(halve(0.1)); REAL(mix(1, 2.5, 3, 4, 8)); REAL((float)1e40); REAL((float)1e-46);
	REAL(1 ? 1 : 2.f); REAL(7 / 2 * 2.0); REAL(7 / 2.0f); INT(0.1f == 0.1); INT(0.1 + 0.2 == 0.3); INT(16777217 == 16777216.f);
	REAL(FLT_MAX); REAL(FLT_MIN); REAL(FLT_EPSILON); REAL(DBL_MIN); REAL(DBL_EPSILON); INT(DBL_DIG); INT(FLT_MANT_DIG);

	struct sample sample = { 's', 1.1, 2.2, 3.5 };
	LAYOUT(struct sample); BYTES(sample.low); BYTES(sample.high); REAL(sample.total += sample.tag); REAL(sample.low++);
	union { float real; unsigned bits; } pun = { .bits = 0x40490fdb };
	REAL(pun.real);
	printf("%.3f %g %Lf\n", sample.low, sum, sample.total);
	return 0;
}
