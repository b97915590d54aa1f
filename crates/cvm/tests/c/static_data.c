#include <stddef.h>
#include <stdint.h>
#include "show.h"

struct entry { const char *name; int (*handler)(int); struct entry *next; };

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }

int zeroed, tentative, tentative, tentative = 4;
int numbers[] = { 1, 2, 3, 4 };
struct { char c; int grid[2][2]; } record = { 'r', { { 5, 6 }, { 7, 8 } } };

int *to_scalar = &tentative, *to_element = &numbers[2], *by_sum = 1 + numbers + 2, *by_difference = &numbers[3] - 2;
int *to_member = &record.grid[1][0], *decayed = record.grid[1] + 1, **to_pointer = &to_element;
char *as_bytes = (char *)numbers + 4, *into_text = "constant" + 3, *by_index = &"index"[1];
int *chosen = sizeof(long) == 8 ? numbers : NULL, *to_literal = (int[]){ 9, 10 };
uintptr_t as_number = (uintptr_t)&numbers[1];
void *itself = &itself;
long distance = &numbers[3] - &numbers[1];
size_t by_hand = (size_t)&((struct entry *)0)->next;
double computed = 1 / 4.0 + (1 << 3);
_Bool is_there = &zeroed;
static const int limit = 12;
int from_const = limit + 1;

extern struct entry ring[2];
struct entry ring[2] = { { "twice", twice, ring + 1 }, { "negated", &negated, &ring[0] } };
struct { int count; short items[]; } flexible = { 3, { 11, 12, 13 } };

static int ticket(void)
{
	static int next = 100, *where = &next;
	static const char *owner = __func__;
	TEXT(owner);
	return (*where)++;
}

int main(void)
{
	INT(zeroed); INT(*to_scalar); INT(*to_element); INT(*by_sum); INT(*by_difference); INT(*to_member); INT(*decayed);
	INT(**to_pointer); INT(*as_bytes); TEXT(into_text); TEXT(by_index); INT(*chosen); INT(++to_literal[1]);
	INT(*(int *)as_number); INT(itself == &itself); INT(distance); INT(by_hand); REAL(computed); INT(is_there);
	INT(from_const); TEXT(ring->next->name); INT(ring->next->next->handler(4)); INT(flexible.items[2]); INT(sizeof flexible);
	INT(ticket()); INT(ticket());
	for (int i = 0; i < 2; i++) {
		static int next = 7;
		INT(next++);
	}
	return 0;
}
