/* For the template lesson's note.c: each thread's first step writes megabytes, so every state has its own. */
#include "note.h"
#include <pthread.h>

static char pattern[4 << 20];

static void *copy(void *unused)
{
    return memcpy(malloc(sizeof pattern), pattern, sizeof pattern);
}

void deliver(struct pair *p)
{
    pthread_t threads[16];
    pattern[0] = 1;
    for (int filled = 4; filled < sizeof pattern; filled *= 2)
        memcpy(pattern + filled, pattern, filled);
    for (int i = 0; i < 16; i++)
        pthread_create(&threads[i], NULL, copy, NULL);
    pthread_join(threads[0], NULL);
}
