/* The lkey of an empty SGE is never checked, and a refused post leaves errno alone. */
#include "rig.h"

static struct end a, b;

static void empty_send_sge_case(void)
{
    puts("-- an empty send SGE with a junk lkey, between two good ones");
    pair(&a, &b, IBV_QPT_RC);
    strcpy(a.buf, "abcdefg");
    struct ibv_sge sge[] = {sge_at(&a, 0, 4), {8, 0, 0xdead00}, sge_at(&a, 4, 4)};
    struct ibv_send_wr wr = request(1, IBV_WR_SEND, sge);
    wr.num_sge = 3;
    MUST(recv_at(&b, 10, 0, 64) == 0 && post(&a, &wr) == 0);
    show(&a);
    show(&b);
    printf("B got \"%s\"\n", b.buf);
}

static void only_empty_sge_case(void)
{
    puts("-- the only send SGE is empty and has a junk lkey");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_sge sge = {8, 0, 0xdead00};
    struct ibv_send_wr wr = request(1, IBV_WR_SEND, &sge);
    MUST(recv_at(&b, 10, 0, 64) == 0 && post(&a, &wr) == 0);
    show(&a);
    show(&b);
}

static void empty_recv_sge_case(void)
{
    puts("-- an empty receive SGE with a junk lkey, between two good ones");
    pair(&a, &b, IBV_QPT_RC);
    strcpy(a.buf, "abcdefg");
    struct ibv_sge sge[] = {sge_at(&b, 0, 4), {8, 0, 0xdead00}, sge_at(&b, 4, 4)};
    struct ibv_recv_wr wr = {.wr_id = 10, .sg_list = sge, .num_sge = 3}, *bad;
    MUST(ibv_post_recv(b.qp, &wr, &bad) == 0 && send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show(&b);
    printf("B got \"%s\"\n", b.buf);
}

static void post_errno_case(void)
{
    puts("-- a refused post does not set errno");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_sge sge[256] = {{0}};
    struct ibv_send_wr wr = request(1, IBV_WR_SEND, sge);
    struct ibv_recv_wr rwr = {.sg_list = sge, .num_sge = 256}, *bad;
    wr.num_sge = 256;
    errno = 0;
    int rc = post(&a, &wr), e = errno;
    printf("post_send refused: %d, errno %d\n", rc > 0, e);
    errno = 0;
    rc = ibv_post_recv(a.qp, &rwr, &bad), e = errno;
    printf("post_recv refused: %d, errno %d\n", rc > 0, e);
}

int main(void)
{
    rig_open();
    empty_send_sge_case();
    only_empty_sge_case();
    empty_recv_sge_case();
    post_errno_case();
    return 0;
}
