#include <stdarg.h>
#include "show.h"

struct small { char a, b; };
struct large { long values[5]; };

static void show_list(const char *kinds, va_list list)
{
	for (; *kinds; kinds++)
		switch (*kinds) {
		case 'i': INT(va_arg(list, int)); break;
		case 'u': INT(va_arg(list, unsigned)); break;
		case 'l': INT(va_arg(list, long)); break;
		case 'd': REAL(va_arg(list, double)); break;
		case 'D': REAL(va_arg(list, long double)); break;
		case 's': TEXT(va_arg(list, char *)); break;
		case 'S': INT(va_arg(list, struct small).b); break;
		case 'L': INT(va_arg(list, struct large).values[4]); break;
		}
}

static void show_each(const char *kinds, ...)
{
	va_list list;
	va_start(list, kinds);
	show_list(kinds, list);
	va_end(list);
}

static int take(va_list *list) { return va_arg(*list, int); }

static void copies(double unused, int count, ...)
{
	va_list list, copy;
	va_start(list, count);
	INT(take(&list));
	va_copy(copy, list);
	INT(take(&list)); INT(take(&list)); INT(take(&copy));
	va_end(copy);
	va_end(list);
	va_start(list, count);
	INT(take(&list));
	va_end(list);
}

static int recursive(int depth, ...)
{
	va_list list;
	va_start(list, depth);
	int first = va_arg(list, int), inner = depth ? recursive(depth - 1, first + 1, first * 2) : 0;
	int second = va_arg(list, int);
	va_end(list);
	return inner * 10 + second;
}

__attribute__((format(printf, 1, 2))) static void log_line(const char *format, ...)
{
	char line[32];
	va_list list;
	va_start(list, format);
	INT(vsnprintf(line, sizeof line, format, list));
	va_end(list);
	TEXT(line);
}

int main(void)
{
	show_each("");
	show_each("iiiid", (char)-1, (unsigned char)200, (short)-300, (_Bool)5, 0.1f);
	show_each("uilsD", -1, 0xffffffffu, -5L, "text", 1.5L);
	show_each("SiLd", (struct small){ 1, 2 }, 3, (struct large){ { [4] = 4 } }, 5.0);
	show_each("idididididididididd", 1, .1, 2, .2, 3, .3, 4, .4, 5, .5, 6, .6, 7, .7, 8, .8, 9, .9, 1.);
	copies(0, 3, 10, 20, 30);
	INT(recursive(2, 1, 7));
	log_line("%s=%05d %.2f %lx", "key", 42, 2.5, 1UL << 40);
	LAYOUT(va_list);
	return 0;
}
