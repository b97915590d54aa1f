#include <stdio.h>
#include <stdlib.h>
#include <lab/harness.h>
#include <rdma/rdma_cma.h>
#include "cma.h"

#define PARTITION(key) ((key) & 0x7fff)
#define IS_FULL(key) ((key) >> 15)
#define ENTRIES 4
#define QKEY 0x11111111

/* What this host has seen. The goals and the matrix read it. */
extern struct seen {
    int client, server;    /* hosts; the manager's is 0 */
    bool alone;            /* they are the same */
    uint16_t sought;       /* in host byte order, like key */
    uint16_t index, key;   /* the entry that the QP was given */
    bool chosen, not_found, no_route;
    bool delivered, lost;
} seen;

/* This host's one QP, and what belongs to it. */
extern struct end {
    struct ibv_context *verbs;
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_mr *mr;
    struct ibv_qp *qp;
    char buffer[64];
} end;

extern struct ibv_send_wr hello, *refused;

/* hosts.c */
int take_part(void);
uint16_t entry_of(int host, int index);
int best_entry(int host, uint16_t key);
struct ibv_qp *create_qp(enum ibv_qp_type type, uint16_t index);
void post_receive(struct ibv_qp *qp, struct ibv_mr *mr);
enum ibv_wc_status await_completion(void);
int finish(const char *how);

/* Each harness has its own. They give the exit status. */
int not_found(void);
int judge_send(enum ibv_wc_status status);

/* With rdma_cm */
int run_client(struct rdma_cm_id *id);
struct sockaddr *server_address(void);
void connect_qp(struct rdma_cm_id *id, struct ibv_qp *qp);
int no_route(const char *why);

/* By datagram */
int run_sender(struct ibv_context *verbs, uint16_t sought);
void judge_choice(void);
void address_hello(void);
