/* SQD holds new sends and keeps receiving. */
#include "rig.h"

static struct end a, b;

static void states(void)
{
    show_state(&a);
    show_state(&b);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static void sqd_holds_case(void)
{
    puts("-- a send posted in SQD is held, and goes first after the return to RTS");
    pair(&a, &b, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    force(a.qp, IBV_QPS_SQD);
    say("post", send_at(&a, 1, 0, 1));
    show_quiet(&a);
    show_quiet(&b);
    force(a.qp, IBV_QPS_RTS);
    MUST(send_at(&a, 2, 0, 2) == 0);
    show(&a);
    show(&a);
    show(&b);
    show(&b);
}

static void sqd_receives_case(void)
{
    puts("-- a QP in SQD still receives");
    pair(&a, &b, IBV_QPT_RC);
    force(b.qp, IBV_QPS_SQD);
    MUST(recv_at(&b, 10, 0, 64) == 0 && send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show(&b);
    states();
}

int main(void)
{
    rig_open();
    sqd_holds_case();
    sqd_receives_case();
    return 0;
}
