/* The part of IBAL, the Windows InfiniBand access layer, that the lab models.
 * The names are IBAL's. Signatures are shortened, and numeric values are the lab's own. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    IB_SUCCESS,
    IB_INSUFFICIENT_RESOURCES,
    IB_INSUFFICIENT_MEMORY,
    IB_INVALID_PARAMETER,
    IB_INVALID_SETTING,
    IB_INVALID_STATE,
    IB_INVALID_HANDLE,
    IB_RESOURCE_BUSY,
} ib_api_status_t;

typedef enum {
    AL_OBJ_TYPE_H_AL,
    AL_OBJ_TYPE_H_LISTEN,
    AL_OBJ_TYPE_H_CQ,
    AL_OBJ_TYPE_H_QP,
} al_obj_type_t;

/* Lives inside a heap block, which a worker frees once the count reaches zero. */
typedef struct al_obj {
    al_obj_type_t type;
} al_obj_t;

typedef void (*al_pfn_obj_t)(al_obj_t *obj);

#define PARENT_STRUCT(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define IB_ALL_PORTS 0
#define IB_REQ_PDATA_SIZE 92
#define AL_INVALID_CID 0

typedef struct {
    uint64_t svc_id;
    uint64_t port_guid;           /* or IB_ALL_PORTS */
    const void *p_compare_buffer; /* NULL takes every request */
    uint8_t compare_offset;
    uint8_t compare_length;
} ib_cm_listen_t;

/* A zeroed lock is ready to use. */
typedef struct {
    uint32_t owner;
} cl_spinlock_t;
