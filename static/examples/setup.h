/* The set-up that the examples share. Step goes over this file. */
#ifndef SETUP_H
#define SETUP_H

#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_SIZE 8192
#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | \
	IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)

/*
 * Real programs swap their addresses over a socket. The lab has no
 * sockets yet, so each side is told its peer's host number n, and
 * relies on how the lab numbers things: host n has LID n, or on RoCE
 * the address 192.0.2.n, and these two hold on every host.
 */
#define FIRST_QP 0x48
#define ROCE_V2_IPV4_GID 3

/* One end of a reliable connection. */
struct end {
	int is_client;
	char *buf;
	struct ibv_mr *mr;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_qp_attr attr; /* what connect_end will set */
};

/* What a WRITE, a READ or an atomic must know of the peer's memory. */
struct remote {
	uint64_t addr;
	uint32_t rkey;
};

static inline void check(int ok, const char *what)
{
	if (!ok) {
		fprintf(stderr, "%s failed\n", what);
		exit(1);
	}
}

static inline struct ibv_ah_attr path_to(struct ibv_context *ctx, int host)
{
	struct ibv_ah_attr path = { .port_num = 1 };
	struct ibv_port_attr port;

	check(!ibv_query_port(ctx, 1, &port), "ibv_query_port");
	if (port.link_layer == IBV_LINK_LAYER_ETHERNET) {
		path.is_global = 1;
		path.grh.sgid_index = ROCE_V2_IPV4_GID;
		path.grh.hop_limit = 64;
		path.grh.dgid = (union ibv_gid){
			.raw = { [10] = 0xff, 0xff, 192, 0, 2, host } };
	} else {
		path.dlid = host;
	}
	return path;
}

/* Makes a registered buffer, a CQ and a QP, which is still in RESET. */
static inline void open_end(struct end *e, int argc, char **argv)
{
	if (argc != 3) {
		fprintf(stderr, "arguments: server|client PEER_HOST_NUMBER\n");
		exit(2);
	}
	e->is_client = !strcmp(argv[1], "client");

	struct ibv_device **devices = ibv_get_device_list(NULL);
	check(devices && devices[0], "ibv_get_device_list");
	struct ibv_context *ctx = ibv_open_device(devices[0]);
	check(ctx != NULL, "ibv_open_device");
	ibv_free_device_list(devices);
	struct ibv_pd *pd = ibv_alloc_pd(ctx);
	check(pd != NULL, "ibv_alloc_pd");

	e->buf = calloc(1, BUFFER_SIZE);
	check(e->buf != NULL, "calloc");
	e->mr = ibv_reg_mr(pd, e->buf, BUFFER_SIZE,
		IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	check(e->mr != NULL, "ibv_reg_mr");
	e->cq = ibv_create_cq(ctx, 7, NULL, NULL, 0);
	check(e->cq != NULL, "ibv_create_cq");

	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC, .send_cq = e->cq, .recv_cq = e->cq,
		.cap = { .max_send_wr = 4, .max_send_sge = 1,
			.max_recv_wr = 4, .max_recv_sge = 1,
			.max_inline_data = 32 },
	};
	e->qp = ibv_create_qp(pd, &init);
	check(e->qp != NULL, "ibv_create_qp");

	e->attr = (struct ibv_qp_attr){
		.port_num = 1, .qp_access_flags = REMOTE_ACCESS,
		.ah_attr = path_to(ctx, atoi(argv[2])),
		.dest_qp_num = FIRST_QP, .path_mtu = IBV_MTU_1024,
		.sq_psn = e->is_client ? 100 : 500,
		.rq_psn = e->is_client ? 500 : 100,
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1,
		.timeout = 14 /* 67 ms */, .retry_cnt = 7,
		.min_rnr_timer = 14 /* 1.28 ms */, .rnr_retry = 6,
	};
}

static inline void move_qp(struct end *e, enum ibv_qp_state to, int mask)
{
	e->attr.qp_state = to;
	check(!ibv_modify_qp(e->qp, &e->attr, IBV_QP_STATE | mask),
		"ibv_modify_qp");
}

static inline void connect_end(struct end *e)
{
	move_qp(e, IBV_QPS_INIT,
		IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	move_qp(e, IBV_QPS_RTR,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move_qp(e, IBV_QPS_RTS,
		IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC |
		IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY);
}

/* Some bytes of the buffer, as a work request names them. */
static inline struct ibv_sge slice(struct end *e, int offset, int length)
{
	return (struct ibv_sge){
		(uintptr_t)(e->buf + offset), length, e->mr->lkey };
}

/* Polls until there is a completion, and exits if it is a failure. */
static inline struct ibv_wc wait_for_completion(struct end *e)
{
	struct ibv_wc wc;
	int found;

	while ((found = ibv_poll_cq(e->cq, 1, &wc)) == 0)
		;
	check(found > 0, "ibv_poll_cq");
	if (wc.status != IBV_WC_SUCCESS) {
		fprintf(stderr, "request %d failed: %s\n", (int)wc.wr_id,
			ibv_wc_status_str(wc.status));
		exit(1);
	}
	return wc;
}

/*
 * Each side SENDs the other its buffer's address and key, from the end
 * of that buffer. The client goes first, since it starts last.
 */
static inline struct remote swap_keys(struct end *e)
{
	struct remote own = { (uintptr_t)e->buf, e->mr->rkey }, peer;
	int size = sizeof own, in = BUFFER_SIZE - size, out = in - size;
	struct ibv_sge room = slice(e, in, size), data = slice(e, out, size);
	struct ibv_recv_wr recv = { .sg_list = &room, .num_sge = 1 }, *bad_recv;
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND,
		.sg_list = &data, .num_sge = 1,
		.send_flags = IBV_SEND_SIGNALED }, *bad_send;

	memcpy(e->buf + out, &own, size);
	check(!ibv_post_recv(e->qp, &recv, &bad_recv), "ibv_post_recv");
	if (!e->is_client)
		wait_for_completion(e);
	check(!ibv_post_send(e->qp, &send, &bad_send), "ibv_post_send");
	wait_for_completion(e);
	if (e->is_client)
		wait_for_completion(e);
	memcpy(&peer, e->buf + in, size);
	return peer;
}

/* Exiting destroys the QP, and the peer may yet need an answer again. */
static inline void linger(void)
{
	sleep(1);
}

#endif
