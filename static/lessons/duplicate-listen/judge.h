#include <lab/harness.h>
#include "listen.h"

#define PORT_A 0xA
#define PORT_B 0xB

/* The choices of the input "twist". */
enum twist { NOTHING, PARENT_CLOSING, NO_CEP_LEFT, CANCEL_IN_UPCALL };

#define ib_cm_listen __cep_listen

al_obj_t *ib_open_al(void);

/* Listens for service 0x10 on port A, before the run starts. */
void start_first_listen(al_obj_t *al);
/* The second listen's service, port and compare data. */
ib_cm_listen_t chosen_listen(void);
/* Sets the twist up. Gives the second listen's parent. */
al_obj_t *prepare(enum twist twist, al_obj_t *al,
                  const ib_cm_listen_t *info);

/* Sends a connection request that `info` would match. */
bool send_request(const ib_cm_listen_t *info, al_pfn_obj_t upcall);

void judge_listen(ib_api_status_t status, al_listen_t **handle,
                  const ib_cm_listen_t *info);
void judge_end(void);
