/* Each step of a QP needs certain attributes, even if they are 0. */
#include "device.h"
#include "outcome.h"

int main(void)
{
	struct ibv_pd *pd = open_pd();
	struct ibv_cq *cq = ibv_create_cq(pd->context, 2, NULL, NULL, 0);
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1 } };
	struct ibv_qp *qp = ibv_create_qp(pd, &init);
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT;

	show_result("ibv_modify_qp", ibv_modify_qp(qp, &attr, mask));
	return 0;
}
