/* The application listens twice, and then closes down. */
#include <stdio.h>
#include "judge.h"

ib_api_status_t result;

static void ib_cm_cancel(al_listen_t *listen)
{
    ref_al_obj(&listen->obj);
    destroy_al_obj(&listen->obj);
}

/* An up-call may go on using its listen after cancelling it. */
static void cancel_in_upcall(al_obj_t *obj)
{
    al_listen_t *listen = (al_listen_t *)obj;
    ib_cm_cancel(listen);
    printf("cancelled the listen on CEP %u\n", listen->cid);
}

int main(void)
{
    al_obj_t *al = ib_open_al();
    start_first_listen(al);

    ib_cm_listen_t info = chosen_listen();
    enum twist twist = lab_input("twist");
    al_obj_t *parent = prepare(twist, al, &info);
    al_listen_t *second = NULL;
    lab_begin();

    result = ib_cm_listen(parent, &info, &second);
    judge_listen(result, &second, &info);

    if (result == IB_SUCCESS) {
        if (twist == CANCEL_IN_UPCALL)
            send_request(&info, cancel_in_upcall);
        else
            ib_cm_cancel(second);
    }
    judge_end(); /* the first listen must still work */

    ref_al_obj(al);
    destroy_al_obj(al);
    return 0;
}
