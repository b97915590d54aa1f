/* RoCE only (elsewhere it prints just the headings): refused paths, empty GID entries, the IPv4 header. */
#include "rig.h"

static struct end a, b;

/* From A to B, with a GRH. */
static struct ibv_send_wr datagram(uint64_t id, struct ibv_sge *sge, uint32_t qkey)
{
    struct ibv_ah_attr path = self_path(1);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, sge);
    MUST(wr.wr.ud.ah = ibv_create_ah(rig.pd, &path));
    wr.wr.ud.remote_qpn = b.qp->qp_num;
    wr.wr.ud.remote_qkey = qkey;
    return wr;
}

static void ud_send(uint64_t id, uint32_t length, uint32_t qkey)
{
    struct ibv_sge sge = sge_at(&a, 0, length);
    struct ibv_send_wr wr = datagram(id, &sge, qkey);
    MUST(post(&a, &wr) == 0);
    show(&a);
}

static void try_path(struct ibv_ah_attr path)
{
    struct ibv_qp_attr attr = good_attr(2);
    errno = 0;
    struct ibv_ah *ah = ibv_create_ah(rig.pd, &path);
    printf("create_ah: %s\n", ah ? "ok" : errno == ENETUNREACH ? "ENETUNREACH" : errno == ENODATA ? "ENODATA" : ptr_result(ah));
    a = end_new("A", IBV_QPT_RC);
    climb(a.qp, attr, IBV_QPS_INIT);
    attr.ah_attr = path;
    int rc = step(a.qp, attr, IBV_QPS_RTR);
    printf("to RTR: %s\n", rc == ENETUNREACH ? "ENETUNREACH" : rc == ENODATA ? "ENODATA" : err_name(rc));
    show_state(&a);
}

static void try_dgid(const char *text)
{
    struct ibv_ah_attr path = self_path(1);
    MUST(inet_pton(AF_INET6, text, path.grh.dgid.raw) == 1);
    try_path(path);
}

static void ah_no_grh_case(void)
{
    puts("-- no GRH");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    struct ibv_ah_attr path = self_path(1);
    path.is_global = 0;
    try_path(path);
}

static void ah_sgid_empty_case(void)
{
    puts("-- sgid_index of an empty entry");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    struct ibv_ah_attr path = self_path(1);
    path.grh.sgid_index = rig.port.gid_tbl_len > 256 ? 255 : rig.port.gid_tbl_len - 1;
    try_path(path);
}

static void dgid_zero_case(void)
{
    puts("-- a zero dgid");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    try_dgid("::");
}

static void dgid_link_local_case(void)
{
    puts("-- an IPv4 sgid with a link-local dgid");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    try_dgid("fe80::1");
}

static void gid_empty_case(void)
{
    puts("-- an empty GID entry");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    struct ibv_gid_entry one;
    union ibv_gid gid;
    printf("query_gid_ex gives ENODATA: %d\n", ibv_query_gid_ex(rig.ctx, PORT, rig.port.gid_tbl_len - 1, &one, 0) == ENODATA);
    int rc = ibv_query_gid(rig.ctx, PORT, rig.port.gid_tbl_len - 1, &gid);
    printf("query_gid: %d, all zero: %d\n", rc, !gid.global.subnet_prefix && !gid.global.interface_id);
}

static void ud_ipv4_case(void)
{
    puts("-- on RoCE, bytes 20 to 39 hold the IPv4 header");
    if (rig.port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return;
    pair(&a, &b, IBV_QPT_UD);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    ud_send(1, 8, QKEY);
    show(&b);
    unsigned char *ip = (unsigned char *)b.buf + 20;
    printf("first byte 0x%02x, length %d, TTL %d, protocol %d, addresses ours %d %d\n", ip[0], ip[2] << 8 | ip[3], ip[8], ip[9],
           !memcmp(ip + 12, rig.gid.raw + 12, 4), !memcmp(ip + 16, rig.gid.raw + 12, 4));
}

int main(void)
{
    rig_open();
    ah_no_grh_case();
    ah_sgid_empty_case();
    dgid_zero_case();
    dgid_link_local_case();
    gid_empty_case();
    ud_ipv4_case();
    return 0;
}
