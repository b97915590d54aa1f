#include "show.h"

#define QUOTE(...) #__VA_ARGS__
#define EXPANDS(...) TEXT(QUOTE(__VA_ARGS__))
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a ## b ## c
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define SAME(x) x
#define NOTHING
#define NONE()
#define LATER(f) f NONE()

#define WIDTH 4
#define AREA (WIDTH * HEIGHT)
#define HEIGHT 5
#define SPACED (x) x
#define PAIR(a, b) [a|b]

#define self self + 1
#define ping pong 1
#define pong ping 2
#define again(x) x again(x)
#define tail(x) x + head
#define head(x) tail(x)
#define OPEN PAIR(left,
#define APPLY(f, x) f(x)
#define NAME_OF_SAME SAME

#define ALL(...) <__VA_ARGS__>
#define NAMED(first, rest...) first(rest)
#define LOG(format, ...) log(format, ##__VA_ARGS__)
#define LOG_NAMED(format, args...) log(format , ## args)
#define ONLY(...) f(0, ##__VA_ARGS__)
#define OPTIONAL(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
#define OPTIONAL_JOIN(a, ...) a ## __VA_OPT__(_with(a##a)) end
#define OPTIONAL_TEXT(...) #__VA_OPT__(some __VA_ARGS__)
#define SIXTH(a, b, c, d, e, f, ...) f
#define COUNT(...) SIXTH(_, ##__VA_ARGS__, 4, 3, 2, 1, 0)

#define STATES(X) X(RESET) X(INIT) X(READY)
#define AS_CONSTANT(name) STATE_##name,
#define AS_TEXT(name) [STATE_##name] = #name,
enum { STATES(AS_CONSTANT) };
static const char *state_names[] = { STATES(AS_TEXT) };

#define EACH(f, x, ...) f(x);__VA_OPT__(LATER(EACH_AGAIN)()(f, __VA_ARGS__))
#define EACH_AGAIN() EACH
#define RESCAN(...) ALL(ALL(ALL(__VA_ARGS__)))

static void objects_and_calls(void)
{
	INT(AREA);
	EXPANDS(SPACED);
	EXPANDS(PAIR(1, 2));
	EXPANDS(PAIR((1, 2), (3, (4))));
	EXPANDS(PAIR(, ));
	EXPANDS(PAIR  (
		a,
		b));
	EXPANDS(PAIR + 1);
	EXPANDS(PAIR NOTHING (1, 2));
	EXPANDS(PAIR(",", ','));
	EXPANDS(a NOTHING b);
	EXPANDS(-NOTHING-);
	EXPANDS(NONE()x NONE( ) y);
	EXPANDS("WIDTH" WIDTH_ WIDTH 1WIDTH);
	INT(SAME(
#ifdef WIDTH
		1
#else
		2
#endif
	));
}

static void rescanning(void)
{
	EXPANDS(self);
	EXPANDS(SAME(SAME(self)));
	EXPANDS(ping; pong);
	EXPANDS(again(again(1)));
	EXPANDS(tail(1)(2)(3));
	EXPANDS(SAME(SAME)(1));
	EXPANDS(APPLY(SAME, WIDTH));
	EXPANDS(APPLY(NAME_OF_SAME, APPLY(SAME, 2)));
	EXPANDS(NAME_OF_SAME(7));
	EXPANDS(LATER(SAME)(1));
	EXPANDS(SAME(LATER(SAME)(1)));
	EXPANDS(RESCAN(EACH(use, a, b, c)));
#undef PAIR
#define PAIR(a, b) #a #b
	const char *finished_outside = OPEN right);
	TEXT(finished_outside);
}

static void quoting(void)
{
	TEXT(QUOTE(WIDTH));
	TEXT(QUOTE());
	TEXT(QUOTE(   a   +/* gap */b   ));
	TEXT(QUOTE("a\n" '"' '\\' L"\""));
	TEXT(QUOTE(one\ttwo));
	TEXT(QUOTE(a,b , c));
	TEXT(QUOTE(<: :> <% %> %: @ $));
}

static void pasting(void)
{
	int slot1 = 3;
	INT(JOIN(slot, 1));
	INT(JOIN(0x, 1f));
	INT(JOIN3(1, 2, UL));
	REAL(JOIN3(1e, -, 3));
	INT(JOIN(WID, TH));
	INT(slot1 JOIN3(<, <, =) 2);
	INT(sizeof(JOIN(L, "ab")));
	EXPANDS(JOIN(WIDTH, HEIGHT));
	EXPANDS(JOIN_EXPANDED(WIDTH, HEIGHT));
	EXPANDS(JOIN(a b, c d));
	EXPANDS(JOIN(, x) JOIN(x, ) JOIN(, ) end);
	EXPANDS(JOIN3(a, , c) JOIN3(, , c) JOIN3(, b, ) JOIN3(a, , ));
	EXPANDS(JOIN(SA, ME)(1));
	EXPANDS(JOIN(JO, IN)(1, 2));
#define HASHES # ## #
	EXPANDS(a HASHES b);
}

static void variadic(void)
{
	EXPANDS(ALL() ALL(1) ALL(1, 2,3) ALL(,));
	EXPANDS(NAMED(f) NAMED(f, WIDTH, 2));
	EXPANDS(LOG("a"));
	EXPANDS(LOG("a",));
	EXPANDS(LOG("a", WIDTH, 2));
	EXPANDS(LOG_NAMED("a") LOG_NAMED("a", 1));
	EXPANDS(ONLY() ONLY(1));
	EXPANDS(OPTIONAL(1, 2, 3));
	EXPANDS(OPTIONAL(1));
	EXPANDS(OPTIONAL(1, NOTHING));
	EXPANDS(OPTIONAL_JOIN(x) OPTIONAL_JOIN(x, 1));
	TEXT(OPTIONAL_TEXT());
	TEXT(OPTIONAL_TEXT(WIDTH, b));
	INT(COUNT());
	INT(COUNT(a));
	INT(COUNT(a, (b, c), d));
}

int main(void)
{
	objects_and_calls();
	rescanning();
	quoting();
	pasting();
	variadic();
	TEXT(state_names[STATE_READY]);
#pragma push_macro("WIDTH")
#undef WIDTH
#define WIDTH 100
	INT(AREA);
#pragma pop_macro("WIDTH")
	INT(AREA);
	return 0;
}
