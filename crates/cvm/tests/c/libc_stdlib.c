#define _GNU_SOURCE
#include <arpa/inet.h>
#include <byteswap.h>
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include "show.h"

struct item { int key; char tag; };

static int by_key(const void *a, const void *b)
{
	return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

static int by_value(const void *a, const void *b, void *direction)
{
	/* A comparison function may itself sort. */
	struct item inner[] = { { 2 }, { 1 } };
	qsort(inner, 2, sizeof *inner, by_key);
	return inner[0].key * *(int *)direction * (*(const int *)a - *(const int *)b);
}

static void sorting(void)
{
	struct item items[26];
	for (int count = 0; count <= 26; count++) {
		for (int i = 0; i < count; i++)
			items[i] = (struct item){ rand() % 9, 'a' + i };
		qsort(items, count, sizeof *items, by_key);
		for (int i = 0; i < count; i++)
			printf("%d%c ", items[i].key, items[i].tag);
		for (struct item wanted = { -1 }; wanted.key < 10; wanted.key++) {
			struct item *found = bsearch(&wanted, items, count, sizeof *items, by_key);
			putchar(found ? '0' + found->key : '.');
		}
		putchar('\n');
	}
	int values[] = { 3, 9, 1, 7, 5 }, direction = -1;
	qsort_r(values, 5, sizeof *values, by_value, &direction);
	BYTES(values);
}

static void random_numbers(void)
{
	unsigned seeds[] = { 0, 1, 42, 0x7fffffff, 0x80000000, 0xffffffff };
	printf("%ld\n", lrand48());
	for (int s = 0; s < 6; s++) {
		unsigned own = seeds[s];
		unsigned short words[3] = { own, 2, 3 };
		srand(own);
		srand48(own);
		for (int i = 0; i < 3; i++) {
			printf("%d %d %ld %ld ", rand(), rand_r(&own), lrand48(), nrand48(words));
			printf("%ld %ld %a\n", random(), mrand48(), erand48(words));
			printf("%a %ld\n", drand48(), jrand48(words));
		}
	}
}

static void allocation(void)
{
	volatile size_t huge = -1;
	void *aligned;
	char *p = realloc(NULL, 4);
	strcpy(p, "abc");
	TEXT(p = realloc(p, 100000));
	INT(realloc(p, huge) == NULL); INT(errno); TEXT(p);
	INT(calloc(huge / 2, 4) == NULL); INT(reallocarray(NULL, huge, 2) == NULL);
	INT(realloc(p, 0) == NULL);
	INT(posix_memalign(&aligned, 3, 8)); INT(posix_memalign(&aligned, 1 << 21, 8));
	INT((uintptr_t)aligned % (1 << 21)); INT((uintptr_t)memalign(sysconf(_SC_PAGESIZE), 1) % getpagesize());
	INT((uintptr_t)aligned_alloc(64, 64) % 64); INT((uintptr_t)malloc(1) % 16);
	free(NULL);
}

static void bits(void)
{
	for (unsigned long n = 1; n; n = n < 1UL << 62 ? n * 1234 + 6 : 0) {
		printf("%x %x %lx %lx %x ", htons(n), ntohl(n), htobe64(n), bswap_64(n), htole16(n));
		printf("%d %d %d %d %d %d %d %d %d\n", __builtin_popcount(n), __builtin_popcountl(n), __builtin_clz(n),
		       __builtin_clzll(n), __builtin_ctz(n), __builtin_parityl(n), __builtin_clrsb(n), ffs(n), ffsl(n << 40));
	}
	INT(abs(-3)); INT(labs(-1L << 40)); INT(div(-7, 2).quot); INT(div(-7, 2).rem); INT(ldiv(7, -2).quot);
	INT(lldiv(7, -2).rem); INT(roundup(10, 4)); INT(MIN(1, 2)); INT(powerof2(48));
}

static void late(void) { puts("registered while exiting"); }
static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); atexit(late); }

int main(void)
{
	sorting();
	random_numbers();
	allocation();
	bits();
	INT(getenv("NAME") == NULL);
	setenv("NAME", "one", 0);
	setenv("NAME", "two", 0);
	TEXT(getenv("NAME"));
	unsetenv("NAME");
	INT(getenv("NAME") == NULL);
	INT(write(99, "x", 1)); INT(errno);
	atexit(first);
	atexit(second);
	exit(3);
}
