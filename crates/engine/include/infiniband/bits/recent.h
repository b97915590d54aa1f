/* What libibverbs has gained since version 44, and its newest examples use. */
#define IBV_PARENT_DOMAIN_INIT_ATTR_ALLOW_CC_UNPROTECTED_ALLOC (1 << 2)

struct ibv_buf;

/* Plain page-aligned memory, which serves as its own handle. */
static inline void *ibv_alloc_buf(struct ibv_pd *__pd, size_t __size, struct ibv_buf **__handle)
{
    void *aligned_alloc(size_t, size_t);

    return *__handle = aligned_alloc(4096, __size);
}

static inline void ibv_free_buf(struct ibv_buf *__handle)
{
    void free(void *);

    free(__handle);
}

static inline struct ibv_mr *ibv_reg_buf_mr(struct ibv_pd *__pd, struct ibv_buf *__handle, void *__address,
                                            size_t __length, int __access)
{
    struct ibv_mr *ibv_reg_mr(struct ibv_pd *, void *, size_t, int);

    return ibv_reg_mr(__pd, __address, __length, __access);
}
