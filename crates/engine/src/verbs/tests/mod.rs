mod capacities;
mod lifetimes;
mod modify;
mod ports;

use super::*;

const DEVICES: [DeviceKind; 2] = [DeviceKind::Mlx5, DeviceKind::Mthca];
const SMALL: QpCaps =
    QpCaps { max_send_wr: 1, max_recv_wr: 1, max_send_sge: 1, max_recv_sge: 1, max_inline_data: 0 };

/// An open device with a PD and a CQ.
struct Rig {
    adapter: Adapter,
    context: ContextId,
    pd: PdId,
    cq: CqId,
}

impl Rig {
    fn new(kind: DeviceKind, link: LinkLayer) -> Rig {
        let mut adapter = Adapter::new(kind, link);
        let context = adapter.open_device().unwrap();
        let pd = adapter.alloc_pd(context).unwrap();
        let cq = adapter.create_cq(context, 10, None, 0).unwrap();
        Rig { adapter, context, pd, cq }
    }

    fn mlx5() -> Rig {
        Rig::new(DeviceKind::Mlx5, LinkLayer::InfiniBand)
    }

    fn qp(&mut self, qp_type: QpType) -> QpId {
        self.adapter.create_qp(self.pd, QpInit::new(qp_type, self.cq, SMALL)).unwrap()
    }

    fn register(&mut self, access: Access) -> Result<MrId, Refusal> {
        self.adapter.reg_mr(self.pd, Region { address: 0x1000, length: 64, access })
    }
}

/// The errno and the explanation of a call that must fail.
fn refusal<T: std::fmt::Debug>(result: Result<T, Refusal>) -> String {
    let refusal = result.unwrap_err();
    format!("{}: {refusal}", refusal.errno())
}
