#include <pthread.h>
#include <stdlib.h>
#include "show.h"

enum { WORKERS = 3, ITEMS = 200, ROUNDS = 5 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER, emptied = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static int slot, is_closed;
static long total;
static _Atomic int arrivals, serial_threads, early_leavers;

static void *consume(void *unused)
{
	pthread_mutex_lock(&mutex);
	while (slot || !is_closed) {
		if (slot) {
			total += slot;
			slot = 0;
			pthread_cond_signal(&emptied);
		} else {
			pthread_cond_wait(&filled, &mutex);
		}
	}
	pthread_mutex_unlock(&mutex);
	for (int round = 1; round <= ROUNDS; round++) {
		arrivals++;
		serial_threads += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
		early_leavers += arrivals < round * WORKERS;
	}
	return NULL;
}

static void *signal_once(void *condition)
{
	pthread_mutex_lock(&mutex);
	pthread_cond_signal(condition);
	/* No thread is blocked on it any more, so it may go. */
	pthread_mutex_unlock(&mutex);
	pthread_cond_destroy(condition);
	free(condition);
	return NULL;
}

static void timed_waits(void)
{
	pthread_cond_t *condition = malloc(sizeof *condition);
	pthread_condattr_t attributes;
	struct timespec deadline;
	pthread_t thread;
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	pthread_mutex_lock(&mutex);
	INT(pthread_cond_timedwait(condition, &mutex, &deadline)); INT(pthread_mutex_trylock(&mutex));
	deadline.tv_sec += 60;
	pthread_create(&thread, NULL, signal_once, condition);
	INT(pthread_cond_timedwait(condition, &mutex, &deadline));
	pthread_mutex_unlock(&mutex);
	pthread_join(thread, NULL);
}

int main(void)
{
	pthread_t workers[WORKERS];
	INT(pthread_barrier_init(&barrier, NULL, 0)); INT(pthread_barrier_init(&barrier, NULL, WORKERS));
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&workers[i], NULL, consume, NULL);
	pthread_mutex_lock(&mutex);
	for (int item = 1; item <= ITEMS; item++) {
		while (slot)
			pthread_cond_wait(&emptied, &mutex);
		slot = item;
		pthread_cond_signal(&filled);
	}
	is_closed = 1;
	pthread_cond_broadcast(&filled);
	pthread_mutex_unlock(&mutex);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	INT(total); INT((int)serial_threads); INT((int)early_leavers); INT(pthread_barrier_destroy(&barrier));
	timed_waits();
}
