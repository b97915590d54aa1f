/* The application. It asks for one queue pair (QP). */
#include <stdio.h>
#include "judge.h"

struct ibv_qp_cap asked;

int main(void)
{
    struct ibv_context *device = open_mthca0();
    struct ibv_pd *pd = ibv_alloc_pd(device);
    struct ibv_cq *cq = ibv_create_cq(device, 10, NULL, NULL, 0);

    /* These are the values that you set. */
    struct ibv_qp_init_attr attr = {
        .qp_type = lab_input("qp_type"),
        .send_cq = cq,
        .recv_cq = cq,
        .cap.max_send_wr = lab_input("max_send_wr"),
        .cap.max_recv_wr = lab_input("max_recv_wr"),
        .cap.max_send_sge = lab_input("max_send_sge"),
        .cap.max_recv_sge = lab_input("max_recv_sge"),
        .cap.max_inline_data = lab_input("max_inline_data"),
    };
    asked = attr.cap;
    lab_begin();

    struct ibv_qp *made = ibv_create_qp(pd, &attr);
    puts(made ? "the QP was made" : "the QP was refused");

    judge(made, &attr);
    tidy_up(made, cq, pd);
    return 0;
}
