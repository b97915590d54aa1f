/* One program for both roles, which swaps its QP's address over TCP. Then the client writes into the server. */
#define _GNU_SOURCE
#include <config.h>
#include <ccan/minmax.h>
#include <arpa/inet.h>
#include <getopt.h>
#include <infiniband/verbs.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#define ROUNDS 10000000
#ifndef KEY
#define KEY rkey
#endif
#define MUST(condition) do { if (!(condition)) exit(1); } while (0)

struct card { struct ibv_mr region; union ibv_gid gid; uint32_t qpn, psn; uint16_t lid; };

static int meet(const char *server, const char *port)
{
	struct addrinfo hints = {.ai_flags = server ? 0 : AI_PASSIVE, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM}, *list;
	MUST(!getaddrinfo(server, port, &hints, &list));
	int fd = socket(list->ai_family, list->ai_socktype, list->ai_protocol);
	MUST(!(server ? connect : bind)(fd, list->ai_addr, list->ai_addrlen));
	freeaddrinfo(list);
	return server ? fd : (listen(fd, 1), accept(fd, NULL, NULL));
}

static void swap(int fd, void *mine, void *theirs, size_t size)
{
	MUST(write(fd, mine, size) == size);
	for (size_t got = 0; got < size; got++)
		MUST(read(fd, (char *)theirs + got, 1) == 1);
}

static long microseconds(void)
{
	struct timeval now;
	gettimeofday(&now, NULL);
	return now.tv_sec * 1000000 + now.tv_usec;
}

int main(int argc, char **argv)
{
	static const struct option longs[] = {{"gid", 1, NULL, 'g'}, {"narrow", 0, NULL, 'n'}, {"report", 0, NULL, 'r'}, {}};
	int gid = -1, narrows = 0, reports = 0;
	for (int option; (option = getopt_long(argc, argv, "g:", longs, NULL)) != -1;)
		option == 'g' ? gid = atoi(optarg) : option == 'n' ? narrows = 1 : (reports = 1);
	const char *server = argv[optind];

	struct ibv_context *context = ibv_open_device(ibv_get_device_list(NULL)[0]);
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	MUST(!ibv_query_device(context, &device) && !ibv_query_port(context, 1, &port));
	struct ibv_pd *pd = ibv_alloc_pd(context);
	volatile int *words = calloc(10 << 20, 1);
	struct ibv_mr *mr = ibv_reg_mr(pd, (void *)words, 10 << 20, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	struct ibv_cq *cq = ibv_create_cq(context, device.max_cqe, NULL, NULL, 0);
	struct ibv_qp *qp = ibv_create_qp(pd, &(struct ibv_qp_init_attr){
		.send_cq = cq, .recv_cq = cq, .cap = {min(device.max_qp_wr, 4096), device.max_qp_wr, 1, 1}, .qp_type = IBV_QPT_RC});
	MUST(mr && qp);

	srand48(getpid() * time(NULL));
	struct card mine, theirs;
	mine.region = *mr, mine.qpn = qp->qp_num, mine.psn = lrand48() & 0xffffff, mine.lid = port.lid;
	MUST(gid < 0 || !ibv_query_gid(context, 1, gid, &mine.gid));
	int fd = meet(server, "18515");
	swap(fd, &mine, &theirs, sizeof mine);
	MUST(mine.psn != theirs.psn);

	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE, .path_mtu = port.active_mtu,
		.dest_qp_num = theirs.qpn, .rq_psn = theirs.psn, .sq_psn = mine.psn, .timeout = 14, .retry_cnt = 7,
		.ah_attr = {.dlid = theirs.lid, .port_num = 1, .is_global = gid >= 0, .grh = {theirs.gid, .sgid_index = gid, .hop_limit = 1}}};
	MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
					       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
					       IBV_QP_MAX_QP_RD_ATOMIC));
	char byte;
	swap(fd, "R", &byte, 1);

	if (!server) {
		while (words[0] != ROUNDS) {}
		return printf("saw %d, MTU %d\n", words[0], 1 << (port.active_mtu + 7)) < 0;
	}
	long start = microseconds();
	for (words[0] = 1; words[0] <= ROUNDS; words[0]++) {
		struct ibv_sge sge = {(uintptr_t)words, sizeof *words, mr->lkey};
		struct ibv_send_wr wr, *bad;
		struct ibv_wc wc;
		wr.wr_id = (uintptr_t)&wr, wr.next = NULL, wr.sg_list = &sge, wr.num_sge = 1;
		wr.opcode = IBV_WR_RDMA_WRITE, wr.send_flags = IBV_SEND_SIGNALED, wr.wr.rdma.rkey = theirs.region.KEY;
		wr.wr.rdma.remote_addr = narrows ? ntohl(htonl((uintptr_t)theirs.region.addr)) : (uintptr_t)theirs.region.addr;
		MUST(!ibv_post_send(qp, &wr, &bad));
		while (!ibv_poll_cq(cq, 1, &wc))
			MUST(microseconds() - start < 2000000);
		MUST(wc.status == IBV_WC_SUCCESS && !(wc.opcode & IBV_WC_RECV) && (void *)wc.wr_id == &wr);
	}
	if (reports)
		printf("%ld a second, PSN %x\n", ROUNDS * 1000000L / (microseconds() - start), mine.psn);
}
