/* The server, the client's chores, and what Check demands: wherever
 * the SA gives a path, the message must arrive. */
#include "hosts.h"

#define RETRIES 2

static struct rdma_cm_id *client;

struct sockaddr *server_address(void)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};

    address.sin_port = htons(7471);
    address.sin_addr.s_addr = htonl(0xc0000201 + seen.server);
    return (struct sockaddr *)&address;
}

/* Like a service in the kernel, it lets the kernel choose its entry. */
static void serve(void)
{
    struct ibv_qp_init_attr attr = {
        .qp_type = IBV_QPT_RC, .cap = {1, 1, 1, 1}};
    struct rdma_cm_id *listener, *id;

    rdma_create_id(NULL, &listener, NULL, RDMA_PS_TCP);
    rdma_bind_addr(listener, server_address());
    rdma_listen(listener, 1);
    while (!rdma_get_request(listener, &id)) {
        rdma_create_qp(id, NULL, &attr);
        post_receive(id->qp, ibv_reg_mr(id->pd, end.buffer,
            sizeof end.buffer, IBV_ACCESS_LOCAL_WRITE));
        rdma_accept(id, NULL);
    }
}

/* A host has its IP address in its first partition other than the
 * default one. With none, the address stays on entry 0. */
static void configure_interface(int host)
{
    for (int i = 0; i < ENTRIES; i++) {
        uint16_t entry = entry_of(host, i);
        if (PARTITION(entry) != 0 && PARTITION(entry) != 0x7fff) {
            lab_child_interface(entry);
            return;
        }
    }
}

int main(void)
{
    int host = take_part();

    configure_interface(host);
    if (host == seen.server)
        serve();
    if (host != seen.client)
        return 0;

    rdma_create_id(NULL, &client, NULL, RDMA_PS_TCP);
    struct ibv_context **devices = rdma_get_devices(NULL);
    end.verbs = devices[0];
    rdma_free_devices(devices);
    lab_begin();
    int status = run_client(client);
    rdma_destroy_id(client);
    return status;
}

static void move_qp(struct rdma_cm_id *id, enum ibv_qp_state to)
{
    struct ibv_qp_attr attr = {.qp_state = to};
    int mask;

    rdma_init_qp_attr(id, &attr, &mask);
    ibv_modify_qp(end.qp, &attr, mask);
}

/* The id does not own the QP, so the QP keeps the entry it was given. */
void connect_qp(struct rdma_cm_id *id, struct ibv_qp *qp)
{
    struct rdma_conn_param param = {
        .qp_num = qp->qp_num, .retry_count = RETRIES};

    lab_require(!rdma_connect(id, &param), "the connection fails");
    move_qp(id, IBV_QPS_RTR);
    move_qp(id, IBV_QPS_RTS);
    rdma_establish(id);
}

/* The tables allow nothing, and no lookup could change that. */
int no_route(const char *why)
{
    seen.no_route = true;
    return finish(why);
}

int not_found(void)
{
    seen.sought = ntohs(client->route.addr.addr.ibaddr.pkey);
    int best = best_entry(seen.client, seen.sought);

    seen.not_found = true;
    lab_require(false,
        "`rdma_create_qp` fails: the lookup finds nothing for 0x%04x, "
        "though the SA gave a path and entry %d, 0x%04x, would work",
        seen.sought, best, entry_of(seen.client, best));
    return 1;
}

int judge_send(enum ibv_wc_status status)
{
    seen.sought = ntohs(client->route.addr.addr.ibaddr.pkey);
    seen.delivered = status == IBV_WC_SUCCESS;
    seen.lost = !seen.delivered;
    lab_require(seen.delivered,
        "the connection came up, but its message never arrived "
        "(status %d): the QP sends with entry %u, 0x%04x, %s",
        status, seen.index, seen.key,
        PARTITION(seen.key) == PARTITION(seen.sought)
            ? "and the server is a limited member too"
            : "which is not of the path's partition");
    return finish("the message has arrived");
}
