#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN = 5, BLUE };
enum slope { DOWN = -3, FLAT, UP };

#define TYPE_NUMBER(e) _Generic((e), int: 1, unsigned: 2, long: 3, unsigned long: 4, \
    long long: 5, unsigned long long: 6, float: 7, double: 8)

static void show(int site, unsigned long long value)
{
    printf("%d: %llx\n", site, value);
}

static unsigned long bits_of(double real)
{
    union { double real; unsigned long bits; } both = { real };

    return both.bits;
}

/* Gives a number of at most a million. */
static double tame(double real)
{
    while (real > 1e6 || real < -1e6)
        real /= 4099;
    return real;
}

/* Each letter names the type of one argument. */
static unsigned long digest(const char *types, ...)
{
    unsigned long sum = 0;
    va_list list;

    va_start(list, types);
    for (; *types; types++)
        switch (sum *= 31, *types) {
        case 'i': sum += va_arg(list, int); break;
        case 'u': sum += va_arg(list, unsigned); break;
        case 'l': sum += va_arg(list, long long); break;
        default: sum += bits_of(va_arg(list, double));
        }
    va_end(list);
    return sum;
}
