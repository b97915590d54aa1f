#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include "show.h"

struct node { struct node *next; int value; };
struct owner { long id; struct node link; };

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

static void swap(int *a, int *b) { int saved = *a; *a = *b; *b = saved; }

static void insert_sorted(struct node **link, int value)
{
	while (*link && (*link)->value < value)
		link = &(*link)->next;
	struct node *node = malloc(sizeof *node);
	*node = (struct node){ *link, value };
	*link = node;
}

int main(void)
{
	int values[] = { 10, 20, 30, 40, 50 }, *p = values, *end = values + 5, **pp = &p;
	INT(*p++); INT(*++p); INT((*p)++); INT(--*p); INT(p[-1]); INT(*(1 + p)); INT(*(end - 1)); INT(**pp);
	INT(end - p); INT(p - end); INT((char *)end - (char *)p); INT(p < end); INT(p >= end); INT(p == &values[2]);
	INT(*(p += 2)); INT(*(p -= 3u)); INT(*(p + (signed char)-1)); INT(*(p - -1L)); INT(&*end == end); INT(!p);
	INT((void *)end - (void *)values); INT(*(int *)((void *)values + 8)); INT((int *)(&values + 1) == end);
	INT(((unsigned char *)values)[4]); INT(*(int *)((uintptr_t)values + 12)); INT((uintptr_t)values % _Alignof(int));
	INT((uintptr_t)values > UINT32_MAX); INT(*(int *)(((uintptr_t)p | 1) & ~(uintptr_t)1));

	int *null = NULL;
	INT(null == 0); INT(null ? *null : -1); INT(p && *p); INT(sizeof *null); INT(sizeof *(1 ? p : NULL));
	INT((size_t)&((struct owner *)0)->link.value);

	int a = 1, b = 2;
	swap(&a, &b); INT(a * 10 + b);
	*(a > b ? &a : &b) = 9; INT(a);

	struct owner owner = { 77, { NULL, 5 } };
	INT(container_of(&owner.link, struct owner, link)->id);

	struct node *list = NULL;
	for (int i = 0; i < 6; i++)
		insert_sorted(&list, i * 5 % 7);
	for (struct node *next; list; list = next) {
		INT(list->value);
		next = list->next;
		free(list);
	}

	char packet[16] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
	INT(*(uint32_t *)(packet + 1));
	*(uint64_t *)(packet + 3) = 0x1122334455667788; BYTES(packet);
	const char *words[] = { "send", "receive" }, **word = words;
	TEXT(*++word + 2); INT(word[-1][3]);
	return 0;
}
