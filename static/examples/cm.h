/* What the rdma_cm examples share. Step goes over this file. */
#ifndef CM_H
#define CM_H

#include <arpa/inet.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MESSAGE_SIZE 256
#define TIMEOUT_MS 2000

/* With zeroes here, one late receive or lost packet would be fatal. */
#define PATIENT (&(struct rdma_conn_param){ \
	.retry_count = 7, .rnr_retry_count = 7 })

struct connection {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	char in[MESSAGE_SIZE], out[MESSAGE_SIZE];
};

static inline void check(int ok, const char *what)
{
	if (!ok) {
		perror(what);
		exit(1);
	}
}

static inline struct rdma_cm_id *new_id(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;

	check(channel != NULL, "rdma_create_event_channel");
	check(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP), "rdma_create_id");
	return id;
}

/* Waits for the next event on the id's channel, and returns its own id. */
static inline struct rdma_cm_id *expect(struct rdma_cm_id *id,
	enum rdma_cm_event_type wanted)
{
	struct rdma_cm_event *event;

	check(!rdma_get_cm_event(id->channel, &event), "rdma_get_cm_event");
	if (event->event != wanted) {
		fprintf(stderr, "got %s\n", rdma_event_str(event->event));
		exit(1);
	}
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

/* Port 0 lets the system choose. */
static inline struct rdma_cm_id *listen_on(int port)
{
	struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(port) };
	struct rdma_cm_id *id = new_id();

	check(!rdma_bind_addr(id, (struct sockaddr *)&any), "rdma_bind_addr");
	check(!rdma_listen(id, 1), "rdma_listen");
	return id;
}

static inline struct rdma_cm_id *resolve(const char *host, const char *port)
{
	struct rdma_addrinfo *at, hints = { .ai_port_space = RDMA_PS_TCP };
	struct rdma_cm_id *id = new_id();

	check(!rdma_getaddrinfo(host, port, &hints, &at), "rdma_getaddrinfo");
	check(!rdma_resolve_addr(id, NULL, at->ai_dst_addr, TIMEOUT_MS),
		"rdma_resolve_addr");
	rdma_freeaddrinfo(at);
	expect(id, RDMA_CM_EVENT_ADDR_RESOLVED);
	check(!rdma_resolve_route(id, TIMEOUT_MS), "rdma_resolve_route");
	return expect(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

static inline void post_receive(struct connection *c)
{
	check(!rdma_post_recv(c->id, NULL, c->in, MESSAGE_SIZE, c->mr),
		"rdma_post_recv");
}

/* Gives the id a QP and its CQs, and posts a receive before any can be due. */
static inline void prepare(struct connection *c, struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .sq_sig_all = 1,
		.cap = { .max_send_wr = 1, .max_send_sge = 1,
			.max_recv_wr = 1, .max_recv_sge = 1 } };

	c->id = id;
	check(!rdma_create_qp(id, NULL, &init), "rdma_create_qp");
	c->mr = rdma_reg_msgs(id, c, sizeof *c);
	check(c->mr != NULL, "rdma_reg_msgs");
	post_receive(c);
}

/* Sends the text in `out`, and says whether it was acknowledged. */
static inline int send_text(struct connection *c)
{
	struct ibv_wc wc;

	check(!rdma_post_send(c->id, NULL, c->out, strlen(c->out) + 1, c->mr, 0),
		"rdma_post_send");
	return rdma_get_send_comp(c->id, &wc) == 1 && wc.status == IBV_WC_SUCCESS;
}

/* Waits for a text in `in`, and says whether one came. */
static inline int receive_text(struct connection *c)
{
	struct ibv_wc wc;

	return rdma_get_recv_comp(c->id, &wc) == 1 && wc.status == IBV_WC_SUCCESS;
}

static inline void release(struct connection *c)
{
	rdma_destroy_qp(c->id);
	rdma_dereg_mr(c->mr);
	rdma_destroy_id(c->id);
}

#endif
