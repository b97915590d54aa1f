#include "show.h"

#define ONE 1
#define EMPTY
#define TWICE(x) (2 * (x))
#define HAS_ONE defined(ONE)
#define HOLDS INT(1);
#define HERE __LINE__

/* A line is printed for each condition that holds. */
static void conditions(void)
{
#if 1 + 2 * 3 == 7
	HOLDS
#endif
#if UNDEFINED
	HOLDS
#endif
#if UNDEFINED + 1
	HOLDS
#endif
#if defined ONE && defined(ONE) && !defined UNDEFINED
	HOLDS
#endif
#if defined ( EMPTY )
	HOLDS
#endif
#if HAS_ONE
	HOLDS
#endif
#if TWICE(ONE + 1) == 4
	HOLDS
#endif
#if -1 < 0
	HOLDS
#endif
#if -1 < 0u
	HOLDS
#endif
#if 0x7fffffff + 1 > 0
	HOLDS
#endif
#if 0xffffffff > -1
	HOLDS
#endif
#if 0xffffffffffffffff > 0
	HOLDS
#endif
#if ~0u == 18446744073709551615u
	HOLDS
#endif
#if 1 << 40 == 0x10000000000
	HOLDS
#endif
#if -8 >> 1 == -4
	HOLDS
#endif
#if (-1 >> 1u) < 0
	HOLDS
#endif
#if -7 / 2 == -3 && -7 % 2 == -1
	HOLDS
#endif
#if -1 / 2u > 0
	HOLDS
#endif
#if (1 ? -1 : 0u) > 0
	HOLDS
#endif
#if (0u == 0) - 2 < 0
	HOLDS
#endif
#if 0 && 1 / 0
	HOLDS
#endif
#if 1 || 1 % 0
	HOLDS
#endif
#if 0 ? 1 / 0 : 2 ? 0 : 1
	HOLDS
#endif
#if (6 & 3 ^ 1 | 8) == 11
	HOLDS
#endif
#if 3 > 2 > 1
	HOLDS
#endif
#if 'a' == 97 && '\n' == 10
	HOLDS
#endif
#if '\377' < 0
	HOLDS
#endif
#if 010 == 8 && 0b11 == 3 && 1LL == 1ul
	HOLDS
#endif
#if - - 1 == + + 1 && !!5 == 1
	HOLDS
#endif
#if EMPTY 1 EMPTY
	HOLDS
#endif
#if int || sizeof
	HOLDS
#endif
#if __has_include(<stdio.h>) && __has_include("show.h")
	HOLDS
#endif
#if __has_include(<linux/no_such_header.h>)
	HOLDS
#endif
#if defined __has_include && defined __has_builtin
	HOLDS
#endif
#if __has_attribute(packed) && __has_attribute(__aligned__)
	HOLDS
#endif
#if __has_attribute(no_such_attribute) || __has_attribute(_packed)
	HOLDS
#endif
#if __has_builtin(__builtin_expect) && !__has_builtin(__builtin_no_such)
	HOLDS
#endif
#if __GNUC__ >= 4 && __STDC_VERSION__ >= 201112L && __STDC__ && __STDC_HOSTED__
	HOLDS
#endif
#if __linux__ && __x86_64__ && __LP64__ && unix
	HOLDS
#endif
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	HOLDS
#endif
#if defined __cplusplus || defined _WIN32 || defined __APPLE__
	HOLDS
#endif
}

static void groups(void)
{
#if 0
	Skipped text isn't C, and needn't have "closed quotes.
#  if 1 / 0
#    error never
#  else
#    nonsense
#  endif
/*
#endif
*/
#elif ONE
	TEXT("first true group");
#elif 1 / 0
	TEXT("later group");
#else
	TEXT("else");
#endif
#
  # /* gap */ ifndef ONE
	TEXT("undefined");
  # else // why
	TEXT("defined");
  # endif /* why */
#undef ONE
#undef ONE
#ifdef ONE
	TEXT("still defined");
#endif
#pragma unknown to anyone
	_Pragma("GCC diagnostic push")
}

int main(void)
{
	conditions();
	groups();
	TEXT(__FILE__);
	TEXT(__func__);
	TEXT(__FUNCTION__);
	INT(HERE);
	INT(__COUNTER__);
	INT(__COUNTER__);
	INT(sizeof __DATE__ + 100 * sizeof __TIME__);
	INT(__INT_MAX__);
	INT(__SIZE_MAX__);
	INT((__PTRDIFF_TYPE__)1);
	INT(__SIZEOF_POINTER__ * __CHAR_BIT__);
#line 500
	INT(__LINE__);
#line 20 "other.c"
	TEXT(__FILE__);
	return 0;
}
