//! libibverbs for C programs: each function reads its arguments, asks the adapter and writes the answer.

mod ah;
mod cq;
mod device;
mod events;
mod handles;
mod layout;
mod memory;
mod port;
mod post;
mod qp;
mod qp_attr;
mod rdmacm;
mod record;
mod srq;
mod strings;
mod verb;

pub(crate) use handles::Handles;
pub(crate) use strings::CM_EVENTS;

use super::Native;

/// Declares each function with the value it gives when refused, and whether it runs in the `library` alone
/// or goes to the `kernel`.
macro_rules! natives {
    ($($header:literal $path:ident {
        $($returns:literal $name:ident $parameters:literal => $body:path, $failure:ident;)*
    })*) => {
        &[$($(Native {
            header: $header,
            prototype: concat!($returns, " ", stringify!($name), $parameters),
            handler: |call, context| verb::$path(call, context, stringify!($name), $body, verb::$failure),
        },)*)*]
    };
}

pub(super) const NATIVES: &[Native] = natives! {
    "infiniband/verbs.h" kernel {
        "struct ibv_device **" ibv_get_device_list "(int *num_devices)" => device::get_list, null;
        "void" ibv_free_device_list "(struct ibv_device **list)" => device::free_list, null;
        "const char *" ibv_get_device_name "(struct ibv_device *device)" => device::name, null;
        "__be64" ibv_get_device_guid "(struct ibv_device *device)" => device::guid, null;
        "int" ibv_get_device_index "(struct ibv_device *device)" => device::index, minus_one;
        "struct ibv_context *" ibv_open_device "(struct ibv_device *device)" => device::open, null;
        "int" ibv_close_device "(struct ibv_context *context)" => device::close, minus_one;
        "int" ibv_query_device "(struct ibv_context *context, struct ibv_device_attr *device_attr)"
            => device::query, errno;
        "int" ibv_query_device_ex
            "(struct ibv_context *context, const struct ibv_query_device_ex_input *input, \
              struct ibv_device_attr_ex *attr)"
            => device::query_extended, errno;
        "int" ibv_get_async_event "(struct ibv_context *context, struct ibv_async_event *event)"
            => events::get_async_event, minus_one;
        "int" ibv_fork_init "(void)" => device::fork_init, errno;

        "int" ibv_query_port "(struct ibv_context *context, uint8_t port_num, struct ibv_port_attr *port_attr)"
            => port::query, errno;
        "int" ibv_query_gid "(struct ibv_context *context, uint8_t port_num, int index, union ibv_gid *gid)"
            => port::query_gid, minus_one;
        "int" ibv_query_gid_ex
            "(struct ibv_context *context, uint32_t port_num, uint32_t gid_index, struct ibv_gid_entry *entry, \
              uint32_t flags)"
            => port::query_gid_entry, errno;
        "ssize_t" ibv_query_gid_table
            "(struct ibv_context *context, struct ibv_gid_entry *entries, size_t max_entries, uint32_t flags)"
            => port::query_gid_table, minus_errno;
        "int" ibv_query_pkey "(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)"
            => port::query_pkey, minus_one;
        "int" ibv_get_pkey_index "(struct ibv_context *context, uint8_t port_num, __be16 pkey)"
            => port::pkey_index, minus_one;

        "struct ibv_pd *" ibv_alloc_pd "(struct ibv_context *context)" => memory::alloc_pd, null;
        "int" ibv_dealloc_pd "(struct ibv_pd *pd)" => memory::dealloc_pd, errno;
        "struct ibv_mr *" ibv_reg_mr "(struct ibv_pd *pd, void *addr, size_t length, int access)"
            => memory::register, null;
        "int" ibv_dereg_mr "(struct ibv_mr *mr)" => memory::deregister, errno;

        "struct ibv_cq *" ibv_create_cq
            "(struct ibv_context *context, int cqe, void *cq_context, struct ibv_comp_channel *channel, \
              int comp_vector)"
            => cq::create, null;
        "int" ibv_resize_cq "(struct ibv_cq *cq, int cqe)" => cq::resize, errno;
        "int" ibv_destroy_cq "(struct ibv_cq *cq)" => cq::destroy, errno;
        "struct ibv_comp_channel *" ibv_create_comp_channel "(struct ibv_context *context)"
            => events::create_channel, null;
        "int" ibv_destroy_comp_channel "(struct ibv_comp_channel *channel)" => events::destroy_channel, errno;
        "int" ibv_get_cq_event "(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context)"
            => events::get_cq_event, minus_one;

        "struct ibv_srq *" ibv_create_srq "(struct ibv_pd *pd, struct ibv_srq_init_attr *srq_init_attr)"
            => srq::create, null;
        "int" ibv_modify_srq "(struct ibv_srq *srq, struct ibv_srq_attr *srq_attr, int srq_attr_mask)"
            => srq::modify, errno;
        "int" ibv_query_srq "(struct ibv_srq *srq, struct ibv_srq_attr *srq_attr)" => srq::query, errno;
        "int" ibv_destroy_srq "(struct ibv_srq *srq)" => srq::destroy, errno;

        "struct ibv_ah *" ibv_create_ah "(struct ibv_pd *pd, struct ibv_ah_attr *attr)" => ah::create, null;
        "struct ibv_ah *" ibv_create_ah_from_wc
            "(struct ibv_pd *pd, struct ibv_wc *wc, struct ibv_grh *grh, uint8_t port_num)"
            => ah::create_from_completion, null;
        "int" ibv_init_ah_from_wc
            "(struct ibv_context *context, uint8_t port_num, struct ibv_wc *wc, struct ibv_grh *grh, \
              struct ibv_ah_attr *ah_attr)"
            => ah::init_from_completion, minus_one;
        "int" ibv_destroy_ah "(struct ibv_ah *ah)" => ah::destroy, errno;

        "struct ibv_qp *" ibv_create_qp "(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)"
            => qp::create, null;
        "int" ibv_modify_qp "(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)" => qp::modify, errno;
        "int" ibv_query_qp
            "(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask, struct ibv_qp_init_attr *init_attr)"
            => qp::query, errno;
        "int" ibv_destroy_qp "(struct ibv_qp *qp)" => qp::destroy, errno;
    }
    "infiniband/verbs.h" library {
        "int" ibv_post_send "(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)"
            => post::send, errno;
        "int" ibv_post_recv "(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)"
            => post::receive, errno;
        "int" ibv_post_srq_recv "(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)"
            => post::shared_receive, errno;
        "int" ibv_poll_cq "(struct ibv_cq *cq, int num_entries, struct ibv_wc *wc)" => cq::poll, minus_one;
        "int" ibv_req_notify_cq "(struct ibv_cq *cq, int solicited_only)" => cq::arm, errno;
        "void" ibv_ack_cq_events "(struct ibv_cq *cq, unsigned int nevents)" => events::ack_cq_events, null;
        "void" ibv_ack_async_event "(struct ibv_async_event *event)" => events::ack_async_event, null;

        "const char *" ibv_wc_status_str "(enum ibv_wc_status status)" => strings::wc_status, null;
        "const char *" ibv_event_type_str "(enum ibv_event_type event)" => strings::event_type, null;
        "const char *" ibv_port_state_str "(enum ibv_port_state port_state)" => strings::port_state, null;
        "const char *" ibv_node_type_str "(enum ibv_node_type node_type)" => strings::node_type, null;
    }
    "rdma/bits/cma.h" kernel {
        "struct rdma_event_channel *" rdma_create_event_channel "(void)" => rdmacm::ids::create_channel, null;
        "void" rdma_destroy_event_channel "(struct rdma_event_channel *)" => rdmacm::ids::destroy_channel, null;
        "int" rdma_create_id "(struct rdma_event_channel *, struct rdma_cm_id **, void *, enum rdma_port_space)"
            => rdmacm::ids::create, minus_one;
        "int" rdma_destroy_id "(struct rdma_cm_id *)" => rdmacm::ids::destroy, minus_one;
        "int" rdma_migrate_id "(struct rdma_cm_id *, struct rdma_event_channel *)" => rdmacm::ids::migrate, minus_one;
        "int" rdma_set_option "(struct rdma_cm_id *, int, int, void *, size_t)" => rdmacm::ids::set_option, minus_one;
        "struct ibv_context **" rdma_get_devices "(int *)" => rdmacm::ids::get_devices, null;
        "void" rdma_free_devices "(struct ibv_context **)" => device::free_list, null;
        "int" __rdma_create_qp "(struct rdma_cm_id *, struct ibv_pd *, struct ibv_qp_init_attr *)"
            => rdmacm::ids::may_create_qp, minus_one;

        "int" rdma_getaddrinfo "(const char *, const char *, const struct rdma_addrinfo *, struct rdma_addrinfo **)"
            => rdmacm::names::get, minus_one;
        "void" rdma_freeaddrinfo "(struct rdma_addrinfo *)" => rdmacm::names::free, null;
        "int" rdma_bind_addr "(struct rdma_cm_id *, struct sockaddr *)" => rdmacm::address::bind, minus_one;
        "int" rdma_listen "(struct rdma_cm_id *, int)" => rdmacm::address::listen, minus_one;
        "int" rdma_resolve_addr "(struct rdma_cm_id *, struct sockaddr *, struct sockaddr *, int)"
            => rdmacm::address::resolve_address, minus_one;
        "int" rdma_resolve_route "(struct rdma_cm_id *, int)" => rdmacm::address::resolve_route, minus_one;

        "int" rdma_connect "(struct rdma_cm_id *, struct rdma_conn_param *)" => rdmacm::connect::connect, minus_one;
        "int" rdma_accept "(struct rdma_cm_id *, struct rdma_conn_param *)" => rdmacm::connect::accept, minus_one;
        "int" rdma_reject "(struct rdma_cm_id *, const void *, uint8_t)" => rdmacm::connect::reject, minus_one;
        "int" rdma_establish "(struct rdma_cm_id *)" => rdmacm::connect::establish, minus_one;
        "int" rdma_notify "(struct rdma_cm_id *, enum ibv_event_type)" => rdmacm::connect::notify, minus_one;
        "int" rdma_disconnect "(struct rdma_cm_id *)" => rdmacm::connect::disconnect, minus_one;
        "int" rdma_init_qp_attr "(struct rdma_cm_id *, struct ibv_qp_attr *, int *)"
            => rdmacm::connect::init_qp_attr, minus_one;

        "int" rdma_get_cm_event "(struct rdma_event_channel *, struct rdma_cm_event **)" => rdmacm::events::get, minus_one;
        "int" rdma_ack_cm_event "(struct rdma_cm_event *)" => rdmacm::events::acknowledge, minus_one;
        "int" __rdma_get_request "(struct rdma_cm_id *, struct rdma_cm_id **)" => rdmacm::events::get_request, minus_one;
    }
    "rdma/bits/cma.h" library {
        "const char *" rdma_event_str "(enum rdma_cm_event_type event)" => strings::cm_event, null;
    }
    "lab/driver.h" kernel {
        "struct ibv_qp *" ib_create_qp "(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)" => qp::create, null;
    }
};
