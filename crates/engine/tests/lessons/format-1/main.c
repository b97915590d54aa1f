#include <pthread.h>
#include <lab/harness.h>
#include "counter.h"

static int amount;

static void *adder(void *unused)
{
    add(amount);
    return NULL;
}

int main(void)
{
    pthread_t first, second;
    amount = lab_input("amount") * lab_input("sign");
    pthread_create(&first, NULL, adder, NULL);
    pthread_create(&second, NULL, adder, NULL);
    lab_begin();
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    lab_require(total == 2 * amount, "the total is %d, not %d", total, 2 * amount);
    lab_done();
    return 0;
}
