#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "show.h"

static void integers(void)
{
	static const char *texts[] = { "", " ", "-", "+7", " \t-42x", "0", "017", "089", "0x", "0xg", "-0X1f", "zz", "+-1",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
		"18446744073709551615", "18446744073709551616", "-18446744073709551616" };
	static const int bases[] = { 0, 2, 8, 10, 16, 36 };
	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
		for (int b = 0; b < 6; b++) {
			char *end;
			errno = 0;
			long value = strtol(texts[i], &end, bases[b]);
			printf("%ld %td %d ", value, end - texts[i], errno);
			errno = 0;
			value = strtoul(texts[i], &end, bases[b]);
			printf("%lu %td %d, ", value, end - texts[i], errno);
		}
		printf("%d %ld %jd\n", atoi(texts[i]), atol(texts[i]), strtoimax(texts[i], NULL, 0));
	}
}

static void reals(void)
{
	static const char *texts[] = { "", ".", "1.", ".5", "-0", "1e", "1e+", "1.5E3x", "0.1", "1.2.3", "1e400", "1e-400",
		"1e-310", "1e39", "0e999999999999", "0x", "0x.8", "0x1.8p1", "-0X1P-3", "0x1.00000000000008000001", "inf",
		"-INFINITY", "infinit", "nan", "123456789012345678901234567890", "16777217.0000000001" };
	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
		char *end;
		errno = 0;
		double value = strtod(texts[i], &end);
		printf("%a %td %d ", value, end - texts[i], errno);
		errno = 0;
		value = strtof(texts[i], NULL);
		printf("%a %d\n", value, errno);
	}
}

#define SCAN(text, format, ...) do { \
	int a = -1, b = -1; long l = -1; short h = -1; unsigned char u = 9; float f = -1; double d = -1; \
	char s[16] = "?", t[16] = "?"; \
	int result = sscanf(text, format, __VA_ARGS__); \
	printf("%d: %d: %d %d %ld %d %d %g %g [%s] [%s]\n", __LINE__, result, a, b, l, h, u, f, d, s, t); \
} while (0)

static void scanning(void)
{
	SCAN("12 -34", "%d%d", &a, &b);
	SCAN("", "%d", &a);
	SCAN("  ", "%s", s);
	SCAN("x", "%d", &a);
	SCAN("1", "%d %d", &a, &b);
	SCAN("1,2", "%d;%d", &a, &b);
	SCAN("0001:0x00ab:fe80", "%x:%x:%s", &a, &b, s);
	SCAN("123456", "%2d%3d%hd", &a, &b, &h);
	SCAN("0x10 010 777", "%i %i %lo", &a, &b, &l);
	SCAN("fe80", "%2hhx%n", &u, &a);
	SCAN("1.5e2 -0.25", "%f %lf", &f, &d);
	SCAN("key = value here\nnext", "%[a-z] = %[^\n]", s, t);
	SCAN("]a-b", "%[]a-]%c", s, t);
	SCAN("abcdef", "%3s%2c", s, t);
	SCAN(" x", "%c", s);
	SCAN("skip 5 %7", "%*s %d %%%d", &a, &b);
	SCAN("abc", "%[0-9]", s);
	SCAN("99999999999", "%ld", &l);

	char *word;
	void *pointer;
	INT(sscanf("heap 0x1234", "%ms %p", &word, &pointer));
	printf("%s %p\n", word, pointer);
	free(word);
}

int main(void)
{
	integers();
	reals();
	scanning();
}
