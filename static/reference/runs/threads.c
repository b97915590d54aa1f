/* Ways in which threads and semaphores fail. */
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include "outcome.h"

int main(void)
{
	pthread_t never_made = 12345;
	sem_t full;

	/* A thread cannot wait for its own end. */
	show_result("pthread_join", pthread_join(pthread_self(), NULL));
	/* There is no such thread. On Linux this may crash instead. */
	show_result("pthread_join", pthread_join(never_made, NULL));
	/* The count can go no higher. */
	sem_init(&full, 0, INT_MAX);
	show_errno("sem_post", sem_post(&full) < 0);
	return 0;
}
