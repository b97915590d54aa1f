#include "cma.h"

/* Chooses the entry of the port's P_Key table for a new QP.
 * pkey and the entries are in network byte order. */
int ucma_find_pkey(struct ibv_context *verbs, uint8_t port,
                   __be16 pkey, uint16_t *index)
{
    __be16 entry;
    int result = -EINVAL;

    for (int i = 0; !ibv_query_pkey(verbs, port, i, &entry); i++) {
        if ((ntohs(entry) & 0x7fff) == (ntohs(pkey) & 0x7fff)) {
            *index = i;
            result = 0;
        }
    }
    return result;
}
