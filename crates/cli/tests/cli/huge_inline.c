/* Asks for the capability that hung libmthca in July 2005, through today's calls. */
#include <stdio.h>
#include <infiniband/verbs.h>

int main(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    struct ibv_context *context = ibv_open_device(devices[0]);
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_qp_init_attr attr = {
        .qp_type = IBV_QPT_RC,
        .send_cq = ibv_create_cq(context, 10, NULL, NULL, 0),
        .recv_cq = ibv_create_cq(context, 10, NULL, NULL, 0),
        .cap = {1, 1, 1, 1, .max_inline_data = 1075060724},
    };

    printf("asking %s\n", ibv_get_device_name(devices[0]));
    if (ibv_create_qp(pd, &attr))
        return 0;
    perror("no QP");
    return 1;
}
