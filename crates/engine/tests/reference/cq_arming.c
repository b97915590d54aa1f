/* Arming for any completion wins over solicited-only; what counts as solicited. */
#include <poll.h>
#include "rig.h"

static struct end a, b;

static void reap(struct end *e)
{
    struct ibv_wc wc;
    MUST(wait_wc(e->cq, &wc, PATIENCE_MS) == 1 && wc.status == IBV_WC_SUCCESS);
}

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static int readable(int fd, int ms)
{
    struct pollfd p = {fd, POLLIN};
    return poll(&p, 1, ms) == 1;
}

static void write_imm(uint32_t length, uint32_t rkey, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, length);
    struct ibv_send_wr wr = request(1, IBV_WR_RDMA_WRITE_WITH_IMM, &sge);
    memset(a.buf, 'w', length);
    wr.send_flags |= flags;
    wr.imm_data = htonl(0x1234);
    wr.wr.rdma.remote_addr = (uintptr_t)b.buf + 4096;
    wr.wr.rdma.rkey = rkey;
    MUST(post(&a, &wr) == 0);
}

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

/* Both CQs report to one new channel. */
static struct ibv_comp_channel *channel_pair(void)
{
    struct ibv_comp_channel *ch = ibv_create_comp_channel(rig.ctx);
    MUST(ch);
    struct ibv_qp_init_attr for_a = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 64, "A", ch, 0));
    struct ibv_qp_init_attr for_b = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 64, "B", ch, 0));
    a = end_from("A", &for_a);
    b = end_from("B", &for_b);
    join(&a, &b);
    return ch;
}

static void cq_event(struct ibv_comp_channel *ch)
{
    struct ibv_cq *cq;
    void *name;
    if (!readable(ch->fd, 300)) {
        puts("no event");
        return;
    }
    MUST(ibv_get_cq_event(ch, &cq, &name) == 0);
    printf("event for %s\n", (char *)name);
    ibv_ack_cq_events(cq, 1);
}

static void deliver(int flags)
{
    MUST(recv_at(&b, 10, 0, 64) == 0);
    send_flagged(1, IBV_SEND_SIGNALED | flags);
    reap(&a);
}

static void arm_narrow_case(void)
{
    puts("-- armed for any, then for solicited only");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(b.cq, 0) == 0 && ibv_req_notify_cq(b.cq, 1) == 0);
    deliver(0);
    cq_event(ch);
}

static void arm_widen_case(void)
{
    puts("-- armed for solicited only, then for any");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(b.cq, 1) == 0 && ibv_req_notify_cq(b.cq, 0) == 0);
    deliver(0);
    cq_event(ch);
}

static void arm_both_once_case(void)
{
    puts("-- armed both ways, then a plain and a solicited message");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(b.cq, 1) == 0 && ibv_req_notify_cq(b.cq, 0) == 0);
    deliver(0);
    cq_event(ch);
    reap(&b);
    deliver(IBV_SEND_SOLICITED);
    cq_event(ch);
}

static void solicited_imm_case(void)
{
    puts("-- WRITE_WITH_IMM, plain and then solicited");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    MUST(ibv_req_notify_cq(b.cq, 1) == 0);
    write_imm(8, b.mr->rkey, 0);
    show(&b);
    cq_event(ch);
    write_imm(3000, b.mr->rkey, IBV_SEND_SOLICITED);
    show(&b);
    cq_event(ch);
}

static void solicited_sender_case(void)
{
    puts("-- a solicited send does not wake its own CQ");
    struct ibv_comp_channel *ch = channel_pair();
    MUST(ibv_req_notify_cq(a.cq, 1) == 0);
    deliver(IBV_SEND_SOLICITED);
    cq_event(ch);
}

static void no_channel_case(void)
{
    puts("-- arming a CQ that has no channel");
    pair(&a, &b, IBV_QPT_RC);
    say("req_notify_cq", ibv_req_notify_cq(b.cq, 0));
    deliver(0);
    show(&b);
}

int main(void)
{
    rig_open();
    arm_narrow_case();
    arm_widen_case();
    arm_both_once_case();
    solicited_imm_case();
    solicited_sender_case();
    no_channel_case();
    return 0;
}
