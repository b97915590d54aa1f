/* An MR can be deregistered while in use; whatever then needs it fails. */
#include "rig.h"

static struct end a, b;

static void states(void)
{
    show_state(&a);
    show_state(&b);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static void dereg_recv_case(void)
{
    puts("-- the MR of a posted receive is deregistered");
    pair(&a, &b, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    strcpy(a.buf, "late");
    say("dereg_mr", ibv_dereg_mr(b.mr));
    MUST(send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show_failure(&b, IBV_WC_LOC_PROT_ERR);
    show(&b);
    states();
    printf("B holds \"%s\"\n", b.buf);
}

static void dereg_target_case(void)
{
    puts("-- WRITE to a deregistered MR");
    pair(&a, &b, IBV_QPT_RC);
    uint32_t rkey = b.mr->rkey;
    say("dereg_mr", ibv_dereg_mr(b.mr));
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, rkey) == 0);
    show(&a);
    states();
}

int main(void)
{
    rig_open();
    dereg_recv_case();
    dereg_target_case();
    return 0;
}
