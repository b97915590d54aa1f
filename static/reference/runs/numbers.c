/* Ways in which numbers fail. */
#include <math.h>
#include <stdlib.h>
#include "outcome.h"

int main(void)
{
	/* A 64-bit GID half with its top bit set needs strtoull. */
	errno = 0;
	strtoll("fe80000000000000", NULL, 16);
	show_result("strtoll", errno);

	/* A variance that rounding has made negative. */
	errno = 0;
	sqrt(-1e-9);
	show_result("sqrt", errno);
	return 0;
}
