#include "link.h"

struct rdma_cm_event next_event(struct rdma_event_channel *channel, enum rdma_cm_event_type expected)
{
	struct rdma_cm_event *event, copy;
	MUST(!rdma_get_cm_event(channel, &event) && event->event == expected);
	memcpy(&copy, event, sizeof copy);
	rdma_ack_cm_event(event);
	return copy;
}

void link_receive(struct link *link)
{
	struct ibv_sge sge = {(uintptr_t)link->in, sizeof link->in, link->mr->lkey};
	MUST(!ibv_post_recv(link->id->qp, &(struct ibv_recv_wr){(uintptr_t)link, NULL, &sge, 1}, &(struct ibv_recv_wr *){0}));
}

/* The whole buffer goes, with its uninitialised tail. */
void link_send(struct link *link)
{
	struct ibv_sge sge = {(uintptr_t)link->out, sizeof link->out, link->mr->lkey};
	struct ibv_send_wr wr = {(uintptr_t)link, NULL, &sge, 1, IBV_WR_SEND, IBV_SEND_SIGNALED}, *bad;
	MUST(!ibv_post_send(link->id->qp, &wr, &bad));
}

struct link *link_new(struct rdma_cm_id *id)
{
	struct link *link = id->context = malloc(sizeof *link);
	struct ibv_pd *pd = ibv_alloc_pd(id->verbs);
	MUST(!strcmp(id->verbs->device->name, "mlx5_0"));
	link->id = id;
	link->channel = ibv_create_comp_channel(id->verbs);
	link->cq = ibv_create_cq(id->verbs, 8, NULL, link->channel, 0);
	link->mr = ibv_reg_mr(pd, link, sizeof *link, IBV_ACCESS_LOCAL_WRITE);
	MUST(!ibv_req_notify_cq(link->cq, 0));
	MUST(!rdma_create_qp(id, pd, &(struct ibv_qp_init_attr){
		.send_cq = link->cq, .recv_cq = link->cq, .cap = {4, 4, 1, 1}, .qp_type = IBV_QPT_RC}));
#ifndef LATE
	link_receive(link);
#endif
	return link;
}

/* Polls once for each event, and acknowledges none. */
struct ibv_wc one_completion(struct ibv_comp_channel *channel)
{
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *unused;
	MUST(!ibv_get_cq_event(channel, &cq, &unused) && !ibv_req_notify_cq(cq, 0));
	MUST(ibv_poll_cq(cq, 1, &wc) == 1 && wc.status == IBV_WC_SUCCESS);
	return wc;
}
