#include "show.h"

static int collatz(long n)
{
	int steps = 0;
	for (; n != 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

static const char *dangling(int a, int b)
{
	if (a)
		if (b)
			return "both";
		else
			return "first";
	else if (b)
		return "second";
	return "neither";
}

int main(void)
{
	int i = 100, sum = 0;
	for (int i = 0, j = 9; i < j; i++, j--)
		sum += i * j;
	INT(sum); INT(i); INT(collatz(27));
	for (i = 0; i < 4; i++)
		TEXT(dangling(i & 1, i & 2));

	for (sum = i = 0;; i++) {
		if (i % 3 == 0)
			continue;
		if (i > 10)
			break;
		for (int j = 0; j < i; j++) {
			if (j == 3)
				break;
			sum += j;
		}
	}
	INT(sum);

	i = 0;
	do {
		if (++i < 5)
			continue;
		i += 100;
	} while (i < 3);
	INT(i);
	do i++; while (0);
	while (0) i++;
	INT(i);
	while (i--)
		;
	INT(i);

	for (unsigned char c = 250; c != 2; c++)
		sum = c;
	INT(sum);
	for (double x = 1; x; x /= 1e100)
		REAL(x);
	for (const char *p = "ab"; *p; p++) {
		int p = 5;
		INT(p);
	}
	for (struct { int n; } s = { 2 }; s.n && (sum > 0 || i > 0); s.n--)
		INT(s.n);
	return 42;
}
