#include "cma.h"

/* Chooses the entry of the port's P_Key table for a new QP.
 * pkey and the entries are in network byte order. */
int ucma_find_pkey(struct ibv_context *verbs, uint8_t port,
                   __be16 pkey, uint16_t *index)
{
    int found = ibv_get_pkey_index(verbs, port, pkey);

    if (found < 0)
        return -EINVAL;
    *index = found;
    return 0;
}
