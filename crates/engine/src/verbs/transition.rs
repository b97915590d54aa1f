//! The QP state machine: which moves exist, and the attributes that each must and may set.

use super::{QpMask, QpState, QpType};

/// The attributes of one legal move. `STATE` is always allowed, and is in neither set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    pub required: QpMask,
    pub optional: QpMask,
}

macro_rules! mask {
    ($($bit:ident)|*) => { QpMask::empty()$(.union(QpMask::$bit))* };
}

impl Transition {
    /// The rule that Linux applies to this move, or `None` if there is no such move.
    pub fn between(qp_type: QpType, from: QpState, to: QpState) -> Option<Transition> {
        use QpState::{Err, Init, Reset, Rtr, Rts, Sqd, Sqe};
        use QpType::{Rc, Uc, Ud};

        let membership = match qp_type {
            Rc | Uc => mask!(PKEY_INDEX | PORT | ACCESS_FLAGS),
            Ud => mask!(PKEY_INDEX | PORT | QKEY),
        };
        let peer = mask!(AV | PATH_MTU | DEST_QPN | RQ_PSN);
        let while_sending = match qp_type {
            Rc => mask!(CUR_STATE | ALT_PATH | ACCESS_FLAGS | PATH_MIG_STATE | MIN_RNR_TIMER),
            Uc => mask!(CUR_STATE | ALT_PATH | ACCESS_FLAGS | PATH_MIG_STATE),
            Ud => mask!(CUR_STATE | QKEY),
        };
        let retries = mask!(TIMEOUT | RETRY_CNT | RNR_RETRY | MAX_QP_RD_ATOMIC);
        let responder = mask!(MAX_DEST_RD_ATOMIC | MIN_RNR_TIMER);
        let paths = mask!(ALT_PATH | ACCESS_FLAGS | PKEY_INDEX);

        let (required, optional) = match (from, to, qp_type) {
            // A QP can always start again, and can be failed once it has started.
            (_, Reset, _) => (mask!(), mask!()),
            (Reset, Err, _) => return None,
            (_, Err, _) => (mask!(), mask!()),
            // INIT ties it to a port and a partition.
            (Reset, Init, _) => (membership, mask!()),
            (Init, Init, _) => (mask!(), membership),
            // RTR names the peer; a datagram QP has none.
            (Init, Rtr, Rc) => (peer | responder, paths),
            (Init, Rtr, Uc) => (peer, paths),
            (Init, Rtr, Ud) | (Sqd, Sqd, Ud) => (mask!(), mask!(PKEY_INDEX | QKEY)),
            // RTS starts the sender; only a reliable one retries.
            (Rtr, Rts, Rc) => (mask!(SQ_PSN) | retries, while_sending),
            (Rtr, Rts, Uc | Ud) => (mask!(SQ_PSN), while_sending),
            (Rts | Sqd, Rts, _) => (mask!(), while_sending),
            // With the send queue drained, even the path can change.
            (Rts, Sqd, _) => (mask!(), mask!(EN_SQD_ASYNC_NOTIFY)),
            (Sqd, Sqd, Rc) => (mask!(), mask!(PORT | AV | PATH_MIG_STATE) | paths | retries | responder),
            (Sqd, Sqd, Uc) => (mask!(), mask!(AV | PATH_MIG_STATE) | paths),
            // An unreliable QP recovers from a send error; a reliable one is never in SQE.
            (Sqe, Rts, Uc) => (mask!(), mask!(CUR_STATE | ACCESS_FLAGS)),
            (Sqe, Rts, Ud) => (mask!(), mask!(CUR_STATE | QKEY)),
            _ => return None,
        };
        Some(Transition { required, optional })
    }

    /// The other states that a QP in `from` can be moved to.
    pub(super) fn targets(from: QpState) -> impl Iterator<Item = QpState> {
        // UD has every move that any type has.
        QpState::ALL
            .into_iter()
            .filter(move |&to| to != from && Transition::between(QpType::Ud, from, to).is_some())
    }
}
