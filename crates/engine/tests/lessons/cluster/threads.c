/* Two threads of one host lose an update in memory that is not registered. */
#include <pthread.h>
#include "end.h"

static int total;

static void *add(void *unused)
{
    total = total + 1;
    return unused;
}

int main(void)
{
    pthread_t other;

    if (lab_host() == 1)
        return 0;
    lab_begin();
    pthread_create(&other, NULL, add, NULL), total = total + 1;
    pthread_join(other, NULL);
    lab_require(total == 2, "an update is lost");
    lab_done();
}
