#include <stdlib.h>
#include "queue.h"

struct queue { int length, values[8]; };
struct private { char bytes[3]; };

struct totals totals;
const char *const queue_names[] = { "send", "receive" };
static int level = sizeof(struct private);
int replaceable(void) { return 2; }
extern inline int squared(int x);

static int helper(void) { return level; }
int (*exported_helper)(void) = helper;

struct queue *queue_create(void) { return calloc(1, sizeof(struct queue)); }
int queue_tickets(void) { return ticket(); }
const char *queue_file(void) { return __FILE__; }
int never_declared(int x) { return x + 1; }

void queue_push(struct queue *queue, int value)
{
	queue->values[queue->length++] = value;
	totals.pushed++;
	totals.sum += value;
}

struct totals queue_destroy(struct queue *queue)
{
	free(queue);
	return totals;
}
