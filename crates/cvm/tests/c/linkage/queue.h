#ifndef QUEUE_H
#define QUEUE_H

struct queue;
struct totals { int pushed; long sum; };

extern struct totals totals;
extern const char *const queue_names[];

struct queue *queue_create(void);
void queue_push(struct queue *queue, int value);
struct totals queue_destroy(struct queue *queue);
int queue_tickets(void);
const char *queue_file(void);

/* Each unit gets its own copy, with its own counter. */
static inline int ticket(void) { static int next; return ++next; }

/* queue.c holds the one external definition. */
inline int squared(int x) { return x * x; }

#endif
