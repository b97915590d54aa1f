#include "listen.h"

/* Destroy's hook. A CEP releases one reference as it goes. */
static void __destroying_listen(al_obj_t *obj)
{
    al_listen_t *listen = (al_listen_t *)obj;
    if (listen->cid != AL_INVALID_CID)
        al_destroy_cep(listen->cid, deref_al_obj);
}

ib_api_status_t __cep_listen(al_obj_t *al,
                             const ib_cm_listen_t *info,
                             al_listen_t **handle)
{
    al_listen_t *listen = calloc(1, sizeof *listen);
    ib_api_status_t status;

    construct_al_obj(&listen->obj, AL_OBJ_TYPE_H_LISTEN);
    init_al_obj(&listen->obj, __destroying_listen);

    status = attach_al_obj(al, &listen->obj);
    if (status != IB_SUCCESS) {
        destroy_al_obj(&listen->obj);
        return status;
    }

    status = al_create_cep(&listen->obj, &listen->cid);
    if (status != IB_SUCCESS) {
        destroy_al_obj(&listen->obj);
        return status;
    }

    status = al_cep_listen(listen->cid, info);
    if (status != IB_SUCCESS) {
        destroy_al_obj(&listen->obj);
        return status;
    }

    *handle = listen;
    deref_al_obj(&listen->obj); /* the creator's */
    return IB_SUCCESS;
}
