/* The set-up, and what Check demands. */
#include <string.h>
#include "judge.h"

static al_listen_t *first;
static ib_cm_listen_t first_info;
static ib_api_status_t due; /* what the second listen must return */
static al_obj_t *closed_parent, *reached;

al_obj_t *ib_open_al(void)
{
    al_obj_t *al = calloc(1, sizeof *al);
    construct_al_obj(al, AL_OBJ_TYPE_H_AL);
    return al;
}

static ib_cm_listen_t listen_for(uint64_t service, uint64_t port,
                                 int compare)
{
    static const struct { const char *bytes; int offset; } choices[] = {
        {NULL}, {"SDP1", 0}, {"SDP2", 0}, {"SD", 0}, {"SDP1", 4},
    };
    const char *bytes = choices[compare].bytes;

    return (ib_cm_listen_t){service, port, bytes, choices[compare].offset,
                            bytes ? strlen(bytes) : 0};
}

void start_first_listen(al_obj_t *al)
{
    first_info = listen_for(0x10, PORT_A, lab_input("first_compare"));
    lab_require(ib_cm_listen(al, &first_info, &first) == IB_SUCCESS,
                "the first listen failed, though nothing clashes with it");
}

ib_cm_listen_t chosen_listen(void)
{
    return listen_for(lab_input("service_id"), lab_input("port"),
                      lab_input("compare"));
}

al_obj_t *prepare(enum twist twist, al_obj_t *al,
                  const ib_cm_listen_t *info)
{
    due = lab_listen_status(info);
    if (twist == NO_CEP_LEFT) {
        lab_cep_capacity(1);
        due = IB_INSUFFICIENT_RESOURCES;
    }
    if (twist != PARENT_CLOSING)
        return al;

    /* One reference for destroy, one to keep the memory valid. */
    closed_parent = ib_open_al();
    ref_al_obj(closed_parent);
    ref_al_obj(closed_parent);
    destroy_al_obj(closed_parent);
    due = IB_INVALID_STATE;
    return closed_parent;
}

bool send_request(const ib_cm_listen_t *info, al_pfn_obj_t upcall)
{
    uint8_t data[IB_REQ_PDATA_SIZE] = {0};

    if (info->p_compare_buffer)
        memcpy(data + info->compare_offset, info->p_compare_buffer,
               info->compare_length);
    return lab_deliver_req(info->svc_id, info->port_guid ?: PORT_B,
                           data, upcall);
}

static void note_listener(al_obj_t *obj)
{
    reached = obj;
}

static al_obj_t *who_answers(const ib_cm_listen_t *info)
{
    reached = NULL;
    send_request(info, note_listener);
    return reached;
}

static void require_first_listen(void)
{
    lab_require(first && who_answers(&first_info) == &first->obj,
                "a request for the first listen does not reach it");
}

void judge_listen(ib_api_status_t status, al_listen_t **handle,
                  const ib_cm_listen_t *info)
{
    static const char *const names[] = {
        "IB_SUCCESS", "IB_INSUFFICIENT_RESOURCES",
        "IB_INSUFFICIENT_MEMORY", "IB_INVALID_PARAMETER",
        "IB_INVALID_SETTING", "IB_INVALID_STATE",
        "IB_INVALID_HANDLE", "IB_RESOURCE_BUSY",
    };

    lab_settle();
    /* With a closing parent, a duplicate has two good answers. */
    bool also_due = status != IB_SUCCESS && closed_parent &&
                    status == lab_listen_status(info);
    lab_require(status == due || also_due,
                "the second listen returned `%s`, where `%s` was due",
                status <= IB_RESOURCE_BUSY ? names[status] : "no status",
                names[due]);
    if (status == IB_SUCCESS)
        lab_require(*handle && who_answers(info) == &(*handle)->obj,
                    "the second listen succeeded, but a request for it "
                    "does not reach its handle");
    else
        require_first_listen();
    if (closed_parent)
        deref_al_obj(closed_parent);
}

void judge_end(void)
{
    lab_settle();
    lab_require_objects(2); /* the first listen and its parent */
    require_first_listen();
    lab_done();
}
