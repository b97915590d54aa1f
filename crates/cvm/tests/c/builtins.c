#include <limits.h>
#include "show.h"

struct pair { char a; long b[3]; };
enum { FOLDED = __builtin_popcount(0xff) + __builtin_ctz(8) + __builtin_bswap16(0x100) };

int main(void)
{
	unsigned long samples[] = { 1, 0x80, 0x00f0f000, 0x80000000, 0x123456789abcdef0, -1 };
	for (int i = 0; i < 6; i++) {
		unsigned long x = samples[i];
		INT(__builtin_popcount(x)); INT(__builtin_popcountl(x)); INT(__builtin_clz(x)); INT(__builtin_clzll(x));
		INT(__builtin_ctz(x)); INT(__builtin_ctzl(x)); INT(__builtin_ffs(x)); INT(__builtin_parity(x));
		INT(__builtin_bswap16(x)); INT(__builtin_bswap32(x)); INT(__builtin_bswap64(x));
	}
	INT(FOLDED); INT(__builtin_ffsl(0)); INT(__builtin_expect(samples[1] > 1, 0)); INT(__builtin_offsetof(struct pair, b[2]));
	INT(__builtin_constant_p(3 * 4)); INT(__builtin_constant_p(samples[0])); INT(__builtin_choose_expr(1, 'a', 2.0));

	int i, largest = INT_MAX;
	unsigned char byte;
	unsigned long wide;
	INT(__builtin_add_overflow(largest, 1, &i)); INT(i); INT(__builtin_add_overflow(largest, 1, &wide)); INT(wide);
	INT(__builtin_sub_overflow(1, 2, &wide)); INT(wide); INT(__builtin_sub_overflow(1u, 2u, &i)); INT(i);
	INT(__builtin_mul_overflow(16, 16, &byte)); INT(byte); INT(__builtin_mul_overflow(samples[5], samples[5], &wide)); INT(wide);

	char text[8];
	__builtin_memset(text, 0, sizeof text);
	__builtin_memcpy(text, "abc", 3);
	__builtin_prefetch(text);
	INT(__builtin_strlen(text)); REAL(__builtin_inf()); INT(!__builtin_isnan(__builtin_nan("")));
	if (!text[0])
		__builtin_unreachable();
	return 0;
}
