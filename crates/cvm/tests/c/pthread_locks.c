#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include "show.h"

enum { THREADS = 4, ROUNDS = 50 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static sem_t semaphore;
static int counts[4];
static _Atomic int torn_reads;

/* Without a lock, the yield would lose updates. */
static void add_slowly(int *count)
{
	int seen = *count;
	sched_yield();
	*count = seen + 1;
}

static void *contend(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&mutex); add_slowly(&counts[0]); pthread_mutex_unlock(&mutex);
		pthread_spin_lock(&spin); add_slowly(&counts[1]); pthread_spin_unlock(&spin);
		sem_wait(&semaphore); add_slowly(&counts[2]); sem_post(&semaphore);
		pthread_rwlock_wrlock(&rwlock); add_slowly(&counts[3]); pthread_rwlock_unlock(&rwlock);
		pthread_rwlock_rdlock(&rwlock);
		int seen = counts[3];
		sched_yield();
		torn_reads += seen != counts[3];
		pthread_rwlock_unlock(&rwlock);
	}
	return NULL;
}

static void kinds(int kind)
{
	pthread_mutexattr_t attributes;
	pthread_mutex_t m;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, kind);
	pthread_mutex_init(&m, &attributes);
	pthread_mutexattr_destroy(&attributes);
	INT(pthread_mutex_unlock(&m)); INT(pthread_mutex_lock(&m)); INT(pthread_mutex_lock(&m));
	INT(pthread_mutex_trylock(&m)); INT(pthread_mutex_destroy(&m));
	for (int i = 0; i < 4; i++)
		INT(pthread_mutex_unlock(&m));
	INT(pthread_mutex_destroy(&m)); INT(pthread_mutex_lock(&m));
}

int main(void)
{
	pthread_t threads[THREADS];
	pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
	sem_init(&semaphore, 0, 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, contend, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	BYTES(counts); INT((int)torn_reads);
	kinds(PTHREAD_MUTEX_RECURSIVE);
	kinds(PTHREAD_MUTEX_ERRORCHECK);

	struct timespec past = { 1, 0 }, invalid = { 1, -1 };
	int value;
	INT(pthread_mutex_trylock(&mutex)); INT(pthread_mutex_trylock(&mutex));
	INT(pthread_mutex_timedlock(&mutex, &past)); INT(pthread_mutex_timedlock(&mutex, &invalid));
	INT(pthread_spin_trylock(&spin)); INT(pthread_spin_trylock(&spin));
	INT(pthread_rwlock_rdlock(&rwlock)); INT(pthread_rwlock_tryrdlock(&rwlock));
	INT(pthread_rwlock_trywrlock(&rwlock)); INT(pthread_rwlock_timedwrlock(&rwlock, &past));
	INT(pthread_rwlock_unlock(&rwlock)); INT(pthread_rwlock_unlock(&rwlock));
	INT(pthread_rwlock_wrlock(&rwlock)); INT(pthread_rwlock_rdlock(&rwlock)); INT(pthread_rwlock_tryrdlock(&rwlock));
	INT(sem_trywait(&semaphore)); INT(sem_trywait(&semaphore)); INT(errno);
	INT(sem_timedwait(&semaphore, &past)); INT(errno);
	INT(sem_post(&semaphore)); INT(sem_getvalue(&semaphore, &value)); INT(value);
}
