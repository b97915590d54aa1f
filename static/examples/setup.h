/* The set-up that the examples share. Step goes over this file. */
#ifndef SETUP_H
#define SETUP_H

#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define BUFFER_SIZE 8192
#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | \
	IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define INIT_MASK (IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS)
#define TCP_PORT "18515"
#define ROCE_GID 3 /* RoCE v2 with IPv4, in the usual table */

/* One end of a reliable connection. */
struct end {
	int is_client;
	int socket;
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

/* Connects to `server`, or without one waits for a client. */
static inline int open_socket(const char *server)
{
	struct addrinfo *at, hints = { .ai_family = AF_INET,
		.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE };
	int on = 1, fd = socket(AF_INET, SOCK_STREAM, 0);

	check(fd >= 0, "socket");
	check(!getaddrinfo(server, TCP_PORT, &hints, &at), "getaddrinfo");
	if (server) {
		check(!connect(fd, at->ai_addr, at->ai_addrlen), "connect");
	} else {
		int listener = fd;

		setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
		check(!bind(listener, at->ai_addr, at->ai_addrlen), "bind");
		check(!listen(listener, 1), "listen");
		check((fd = accept(listener, NULL, NULL)) >= 0, "accept");
		close(listener);
	}
	freeaddrinfo(at);
	return fd;
}

/* Swaps addresses over TCP, since RDMA cannot be used without them. */
static inline void find_peer(struct end *e)
{
	struct { union ibv_gid gid; uint32_t lid, qp; } own = { 0 }, peer;
	struct ibv_ah_attr *path = &e->attr.ah_attr;
	struct ibv_port_attr port;

	check(!ibv_query_port(e->qp->context, 1, &port), "ibv_query_port");
	path->is_global = port.link_layer == IBV_LINK_LAYER_ETHERNET;
	path->grh.sgid_index = path->is_global ? ROCE_GID : 0;
	check(!ibv_query_gid(e->qp->context, 1, path->grh.sgid_index,
		&own.gid), "ibv_query_gid");
	own.lid = htonl(port.lid);
	own.qp = htonl(e->qp->qp_num);
	check(write(e->socket, &own, sizeof own) == sizeof own, "write");
	check(recv(e->socket, &peer, sizeof peer, MSG_WAITALL) == sizeof peer,
		"recv");
	path->port_num = 1;
	path->dlid = ntohl(peer.lid);
	path->grh.dgid = peer.gid;
	path->grh.hop_limit = 64;
	e->attr.dest_qp_num = ntohl(peer.qp);
}

/*
 * Makes a registered buffer, a CQ and a QP, which is still in RESET.
 * The client's one argument is the server's name.
 */
static inline void open_end(struct end *e, int argc, char **argv)
{
	e->is_client = argc > 1;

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
		.path_mtu = IBV_MTU_1024,
		.sq_psn = e->is_client ? 100 : 500,
		.rq_psn = e->is_client ? 500 : 100,
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1,
		.timeout = 14 /* 67 ms */, .retry_cnt = 7,
		.min_rnr_timer = 14 /* 1.28 ms */, .rnr_retry = 6,
	};
	e->socket = open_socket(e->is_client ? argv[1] : NULL);
	find_peer(e);
}

static inline void move_qp(struct end *e, enum ibv_qp_state to, int mask)
{
	e->attr.qp_state = to;
	check(!ibv_modify_qp(e->qp, &e->attr, IBV_QP_STATE | mask),
		"ibv_modify_qp");
}

static inline void connect_end(struct end *e)
{
	char ready = 0;

	/* The client sends first, so it waits until the server is ready. */
	if (e->is_client)
		check(read(e->socket, &ready, 1) == 1, "read");
	move_qp(e, IBV_QPS_INIT, INIT_MASK);
	move_qp(e, IBV_QPS_RTR,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move_qp(e, IBV_QPS_RTS,
		IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC |
		IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY);
	if (!e->is_client)
		check(write(e->socket, &ready, 1) == 1, "write");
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
 * of that buffer. The client goes first.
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
