#include "../show.h"
#include "queue.h"

struct private { long words[2]; };

static int level = sizeof(struct private);
static long *sum = &totals.sum;
extern int (*exported_helper)(void);
extern int declared_but_unused;

static int helper(void) { return level; }
__attribute__((weak)) int replaceable(void) { return 1; }

/* The program's own definition wins over the library's. */
int atoi(const char *text) { return -1; }

int main(void)
{
	struct queue *queue = queue_create();
	queue_push(queue, 4);
	queue_push(queue, squared(3));
	INT(totals.pushed); INT(*sum); INT(queue_destroy(queue).sum); TEXT(queue_names[1]); TEXT(queue_file());
	INT(helper()); INT(exported_helper()); INT(ticket()); INT(ticket()); INT(queue_tickets());
	INT(never_declared(1)); INT(replaceable()); INT(atoi("5"));
	return 0;
}
