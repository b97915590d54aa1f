/* The client: sends one datagram with plain verbs. It needs no
 * ARP and no path, so only the server's adapter can stop it. */
#include "hosts.h"

int run_sender(struct ibv_context *verbs, uint16_t sought)
{
    uint16_t index;
    if (ucma_find_pkey(verbs, 1, htons(sought), &index))
        return not_found();
    struct ibv_qp *qp = create_qp(IBV_QPT_UD, index);
    judge_choice();

    address_hello();
    ibv_post_send(qp, &hello, &refused);
    return judge_send(await_completion());
}
