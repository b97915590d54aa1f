#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *flags[] = { "", "-", "+", " ", "#", "0", "+0", "-#0", "# 0" };
static const char *amounts[] = { "", "12", ".0", ".1", ".3", "14.5", ".17", ".30" };

static void each_format(const char *letters, void (*print)(const char *))
{
	char format[32];
	for (; *letters; letters++)
		for (size_t f = 0; f < COUNT(flags); f++)
			for (size_t a = 0; a < COUNT(amounts); a++) {
				snprintf(format, sizeof format, "[%%%s%s%c]", flags[f], amounts[a], *letters);
				fputs(format, stdout);
				print(format);
				putchar('\n');
			}
}

static void integers(const char *format)
{
	static const int values[] = { 0, 1, -1, 8, 255, 123456, INT_MIN, INT_MAX };
	for (size_t i = 0; i < COUNT(values); i++)
		printf(format, values[i]);
}

static void reals(const char *format)
{
	static const double values[] = { 0.0, -0.0, 0.5, 1.5, 2.5, 0.25, 0.1, -9.9995, 1e-4, 9.9999e-5, 100000,
		1e6, 123456789.125, 1.03125, 1.96875, 1e21, 1e100, DBL_MIN, 5e-324, INFINITY, -INFINITY, NAN };
	for (size_t i = 0; i < COUNT(values); i++)
		printf(format, values[i]);
}

static void strings(const char *format)
{
	printf(format, "");
	printf(format, "verbs");
	printf(format, (char *)NULL);
}

static void pointers(const char *format)
{
	printf(format, NULL);
	printf(format, (void *)0x7f12345678);
}

static void through_lists(const char *format, ...)
{
	char buffer[12], *block;
	va_list list, copy;
	va_start(list, format);
	va_copy(copy, list);
	int length = vsnprintf(buffer, sizeof buffer, format, copy);
	va_end(copy);
	va_copy(copy, list);
	vasprintf(&block, format, copy);
	va_end(copy);
	vprintf(format, list);
	va_end(list);
	printf("|%d|%s|%s\n", length, buffer, block);
	free(block);
}

int main(void)
{
	each_format("diuoxX", integers);
	each_format("fFeEgGaA", reals);
	each_format("s", strings);
	each_format("p", pointers);
	printf("%hhd %hhu %hd %hx %ld %llu %zu %zd %jd %td\n", 200, -1, 70000, -1, LONG_MIN, ULLONG_MAX, (size_t)-1,
	       (ssize_t)-1, 1L << 40, -5L);
	printf("[%*d] [%*d] [%.*f] [%.*s] [%5c] [%-3c] %% %y\n", 5, 1, -5, 2, -1, 0.5, 2, "abc", 'x', 'y');
	printf("%2$s %1$d %2$s %3$*1$d\n", 4, "two", 7);
	printf("%f %.1100f %Lf %lf\n", DBL_MAX, 5e-324, 1.25L, 2.0f);
	errno = ETIMEDOUT;
	printf("%m|%.4m|%25m\n");

	char unterminated[2] = { 'a', 'b' }, buffer[8] = "-------";
	int count;
	printf("%.2s%n", unterminated, &count);
	printf(" %d %d", count, snprintf(NULL, 0, "%d", 12345));
	printf(" %d", snprintf(buffer, 4, "%s", "truncated"));
	printf(" %s %s", buffer, buffer + 4);
	printf(" %d\n", sprintf(buffer, "a%cb", 0));
	through_lists("%s %d %.2f %lu %c", "many", -3, 2.5, 1UL << 40, 'z');
	printf(" %d\n", puts("puts"));
	printf(" %zu %d\n", fwrite("abcdef", 2, 3, stdout), fflush(stdout));
}
