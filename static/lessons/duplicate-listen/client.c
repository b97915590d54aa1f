/* Two hosts run this. The server listens twice, and the client calls. */
#include <stdio.h>
#include "judge.h"

enum { SERVER, CLIENT };
int answer = -1;

static void serve(void)
{
    ib_cm_listen_t info = {.svc_id = 0x10, .port_guid = IB_ALL_PORTS};
    al_obj_t *al = ib_open_al();
    al_listen_t *first = NULL, *second = NULL;

    ib_cm_listen(al, &info, &first);
    lab_begin();

    ib_api_status_t again = ib_cm_listen(al, &info, &second);
    lab_require(again == IB_INVALID_SETTING, "the duplicate was not refused");

    al_obj_t *reached = lab_accept();
    lab_require(first && reached == &first->obj,
                "the client did not reach the first listen");

    ref_al_obj(al);
    destroy_al_obj(al);
}

static void call(uint64_t service)
{
    lab_begin();
    answer = lab_connect(SERVER, service);
    if (answer == 0)
        puts("connected");
    else
        printf("rejected, with reason %d\n", answer);
    lab_require((answer == 0) == (service == 0x10), "the wrong answer came");
    lab_done();
}

int main(void)
{
    uint64_t service = lab_input("service_id");

    if (lab_host() == SERVER)
        serve();
    else
        call(service);
    return 0;
}
