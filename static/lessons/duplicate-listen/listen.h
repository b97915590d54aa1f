#include <stdlib.h>
#include <iba/ib_al.h>

/* What each call does to an object's reference count:
 *
 *   construct_al_obj  1, the base reference
 *   init_al_obj       +1, the creator's reference
 *   attach_al_obj     +1 on the parent, until the child is freed;
 *                     fails if the parent is being destroyed
 *   ref_al_obj        +1
 *   deref_al_obj      -1; at 0 a worker frees the object
 *   destroy_al_obj    -1 for its caller; then, the first time only,
 *                     runs the hook, destroys the children, and
 *                     -1 for the base
 *
 *   al_create_cep     nothing
 *   al_cep_listen     nothing
 *   al_destroy_cep    calls its second argument on the owner once
 *                     the CEP is gone: at once, or after an up-call
 */
typedef struct {
    al_obj_t obj;
    uint32_t cid; /* its CEP, or AL_INVALID_CID */
} al_listen_t;

ib_api_status_t __cep_listen(al_obj_t *al,
                             const ib_cm_listen_t *info,
                             al_listen_t **handle);
