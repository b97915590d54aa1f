#include <arpa/inet.h>
#include <errno.h>
#include <stdbool.h>
#include <infiniband/verbs.h>

/* A P_Key, in host byte order: bit 15 is set for a full member,
 * and bits 0 to 14 name the partition. An unused entry is 0. */

/* Gives 0 and sets *index, or gives -EINVAL. */
int ucma_find_pkey(struct ibv_context *verbs, uint8_t port,
                   __be16 pkey, uint16_t *index);
