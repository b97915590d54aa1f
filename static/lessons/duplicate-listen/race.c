/* One thread listens while another closes the listen's parent. */
#include <pthread.h>
#include "judge.h"

al_obj_t *parent;
bool closing;
ib_api_status_t result;

static void *closer(void *unused)
{
    closing = true;
    ref_al_obj(parent);
    destroy_al_obj(parent); /* and with it, its children */
    return NULL;
}

int main(void)
{
    al_obj_t *other = ib_open_al();
    start_first_listen(other);

    parent = ib_open_al();
    ref_al_obj(parent); /* so that its memory outlives the call */
    ib_cm_listen_t info = chosen_listen();
    al_listen_t *second;
    pthread_t thread;
    pthread_create(&thread, NULL, closer, NULL);
    lab_begin();

    result = ib_cm_listen(parent, &info, &second);
    pthread_join(thread, NULL);

    deref_al_obj(parent);
    judge_end(); /* the first listen must still work */

    ref_al_obj(other);
    destroy_al_obj(other);
    return 0;
}
