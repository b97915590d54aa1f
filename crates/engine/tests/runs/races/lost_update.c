/* Two threads add to one counter, each within a single line. */
#include <assert.h>
#include <pthread.h>

int counter;

static void *add(void *unused)
{
#ifdef FIXED
    __sync_fetch_and_add(&counter, 1);
#else
    counter++;
#endif
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, add, NULL);
    add(NULL);
    pthread_join(thread, NULL);
    assert(counter == 2);
}
