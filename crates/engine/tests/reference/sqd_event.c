/* An idle QP moved to SQD reports at once that it has drained. */
#include <poll.h>
#include "rig.h"

static struct end a, b;

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static int readable(int fd, int ms)
{
    struct pollfd p = {fd, POLLIN};
    return poll(&p, 1, ms) == 1;
}

static void async_events(void)
{
    struct ibv_async_event ev;
    int n = 0;
    for (; readable(rig.ctx->async_fd, QUIET_MS); n++) {
        MUST(ibv_get_async_event(rig.ctx, &ev) == 0);
        printf("async: %s\n", ibv_event_type_str(ev.event_type));
        ibv_ack_async_event(&ev);
    }
    if (!n)
        puts("async: none");
}

static void sqd_event_case(void)
{
    puts("-- the drained event on an idle QP");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1};
    struct ibv_qp_init_attr init;
    say("to SQD", ibv_modify_qp(a.qp, &attr, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY));
    async_events();
    MUST(ibv_query_qp(a.qp, &attr, IBV_QP_STATE, &init) == 0);
    printf("%s, sq_draining %d\n", state_name(attr.qp_state), attr.sq_draining);
}

int main(void)
{
    rig_open();
    sqd_event_case();
    return 0;
}
