/* A thread is cancelled wherever it blocks, and runs its cleanup handlers. */
#include "check.h"
#include <semaphore.h>

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_t first;
static sem_t never, started;
static int ends[2], progress;

static void clean_up(void *unused)
{
	usleep(1);
	CALL(pthread_mutex_unlock(&mutex));
}

static void *block(void *how)
{
	char byte;
	int old;
	pthread_cleanup_push(clean_up, NULL);
	if ((long)how == 7) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old);
		progress = old + 10;
	}
	sem_post(&started);
	switch ((long)how) {
	case 0: read(ends[0], &byte, 1); break;
	case 1: sem_wait(&never); break;
	case 2: sleep(1000); break;
	case 3: pthread_mutex_lock(&mutex); for (;;) pthread_cond_wait(&condition, &mutex);
	case 4: poll(&(struct pollfd){ends[0], POLLIN}, 1, -1); break;
	case 5: for (;;) pthread_testcancel();
	case 6: pthread_join(first, NULL); break;
	case 7: usleep(30000);
		/* fall through */
	case 8:
		pthread_mutex_lock(&gate); pthread_mutex_unlock(&gate);
		progress++;
		pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
		pause();
		break;
	case 9:
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
		for (;;) sleep(1);
	}
	progress = -1;
	pthread_cleanup_pop(0);
	return NULL;
}

int main(void)
{
	pipe(ends); sem_init(&never, 0, 0); sem_init(&started, 0, 0);
	first = pthread_self();
	for (long how = 0; how < 10; how++) {
		pthread_t thread;
		void *answer;
		pthread_mutex_lock(&gate);
		pthread_create(&thread, NULL, block, (void *)how);
		sem_wait(&started); usleep(2000);
		int error = pthread_cancel(thread);
		pthread_mutex_unlock(&gate);
		pthread_join(thread, &answer);
		CALL(error); CALL(answer == PTHREAD_CANCELED); CALL(progress);
	}
	CALL(pthread_cond_destroy(&condition));
}
