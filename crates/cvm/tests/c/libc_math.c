/* Fewer digits than a double has are shown, since libraries may differ in the last bit. */
#include <errno.h>
#include <math.h>
#include "show.h"

static double (*const unary[])(double) = { fabs, floor, ceil, trunc, round, rint, sqrt, cbrt, exp, exp2, expm1,
	log, log2, log10, log1p, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh };
static double (*const binary[])(double, double) = { pow, fmod, remainder, atan2, hypot, fmin, fmax, fdim, copysign };
static const double values[] = { 0, 0.3, -0.5, 1, 2.5, -3.5, 10, 100.125 };

static void show(double value)
{
	if (isnan(value))
		printf("nan/%d ", errno);
	else
		printf("%.12g/%d ", value, errno);
	errno = 0;
}

int main(void)
{
	errno = 0;
	for (int i = 0; i < 8; i++) {
		double x = values[i], whole;
		int exponent;
		for (size_t f = 0; f < sizeof unary / sizeof *unary; f++)
			show(unary[f](x));
		for (size_t f = 0; f < sizeof binary / sizeof *binary; f++)
			for (int j = 1; j < 8; j += 2)
				show(binary[f](x, values[j]));
		printf("\n%ld %ld %g %g %g ", lround(x), lrint(x), ldexp(x, 3), frexp(x, &exponent), modf(x, &whole));
		printf("%d %g %a %a %.5g %.5g\n", exponent, whole, sqrtf(fabsf(x)), floorf(x), sinf(x), powf(2, x));
	}
	volatile double zero = 0, large = 1000, tiny = 1e-40;
	show(exp(large));
	REAL(sqrt(zero - 1)); REAL(fma(large, 2, 1)); REAL(nextafter(large, 0));
	INT(isinf(-1 / zero)); INT(isfinite(large)); INT(!!signbit(-zero)); INT(isnormal(zero));
	INT(fpclassify(tiny)); INT(fpclassify((float)tiny));
}
