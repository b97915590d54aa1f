#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include "show.h"

static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int initialised;
static _Atomic int destroyed;
static sem_t finished;

static void destroy(void *value)
{
	destroyed += *(int *)value;
	free(value);
}

static void initialise(void)
{
	sched_yield();
	pthread_key_create(&key, destroy);
	initialised++;
}

static void *keep_own_value(void *argument)
{
	long number = (long)argument;
	int *mine = malloc(sizeof *mine);
	pthread_once(&once, initialise);
	*mine = errno = number;
	pthread_setspecific(key, mine);
	sched_yield();
	void *result = (void *)(*(int *)pthread_getspecific(key) * 10L + (errno == number));
	if (number % 2)
		pthread_exit(result);
	return result;
}

static void say(void *text) { puts(text); }

static void *clean_up(void *unused)
{
	pthread_cleanup_push(say, "on exit");
	pthread_cleanup_push(say, "never");
	pthread_cleanup_pop(0);
	pthread_cleanup_push(say, "on pop");
	pthread_cleanup_pop(1);
	pthread_exit(NULL);
	pthread_cleanup_pop(0);
}

static void *post(void *unused)
{
	sem_post(&finished);
	return NULL;
}

static void *outlive(void *main_thread)
{
	pthread_join((pthread_t)main_thread, NULL);
	puts("after main");
	return NULL;
}

static void goodbye(void) { puts("the last thread has ended"); }

int main(void)
{
	pthread_t threads[4];
	for (long i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, keep_own_value, (void *)(i + 1));
	INT(!pthread_equal(threads[0], threads[1])); INT(!pthread_equal(pthread_self(), pthread_self()));
	for (int i = 0; i < 4; i++) {
		void *result;
		INT(pthread_join(threads[i], &result)); INT((long)result);
	}
	INT(initialised); INT((int)destroyed); INT(pthread_getspecific(key) == NULL);
	INT(pthread_join(pthread_self(), NULL));
	pthread_create(&threads[0], NULL, clean_up, NULL);
	pthread_join(threads[0], NULL);

	pthread_attr_t attributes;
	int state;
	sem_init(&finished, 0, 0);
	pthread_attr_init(&attributes);
	INT(pthread_attr_setdetachstate(&attributes, 7)); INT(pthread_attr_setstacksize(&attributes, 1));
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_getdetachstate(&attributes, &state);
	pthread_create(&threads[0], &attributes, post, NULL);
	pthread_attr_destroy(&attributes);
	pthread_create(&threads[1], NULL, post, NULL);
	INT(state); INT(pthread_detach(threads[1])); INT(sem_wait(&finished)); INT(sem_wait(&finished));

	atexit(goodbye);
	pthread_create(&threads[0], NULL, outlive, (void *)pthread_self());
	pthread_exit(NULL);
}
