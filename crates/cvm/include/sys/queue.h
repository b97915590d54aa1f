/* Intrusive lists. The member names are the traditional ones, since programs walk them by hand. */
#include <stddef.h>

#define __QUEUE_DO(...) do { __VA_ARGS__; } while (0)
#define __QUEUE_WALK(item, start, next) for ((item) = (start); (item); (item) = (item)->next)
/* Each of these takes the address of the pointer that is to lead, or that now leads, to the item. */
#define __QUEUE_LINK(slot, item, next) \
	__auto_type __slot = (slot); __auto_type __item = (item); __item->next = *__slot; *__slot = __item
#define __QUEUE_UNLINK(slot, next) __auto_type __slot = (slot); *__slot = (*__slot)->next
#define __QUEUE_FIND(first, item, next) \
	({ __auto_type __at = &(first); while (*__at != (item)) __at = &(*__at)->next; __at; })

#define SLIST_HEAD(name, type) struct name { struct type *slh_first; }
#define SLIST_HEAD_INITIALIZER(head) { NULL }
#define SLIST_ENTRY(type) struct { struct type *sle_next; }
#define SLIST_FIRST(head) ((head)->slh_first)
#define SLIST_NEXT(item, link) ((item)->link.sle_next)
#define SLIST_EMPTY(head) (!SLIST_FIRST(head))
#define SLIST_INIT(head) __QUEUE_DO(SLIST_FIRST(head) = NULL)
#define SLIST_FOREACH(item, head, link) __QUEUE_WALK(item, SLIST_FIRST(head), link.sle_next)
#define SLIST_INSERT_HEAD(head, item, link) __QUEUE_DO(__QUEUE_LINK(&SLIST_FIRST(head), item, link.sle_next))
#define SLIST_INSERT_AFTER(old, item, link) __QUEUE_DO(__QUEUE_LINK(&SLIST_NEXT(old, link), item, link.sle_next))
#define SLIST_REMOVE_HEAD(head, link) __QUEUE_DO(__QUEUE_UNLINK(&SLIST_FIRST(head), link.sle_next))
#define SLIST_REMOVE(head, item, type, link) \
	__QUEUE_DO(__QUEUE_UNLINK(__QUEUE_FIND(SLIST_FIRST(head), item, link.sle_next), link.sle_next))

#define LIST_HEAD(name, type) struct name { struct type *lh_first; }
#define LIST_HEAD_INITIALIZER(head) { NULL }
#define LIST_ENTRY(type) struct { struct type *le_next, **le_prev; }
#define LIST_FIRST(head) ((head)->lh_first)
#define LIST_NEXT(item, link) ((item)->link.le_next)
#define LIST_EMPTY(head) (!LIST_FIRST(head))
#define LIST_INIT(head) __QUEUE_DO(LIST_FIRST(head) = NULL)
#define LIST_FOREACH(item, head, link) __QUEUE_WALK(item, LIST_FIRST(head), link.le_next)
#define __LIST_INSERT(slot, item, link) __QUEUE_DO(__QUEUE_LINK(slot, item, link.le_next); __item->link.le_prev = __slot; \
	if (__item->link.le_next) __item->link.le_next->link.le_prev = &__item->link.le_next)
#define LIST_INSERT_HEAD(head, item, link) __LIST_INSERT(&LIST_FIRST(head), item, link)
#define LIST_INSERT_AFTER(old, item, link) __LIST_INSERT(&LIST_NEXT(old, link), item, link)
#define LIST_INSERT_BEFORE(old, item, link) __LIST_INSERT((old)->link.le_prev, item, link)
#define LIST_REMOVE(item, link) \
	__QUEUE_DO(__QUEUE_UNLINK((item)->link.le_prev, link.le_next); if (*__slot) (*__slot)->link.le_prev = __slot)

#define STAILQ_HEAD(name, type) struct name { struct type *stqh_first, **stqh_last; }
#define STAILQ_HEAD_INITIALIZER(head) { NULL, &(head).stqh_first }
#define STAILQ_ENTRY(type) struct { struct type *stqe_next; }
#define STAILQ_FIRST(head) ((head)->stqh_first)
#define STAILQ_NEXT(item, link) ((item)->link.stqe_next)
#define STAILQ_EMPTY(head) (!STAILQ_FIRST(head))
#define STAILQ_INIT(head) __QUEUE_DO(*((head)->stqh_last = &STAILQ_FIRST(head)) = NULL)
#define STAILQ_FOREACH(item, head, link) __QUEUE_WALK(item, STAILQ_FIRST(head), link.stqe_next)
#define __STAILQ_INSERT(head, slot, item, link) __QUEUE_DO(__QUEUE_LINK(slot, item, link.stqe_next); \
	if (!__item->link.stqe_next) (head)->stqh_last = &__item->link.stqe_next)
#define STAILQ_INSERT_HEAD(head, item, link) __STAILQ_INSERT(head, &STAILQ_FIRST(head), item, link)
#define STAILQ_INSERT_TAIL(head, item, link) __STAILQ_INSERT(head, (head)->stqh_last, item, link)
#define STAILQ_INSERT_AFTER(head, old, item, link) __STAILQ_INSERT(head, &STAILQ_NEXT(old, link), item, link)
#define __STAILQ_REMOVE(head, slot, link) \
	__QUEUE_DO(__QUEUE_UNLINK(slot, link.stqe_next); if (!*__slot) (head)->stqh_last = __slot)
#define STAILQ_REMOVE_HEAD(head, link) __STAILQ_REMOVE(head, &STAILQ_FIRST(head), link)
#define STAILQ_REMOVE(head, item, type, link) \
	__STAILQ_REMOVE(head, __QUEUE_FIND(STAILQ_FIRST(head), item, link.stqe_next), link)
#define STAILQ_CONCAT(head, other) __QUEUE_DO(if (!STAILQ_EMPTY(other)) { \
	*(head)->stqh_last = STAILQ_FIRST(other); (head)->stqh_last = (other)->stqh_last; STAILQ_INIT(other); })

#define TAILQ_HEAD(name, type) struct name { struct type *tqh_first, **tqh_last; }
#define TAILQ_HEAD_INITIALIZER(head) { NULL, &(head).tqh_first }
#define TAILQ_ENTRY(type) struct { struct type *tqe_next, **tqe_prev; }
#define TAILQ_FIRST(head) ((head)->tqh_first)
#define TAILQ_NEXT(item, link) ((item)->link.tqe_next)
/* A head and an entry have one layout, so any slot has its own back pointer beside it. */
#define __TAILQ_OWNER(slot, name) (*((struct name *)(slot))->tqh_last)
#define TAILQ_LAST(head, name) __TAILQ_OWNER((head)->tqh_last, name)
#define TAILQ_PREV(item, name, link) __TAILQ_OWNER((item)->link.tqe_prev, name)
#define TAILQ_EMPTY(head) (!TAILQ_FIRST(head))
#define TAILQ_INIT(head) __QUEUE_DO(*((head)->tqh_last = &TAILQ_FIRST(head)) = NULL)
#define TAILQ_FOREACH(item, head, link) __QUEUE_WALK(item, TAILQ_FIRST(head), link.tqe_next)
#define TAILQ_FOREACH_REVERSE(item, head, name, link) \
	for ((item) = TAILQ_LAST(head, name); (item); (item) = TAILQ_PREV(item, name, link))
#define __TAILQ_BACK(head, next, link) (*((next) ? &(next)->link.tqe_prev : &(head)->tqh_last))
#define __TAILQ_INSERT(slot, item, link, back) \
	__QUEUE_DO(__QUEUE_LINK(slot, item, link.tqe_next); __item->link.tqe_prev = __slot; back = &__item->link.tqe_next)
#define __TAILQ_INSERT_IN(head, slot, item, link) \
	__TAILQ_INSERT(slot, item, link, __TAILQ_BACK(head, __item->link.tqe_next, link))
#define TAILQ_INSERT_HEAD(head, item, link) __TAILQ_INSERT_IN(head, &TAILQ_FIRST(head), item, link)
#define TAILQ_INSERT_TAIL(head, item, link) __TAILQ_INSERT_IN(head, (head)->tqh_last, item, link)
#define TAILQ_INSERT_AFTER(head, old, item, link) __TAILQ_INSERT_IN(head, &TAILQ_NEXT(old, link), item, link)
#define TAILQ_INSERT_BEFORE(old, item, link) \
	__TAILQ_INSERT((old)->link.tqe_prev, item, link, __item->link.tqe_next->link.tqe_prev)
#define TAILQ_REMOVE(head, item, link) \
	__QUEUE_DO(__QUEUE_UNLINK((item)->link.tqe_prev, link.tqe_next); __TAILQ_BACK(head, *__slot, link) = __slot)
#define TAILQ_CONCAT(head, other, link) __QUEUE_DO(if (!TAILQ_EMPTY(other)) { \
	*(head)->tqh_last = TAILQ_FIRST(other); TAILQ_FIRST(other)->link.tqe_prev = (head)->tqh_last; \
	(head)->tqh_last = (other)->tqh_last; TAILQ_INIT(other); })
