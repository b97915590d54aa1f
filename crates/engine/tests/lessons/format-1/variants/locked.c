#include <pthread.h>

int total;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void add(int amount)
{
    pthread_mutex_lock(&lock);
    total += amount;
    pthread_mutex_unlock(&lock);
}
