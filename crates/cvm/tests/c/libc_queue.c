#include <sys/queue.h>
#include "show.h"

static struct item {
	SLIST_ENTRY(item) single;
	LIST_ENTRY(item) list;
	STAILQ_ENTRY(item) queue;
	TAILQ_ENTRY(item) tail;
} items[6], *item;

#define SHOW(EACH, ...) do { EACH(item, __VA_ARGS__) printf("%td ", item - items); puts(#EACH); } while (0)

static void single(void)
{
	SLIST_HEAD(, item) head;
	SLIST_INIT(&head); INT(SLIST_EMPTY(&head));
	SLIST_INSERT_HEAD(&head, &items[0], single); SLIST_INSERT_HEAD(&head, &items[1], single);
	SLIST_INSERT_AFTER(&items[1], &items[2], single); SHOW(SLIST_FOREACH, &head, single);
	SLIST_REMOVE(&head, &items[0], item, single); SLIST_REMOVE_HEAD(&head, single); SHOW(SLIST_FOREACH, &head, single);
}

static void list(void)
{
	LIST_HEAD(, item) head = LIST_HEAD_INITIALIZER(head);
	LIST_INSERT_HEAD(&head, &items[0], list); LIST_INSERT_BEFORE(&items[0], &items[1], list);
	LIST_INSERT_AFTER(&items[1], &items[2], list); LIST_INSERT_HEAD(&head, &items[3], list); SHOW(LIST_FOREACH, &head, list);
	for (int i = 0; i < 4; i++) {
		LIST_REMOVE(&items[i], list); SHOW(LIST_FOREACH, &head, list); INT(LIST_EMPTY(&head));
	}
}

static void queue(void)
{
	STAILQ_HEAD(, item) head = STAILQ_HEAD_INITIALIZER(head), other;
	STAILQ_INIT(&other);
	STAILQ_INSERT_HEAD(&head, &items[0], queue); STAILQ_INSERT_AFTER(&head, &items[0], &items[1], queue);
	STAILQ_INSERT_TAIL(&other, &items[2], queue); STAILQ_CONCAT(&head, &other); SHOW(STAILQ_FOREACH, &head, queue);
	STAILQ_REMOVE(&head, &items[2], item, queue); STAILQ_REMOVE_HEAD(&head, queue);
	STAILQ_INSERT_TAIL(&head, &items[3], queue); SHOW(STAILQ_FOREACH, &head, queue); INT(STAILQ_EMPTY(&other));
}

static void tail(void)
{
	TAILQ_HEAD(named, item) head, other = TAILQ_HEAD_INITIALIZER(other);
	TAILQ_INIT(&head); INT(!TAILQ_LAST(&head, named));
	TAILQ_INSERT_HEAD(&head, &items[0], tail); TAILQ_INSERT_BEFORE(&items[0], &items[1], tail);
	TAILQ_INSERT_AFTER(&head, &items[0], &items[2], tail); TAILQ_INSERT_AFTER(&head, &items[1], &items[3], tail);
	TAILQ_INSERT_TAIL(&other, &items[4], tail); TAILQ_CONCAT(&head, &other, tail); TAILQ_INSERT_TAIL(&head, &items[5], tail);
	for (int i = 5; i >= 0; i--) {
		SHOW(TAILQ_FOREACH, &head, tail); SHOW(TAILQ_FOREACH_REVERSE, &head, named, tail);
		TAILQ_REMOVE(&head, &items[i], tail);
	}
	INT(TAILQ_EMPTY(&head));
}

int main(void)
{
	single();
	list();
	queue();
	tail();
	return 0;
}
