/*
 * Two hosts swap their addresses over TCP, and bounce a message.
 * usage: ping-pong [-n ROUNDS] [-s BYTES] [-g GID_INDEX] [SERVER]
 */
#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define TCP_PORT "18515"
#define CHECK(ok) do { if (!(ok)) { \
	fprintf(stderr, "line %d failed\n", __LINE__); exit(1); } } while (0)

/* In network byte order. */
struct address {
	union ibv_gid gid;
	uint32_t lid, qp, psn, mtu;
};

static int rounds = 1000, size = 64, gid_index = -1;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct ibv_mr *mr; /* one half to send, and one to receive in */
static int sent, received;

static int open_socket(const char *server)
{
	struct addrinfo *at, hints = { .ai_family = AF_INET,
		.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE };
	int on = 1, fd = socket(AF_INET, SOCK_STREAM, 0);

	CHECK(fd >= 0 && !getaddrinfo(server, TCP_PORT, &hints, &at));
	if (server) {
		CHECK(!connect(fd, at->ai_addr, at->ai_addrlen));
	} else {
		int listener = fd;

		setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
		CHECK(!bind(listener, at->ai_addr, at->ai_addrlen));
		CHECK(!listen(listener, 1));
		CHECK((fd = accept(listener, NULL, NULL)) >= 0);
		close(listener);
	}
	freeaddrinfo(at);
	return fd;
}

static void swap(int fd, const void *own, void *peer, ssize_t length)
{
	CHECK(write(fd, own, length) == length);
	CHECK(recv(fd, peer, length, MSG_WAITALL) == length);
}

/* Neither side goes on until both are here. */
static void barrier(int fd)
{
	char byte;

	swap(fd, "", &byte, 1);
}

static void create_qp(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	CHECK(devices && devices[0]);
	struct ibv_context *context = ibv_open_device(devices[0]);
	CHECK(context);
	ibv_free_device_list(devices);
	struct ibv_pd *pd = ibv_alloc_pd(context);
	char *buffer = calloc(2, size);
	CHECK(pd && buffer);
	CHECK(mr = ibv_reg_mr(pd, buffer, 2L * size, IBV_ACCESS_LOCAL_WRITE));
	CHECK(cq = ibv_create_cq(context, 4, NULL, NULL, 0));

	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq,
		.cap = { .max_send_wr = 2, .max_send_sge = 1,
			.max_recv_wr = 2, .max_recv_sge = 1 } };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	CHECK(qp = ibv_create_qp(pd, &init));
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX |
		IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
}

static void connect_qp(int fd)
{
	struct ibv_port_attr port;
	CHECK(!ibv_query_port(qp->context, 1, &port));
	struct address peer, own = {
		.lid = htonl(port.lid), .qp = htonl(qp->qp_num),
		.psn = htonl(getpid() & 0xffffff), .mtu = htonl(port.active_mtu) };
	if (gid_index >= 0)
		CHECK(!ibv_query_gid(qp->context, 1, gid_index, &own.gid));
	swap(fd, &own, &peer, sizeof own);

	enum ibv_mtu mtu = ntohl(peer.mtu);
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = mtu < port.active_mtu ? mtu : port.active_mtu,
		.dest_qp_num = ntohl(peer.qp),
		.rq_psn = ntohl(peer.psn), .sq_psn = ntohl(own.psn),
		.min_rnr_timer = 12, .timeout = 14, .retry_cnt = 7, .rnr_retry = 7,
		.ah_attr = { .port_num = 1, .dlid = ntohl(peer.lid) } };
	if (gid_index >= 0) {
		attr.ah_attr.is_global = 1;
		attr.ah_attr.grh = (struct ibv_global_route){
			.dgid = peer.gid, .sgid_index = gid_index, .hop_limit = 64 };
	}
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV |
		IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN |
		IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		IBV_QP_RNR_RETRY));
}

static void post_receive(void)
{
	struct ibv_sge room = { (uintptr_t)mr->addr + size, size, mr->lkey };
	struct ibv_recv_wr *bad, wr = { .sg_list = &room, .num_sge = 1 };

	CHECK(!ibv_post_recv(qp, &wr, &bad));
}

static void post_send(void)
{
	struct ibv_sge data = { (uintptr_t)mr->addr, size, mr->lkey };
	struct ibv_send_wr *bad, wr = { .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	CHECK(!ibv_post_send(qp, &wr, &bad));
}

/* Polls until that many sends and receives have completed. */
static void await(int sends, int receives)
{
	while (sent < sends || received < receives) {
		struct ibv_wc wc;
		int found = ibv_poll_cq(cq, 1, &wc);

		if (found == 0)
			continue;
		CHECK(found > 0 && wc.status == IBV_WC_SUCCESS);
		if (wc.opcode == IBV_WC_SEND) {
			sent++;
		} else {
			received++;
			post_receive();
		}
	}
}

static double microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "n:s:g:")) != -1;) {
		CHECK(option != '?');
		*(option == 'n' ? &rounds : option == 's' ? &size : &gid_index) =
			atoi(optarg);
	}
	CHECK(rounds > 0 && size > 0);
	const char *server = argv[optind];

	create_qp();
	post_receive();
	int fd = open_socket(server);
	connect_qp(fd);
	barrier(fd);

	double start = microseconds();
	for (int round = 1; round <= rounds; round++) {
		if (!server)
			await(0, round);
		post_send();
		await(round, round);
	}
	printf("%d round trips of %d bytes, %.1f us each\n",
		rounds, size, (microseconds() - start) / rounds);
	barrier(fd); /* the peer may yet need an ACK again */
	return 0;
}
