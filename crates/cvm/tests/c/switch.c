#include <limits.h>
#include "show.h"

static int falls_through(int n)
{
	int trail = 0;
	switch (n) {
	case 1: trail = trail * 10 + 1;
	default: trail = trail * 10 + 9; __attribute__((fallthrough));
	case 2: trail = trail * 10 + 2; break;
	case 3: case 2 + 2: trail = 34;
	}
	return trail;
}

static int sparse(long n)
{
	switch (n) {
	case LONG_MIN: return 1;
	case -1: return 2;
	case 0xffffffff: return 3;
	case 1L << 40: return 4;
	case 'a' ... 'z': return 5;
	case -100 ... -50: return 6;
	}
	return 0;
}

static int converted(unsigned n)
{
	switch (n) { case -1: return 1; case 0x7ffffff0 ... 0x8000000f: return 2; default: return 0; }
}

static void unrolled_copy(char *to, const char *from, int count)
{
	int rounds = (count + 2) / 3;
	switch (count % 3) {
	case 0: do { *to++ = *from++;
	case 2: *to++ = *from++;
	case 1: *to++ = *from++;
		} while (--rounds);
	}
}

int main(void)
{
	for (int n = 0; n < 5; n++)
		INT(falls_through(n));
	long inputs[] = { LONG_MIN, -1, 0xffffffff, 1L << 40, 0, 'a', 'z', 'z' + 1, -100, -49 };
	for (int n = 0; n < 10; n++)
		INT(sparse(inputs[n]));
	INT(converted(UINT_MAX)); INT(converted(1u << 31)); INT(converted(5));

	char copy[9] = "";
	unrolled_copy(copy, "abcdefgh", 7); TEXT(copy);

	int total = 0;
	for (int n = 0; n < 6; n++) {
		switch (n % 3) {
			int skipped[2];
		case 0:
			continue;
		case 1:
			switch (n) { case 1: total += 1; break; default: total += 10; }
			total += 100;
			break;
		case 2:
			skipped[1] = 1000;
			total += skipped[1];
		}
		total += 10000;
	}
	switch (total++) {}
	switch (total) default: total++;
	switch ((signed char)200) { case 200: total = 0; break; case -56: total++; }
	INT(total);
	return 0;
}
