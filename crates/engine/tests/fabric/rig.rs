//! Two hosts with one QP each, and a source of seeded choices.

use rdma_lab_engine::fabric::{Fabric, Topology};
use rdma_lab_engine::verbs::*;

pub const LINKS: [LinkLayer; 2] = [LinkLayer::InfiniBand, LinkLayer::Roce];
pub const QKEY: u32 = 0x1111;
pub const SEND: Operation = Operation::Send { immediate: None };
const REGION_BYTES: u64 = 1 << 24;

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.roll() % end as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.roll() as u8).collect()
    }
}

#[derive(Clone, Copy)]
pub struct End {
    pub context: ContextId,
    pub pd: PdId,
    pub send_cq: CqId,
    pub recv_cq: CqId,
    pub srq: Option<SrqId>,
    pub qp: QpId,
    pub key: u32,
}

pub struct Rig {
    pub fabric: Fabric,
    pub memory: Vec<Vec<u8>>,
    pub ends: [End; 2],
}

impl Rig {
    /// Both QPs are in RESET, and all memory is registered.
    pub fn new(topology: Topology, link: LinkLayer, qp_type: QpType, has_srq: bool) -> Rig {
        let mut fabric = Fabric::new(topology, DeviceKind::Mlx5, link);
        let ends = [0, 1].map(|host| {
            let adapter = fabric.adapter_mut(host);
            let context = adapter.open_device().unwrap();
            let pd = adapter.alloc_pd(context).unwrap();
            let [send_cq, recv_cq] = [(); 2].map(|()| adapter.create_cq(context, 64, None, 0).unwrap());
            let access = Access::LOCAL_WRITE | remote_access();
            let mr = adapter.reg_mr(pd, Region { address: 0, length: REGION_BYTES, access }).unwrap();
            let cap = QpCaps {
                max_send_wr: 64,
                max_recv_wr: 64,
                max_send_sge: 4,
                max_recv_sge: 4,
                max_inline_data: 64,
            };
            let mut init = QpInit::new(qp_type, send_cq, cap);
            (init.recv_cq, init.srq) = (recv_cq, has_srq.then(|| adapter.create_srq(pd, 64, 4).unwrap()));
            let qp = adapter.create_qp(pd, init).unwrap();
            End { context, pd, send_cq, recv_cq, srq: init.srq, qp, key: adapter.mr(mr).unwrap().lkey }
        });
        Rig { fabric, memory: vec![Vec::new(); 2], ends }
    }

    /// On one switch and ready to send. `adjust` may change each host's attributes.
    pub fn connected(link: LinkLayer, qp_type: QpType, adjust: impl FnMut(usize, &mut QpAttr)) -> Rig {
        let mut rig = Rig::new(Topology::star(["a", "b"]), link, qp_type, false);
        rig.connect(adjust);
        rig
    }

    pub fn path_from(&self, host: usize) -> AddressVector {
        let port = self.fabric.adapter(1 - host).query_port(1).unwrap();
        let last = port.gids.len() - 1;
        let grh = GlobalRoute { dgid: port.gids[last].gid, sgid_index: last as u8, ..GlobalRoute::default() };
        let grh = (port.link_layer == LinkLayer::Roce).then_some(grh);
        AddressVector { grh, dlid: port.lid, port_num: 1, ..AddressVector::default() }
    }

    pub fn connect(&mut self, mut adjust: impl FnMut(usize, &mut QpAttr)) {
        for host in [0, 1] {
            let mut attr = QpAttr {
                port_num: 1,
                qkey: QKEY,
                qp_access_flags: remote_access(),
                ah_attr: self.path_from(host),
                path_mtu: Some(Mtu::Bytes256),
                dest_qp_num: self.ends[1 - host].qp.number(),
                timeout: 14,
                retry_cnt: 7,
                rnr_retry: 7,
                min_rnr_timer: 12,
                max_rd_atomic: 4,
                max_dest_rd_atomic: 4,
                ..QpAttr::default()
            };
            adjust(host, &mut attr);
            let (adapter, qp) = (self.fabric.adapter_mut(host), self.ends[host].qp);
            let qp_type = adapter.query_qp(qp).unwrap().init.qp_type;
            for to in [QpState::Init, QpState::Rtr, QpState::Rts] {
                let needed = Transition::between(qp_type, attr.qp_state, to).unwrap().required;
                attr.qp_state = to;
                adapter.modify_qp(qp, &attr, needed | QpMask::STATE).unwrap();
            }
        }
    }

    /// Puts `bytes` in fresh memory, after a gap.
    pub fn place(&mut self, host: usize, bytes: &[u8]) -> Sge {
        let memory = &mut self.memory[host];
        memory.resize((memory.len() + 1).next_multiple_of(8), 0);
        let address = memory.len() as u64;
        memory.extend(bytes);
        Sge { address, length: bytes.len() as u32, lkey: self.ends[host].key }
    }

    pub fn held(&self, host: usize, sges: &[Sge]) -> Vec<u8> {
        let piece = |sge: &Sge| &self.memory[host][sge.address as usize..][..sge.length as usize];
        sges.iter().flat_map(piece).copied().collect()
    }

    pub fn post(&mut self, host: usize, request: SendRequest) {
        self.fabric.adapter_mut(host).post_send(self.ends[host].qp, request).unwrap();
    }

    /// Posts a request of host 0 for a buffer that holds `bytes`.
    pub fn request(&mut self, wr_id: u64, operation: Operation, bytes: &[u8]) {
        let data = Data::Registered(vec![self.place(0, bytes)]);
        self.post(0, SendRequest::new(wr_id, operation, data));
    }

    pub fn offer(&mut self, host: usize, request: RecvRequest) {
        let adapter = self.fabric.adapter_mut(host);
        match self.ends[host].srq {
            Some(srq) => adapter.post_srq_recv(srq, request).unwrap(),
            None => adapter.post_recv(self.ends[host].qp, request).unwrap(),
        }
    }

    /// Posts a receive on host 1.
    pub fn expect(&mut self, wr_id: u64, length: usize) -> Sge {
        let sge = self.place(1, &vec![0; length]);
        self.offer(1, RecvRequest::new(wr_id, vec![sge]));
        sge
    }

    /// A datagram from host 0 to host 1.
    pub fn datagram(&mut self, remote_qkey: u32) -> Operation {
        let path = self.path_from(0);
        let ah = self.fabric.adapter_mut(0).create_ah(self.ends[0].pd, path).unwrap();
        Operation::Datagram { ah, remote_qpn: self.ends[1].qp.number(), remote_qkey, immediate: None }
    }

    /// Makes the default move, or else waits for the next timer. False if there is neither.
    pub fn step(&mut self) -> bool {
        let next = self.fabric.next_move().or(self.fabric.next_timer().map(|(_, timer)| timer));
        next.map(|next| self.fabric.apply(next, &mut self.memory)).is_some()
    }

    pub fn settle(&mut self) {
        assert!((0..100_000).any(|_| !self.step()), "the fabric never comes to rest");
    }

    fn drain(&mut self, host: usize, cq: CqId) -> Vec<Completion> {
        std::iter::from_fn(|| self.fabric.adapter_mut(host).poll_cq(cq).unwrap()).collect()
    }

    pub fn sent(&mut self, host: usize) -> Vec<Completion> {
        self.drain(host, self.ends[host].send_cq)
    }

    pub fn received(&mut self, host: usize) -> Vec<Completion> {
        self.drain(host, self.ends[host].recv_cq)
    }

    /// How host 0's requests have ended, once the fabric is at rest.
    pub fn outcomes(&mut self) -> Vec<WcStatus> {
        self.settle();
        self.sent(0).iter().map(|completion| completion.status).collect()
    }

    pub fn state(&self, host: usize) -> QpState {
        self.fabric.adapter(host).query_qp(self.ends[host].qp).unwrap().state()
    }

    pub fn events(&mut self, host: usize) -> Vec<EventType> {
        let (adapter, context) = (self.fabric.adapter_mut(host), self.ends[host].context);
        std::iter::from_fn(|| adapter.get_async_event(context).unwrap())
            .map(|event| event.event_type)
            .collect()
    }
}

fn remote_access() -> Access {
    Access::REMOTE_READ | Access::REMOTE_WRITE | Access::REMOTE_ATOMIC
}
